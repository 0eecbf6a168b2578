from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from tests.support.documents import node
from tests.support.processes import eventually
from tests.support.remote import reply
from tests.triggers.helpers import batch_when, counts, order_rows, orders, pause, results_of, runs_of, upload

WITH_ERRORS = "Orders\nID;Total\n007;1,5\n008;lots\n\n=1+1;-3\n"


def paying(remote):
    return orders("start > pay > done", pay=node("http", method="POST", url=f"{remote.url}/pay", json="{{ input }}"))


def paid(remote):
    return Counter(call.json["id"] for call in remote.calls)


def ask(client, batch, action, status=200):
    return client.expect(status, "POST", f"/api/batches/{batch['id']}/{action}/")


def test_the_preview_gives_errors_by_row_and_starts_nothing(single):
    workflow = single.designer.publish(orders())
    preview = upload(single.designer, workflow, WITH_ERRORS, 200, "preview/")
    assert (preview["header_row"], preview["valid"], preview["invalid"]) == (2, 2, 1)
    assert preview["valid_rows"][0] == {"row": 3, "input": {"id": "007", "total": 1.5}, "errors": {}}
    assert preview["invalid_rows"][0]["errors"] == {"total": "This must be a number, not 'lots'."}
    for content, cause in {
        WITH_ERRORS: "Row 4: total",
        "": "empty",
        "id,total\n": "no rows below",
        "id\n1\n": "No column is named 'total'",
        "id,total\n1,1.234\n": "decimal mark",
    }.items():
        assert cause in upload(single.designer, workflow, content, 400)["detail"]
    assert "options.date_order" in upload(single.designer, workflow, "id", 400, options={"date_order": "x"})["fields"]
    assert (
        runs_of(single.designer, workflow)
        == single.designer.read(f"/api/batches/?workflow={workflow}")["results"]
        == []
    )


def test_the_results_list_every_row_and_text_stays_text(stepwell):
    client = stepwell.designer
    batch = upload(client, client.publish(orders()), WITH_ERRORS, skip_invalid="true")
    assert counts(batch_when(client, batch, "finished")) == {"succeeded": 2}
    results = results_of(stepwell.viewer, batch)
    assert [(row["run.row"], row["run.status"], row["output.total"]) for row in results] == [
        ("3", "succeeded", "1.5"),
        ("4", "skipped", ""),
        ("6", "succeeded", "-3"),
    ]
    assert "not 'lots'" in results[1]["run.error"]
    assert results[2]["id"] == results[2]["output.id"] == "'=1+1"


def test_the_results_hold_each_rows_own_large_values(stepwell):
    client, ids = stepwell.designer, [letter * 20_000 for letter in "aba"]
    batch = upload(client, client.publish(orders()), "id,total\n" + "".join(f"{id},1\n" for id in ids))
    batch_when(client, batch, "finished")
    assert [(row["id"], row["output.id"]) for row in results_of(client, batch)] == [(id, id) for id in ids]


def test_a_batch_starts_only_what_was_previewed_and_only_once(stepwell):
    client = stepwell.designer
    workflow = client.publish(orders())
    version = upload(client, workflow, order_rows(3), 200, "preview/")["version"]
    with ThreadPoolExecutor(4) as pool:
        key = {"Idempotency-Key": "upload-1"}
        ids = set(
            pool.map(lambda _: upload(client, workflow, order_rows(3), headers=key, version=version)["id"], range(4))
        )
    assert (len(ids), len(runs_of(client, workflow))) == (1, 3)
    client.expect(
        200, "PUT", f"/api/workflows/{workflow}/draft/", {"revision": 1, "document": orders() | {"name": "New"}}
    )
    client.expect(201, "POST", f"/api/workflows/{workflow}/publish/")
    assert "since the preview" in upload(client, workflow, order_rows(3), 409, version=version)["detail"]
    pause(client, workflow)
    assert "paused" in upload(client, workflow, order_rows(3), 409)["detail"]


def test_counts_come_from_the_runs_and_a_retry_touches_only_failed_rows(stepwell, remote):
    client, failing = stepwell.designer, {f"{number:04}" for number in range(0, 120, 10)}
    remote.routes["/pay"] = lambda call: reply({}, 400 if call.json["id"] in failing else 200)
    batch = upload(client, client.publish(paying(remote)), order_rows(120))
    assert counts(batch_when(client, batch, "finished")) == {"succeeded": 108, "failed": 12}
    failed = client.read(f"/api/batches/{batch['id']}/rows/?status=failed")["results"]
    assert [row["row"] for row in failed] == list(range(2, 122, 10))
    expected = paid(remote) + Counter(failing)
    failing = {"0000"}
    ask(client, batch, "retry")
    assert counts(batch_when(client, batch, "finished")) == {"succeeded": 119, "failed": 1}
    assert paid(remote) == expected
    failing = set()
    client.expect(200, "POST", f"/api/runs/{failed[0]['id']}/retry/?wait=30")
    assert counts(batch_when(client, batch, "finished")) == {"succeeded": 120}
    ask(client, batch, "retry", 409)
    ask(client, batch, "cancel", 409)


def test_a_batch_keeps_to_its_window_and_a_cancel_starts_no_more_rows(stepwell, remote):
    client = stepwell.designer
    remote.hold("/pay")
    batch = upload(client, client.publish(paying(remote)), order_rows(1000), concurrency="3")
    eventually(lambda: len(remote.calls) == 3)
    assert client.run(orders(), {"id": "1", "total": 1})["status"] == "succeeded"
    ask(client, batch, "cancel")
    assert counts(batch_when(client, batch, "cancelled")) == {"cancelled": 1000}
    assert set(paid(remote)) == {"0000", "0001", "0002"}
    assert [(row["id"], row["run.status"]) for row in results_of(client, batch)] == [
        (f"{number:04}", "cancelled") for number in range(1000)
    ]


def test_rows_that_wait_hold_no_place_and_a_cancel_closes_their_reviews(stepwell):
    client = stepwell.designer
    workflow = client.publish(orders("start > check:approve > done", check=node("review")))
    batch = upload(client, workflow, order_rows(5), concurrency="1")
    assert counts(batch_when(client, batch, "waiting")) == {"waiting": 5}
    first, second, *_ = client.read(f"/api/batches/{batch['id']}/rows/")["results"]
    stepwell.reviewer.decide(stepwell.reviewer.reviews(first)[0])
    client.until(first, "succeeded")
    ask(client, batch, "cancel")
    assert counts(batch_when(client, batch, "cancelled")) == {"succeeded": 1, "cancelled": 4}
    assert stepwell.reviewer.reviews(second) == []


def test_a_batch_whose_rows_cannot_become_runs_ends_and_says_why(single, remote):
    client, gate = single.designer, remote.hold("/pay")
    batch = upload(client, client.publish(paying(remote)), order_rows(400), concurrency="4")
    single.python(f"""
from designer.triggers.models import PendingRows
PendingRows.objects.filter(batch={batch["id"]!r}).update(rows=[[400, {{}}]])""")
    gate.set()
    ended = batch_when(client, batch, "cancelled")
    assert "id: This is required" in ended["error"]
    assert set(counts(ended)) == {"succeeded", "cancelled"}


def survives_a_crash(deployment, remote, kill, restart):
    client = deployment.designer
    gate = remote.hold("/pay")
    workflow = client.publish(paying(remote))
    batch = upload(client, workflow, order_rows(350), concurrency="4")
    eventually(lambda: len(remote.calls) >= 4)
    assert 0 < len(runs_of(client, workflow)) < 350
    kill()
    gate.set()
    restart()
    assert counts(batch_when(client, batch, "finished")) == {"succeeded": 350}
    assert sorted(run["position"] for run in runs_of(client, workflow)) == list(range(2, 352))
    assert len({call.headers["Idempotency-Key"] for call in remote.calls}) == len(paid(remote)) == 350


def test_a_crash_while_runs_are_being_created_loses_and_repeats_no_row(own_single, remote):
    survives_a_crash(own_single, remote, own_single.server.kill, own_single.start)


def test_two_workers_take_over_a_half_created_batch(own_cluster, remote):
    survives_a_crash(
        own_cluster, remote, own_cluster.worker.kill, lambda: [own_cluster.start_worker() for _ in range(2)]
    )
