"""A family's runs are stopped and revived together, and windows never make two transactions wait for each other."""

from concurrent.futures import ThreadPoolExecutor

import psycopg

from tests.support.client import Client
from tests.support.documents import approval, document, node, setting, through
from tests.support.processes import eventually
from tests.support.remote import reply


def failing_once_approved(remote, inner_path, **inner):
    """A For each, beside a review whose approval leads to a call that fails the first time."""
    remote.script("/flaky", reply(status=400), reply())
    inside = {id: {**step, "parent": "loop"} for id, step in {**inner, "result": node("output")}.items()}
    return document(
        f"start > loop > done; loop:item > {inner_path} > result; start > gate:approve > flaky",
        loop=node("for_each"),
        gate=node("review"),
        flaky=node("http", url=f"{remote.url}/flaky"),
        **inside,
    )


def fail(client, run):
    client.decide(client.reviews(run)[0])
    client.until(run, "failed")


def statuses(client, run):
    events = client.events(run)
    assert [event["seq"] for event in events] == list(range(1, client.reload(run)["last_seq"] + 1))
    return [event["data"]["status"] for event in events if event["type"] == "status"]


def test_a_failure_and_its_retry_reach_the_reviews_of_every_items_sub_workflow(stepwell, remote):
    client = stepwell.designer
    inner = client.publish(approval(deadline=3600))
    run = client.run(failing_once_approved(remote, "call", call=node("subworkflow", workflow=inner)), [0, 1, 2])

    def reviews(status):
        return client.read(f"/api/reviews/?workflow={inner}&status={status}&sort=oldest")["results"]

    asked = eventually(lambda: len(found := reviews("open")) == 3 and found)
    for review in asked:
        client.until({"id": review["run"]}, "waiting")
    fail(client, run)
    assert len(reviews("failed")) == 3
    assert [statuses(client, {"id": review["run"]}) for review in asked] == [["running", "waiting", "failed"]] * 3

    client.expect(200, "POST", f"/api/runs/{run['id']}/retry/")
    for before, after in zip(asked, reviews("open"), strict=True):
        assert (after["id"], after["closed_at"]) == (before["id"], None)
        assert after["due_at"] > before["due_at"]
        history = client.read(f"/api/reviews/{after['id']}/")["history"]
        assert [entry["action"] for entry in history] == ["closed", "reopened"]
        client.decide(after)
    assert client.until(run, "succeeded")["outputs"] == [[0, 1, 2]]
    for review in asked:
        assert statuses(client, {"id": review["run"]})[3] == "queued"
        assert client.reload({"id": review["run"]})["error"] is None


def test_what_is_posted_to_failed_items_reaches_each_on_retry(single, remote):
    client, told = single.designer, {"item": "{{ input }}", "url": "{{ run.callbacks.wait }}"}
    steps = {"ask": node("http", method="POST", url=f"{remote.url}/ask", json=told), "wait": node("callback")}
    run = client.run(failing_once_approved(remote, "ask > wait", **steps), [0, 1, 2])
    eventually(lambda: len(client.read(f"/api/runs/?parent={run['id']}&status=waiting")["results"]) == 3)
    fail(client, run)
    for call in remote.calls_to("/ask"):
        Client(single.url).expect(202, "POST", call.json["url"], call.json["item"] + 10)
    client.expect(200, "POST", f"/api/runs/{run['id']}/retry/")
    assert client.until(run, "succeeded")["outputs"] == [[10, 11, 12]]


def test_a_change_to_a_run_commits_while_another_transaction_has_its_window(cluster):
    client = cluster.designer
    workflow = client.publish(through(setting()))
    client.expect(200, "PATCH", f"/api/dashboard/workflows/{workflow}/", {"concurrency": 1})
    with ThreadPoolExecutor(1) as pool, psycopg.connect(cluster.environment["DATABASE_URL"]) as other:
        other.execute("SELECT 1 FROM runs_window WHERE key = %s FOR UPDATE", [f"workflow:{workflow}"])
        pool.submit(cluster.admin.start, workflow, {"total": 1}, wait=0)
        (run,) = eventually(lambda: client.read(f"/api/runs/?workflow={workflow}")["results"])
        assert run["status"] == "queued"
    assert client.until(run, "succeeded")["outputs"] == [{"total": 1}]


def test_sub_workflows_keep_to_the_window_of_the_items_that_call_them(stepwell, remote):
    client, gate = stepwell.designer, remote.hold("/")
    inner = client.publish(through(node("http", url=remote.url, timeout=90)))
    call = {**node("subworkflow", workflow=inner), "parent": "loop"}
    graph = document("start > loop > done; loop:item > call", loop=node("for_each", concurrency=2), call=call)
    run = client.run(graph, list(range(6)))
    eventually(lambda: len(remote.calls) >= 2)
    runs = [client.read(f"/api/runs/?{query}")["results"] for query in (f"parent={run['id']}", f"workflow={inner}")]
    assert [sorted(each["status"] for each in found) for found in runs] == [
        ["queued"] * 4 + ["waiting"] * 2,
        ["running"] * 2,
    ]
    gate.set()
    client.until(run, "succeeded")
    assert len(remote.calls) == 6


def test_a_sub_workflows_timeout_is_not_spent_waiting_for_its_callers_place(single, remote):
    client, gate = single.designer, remote.hold("/")
    inner = client.publish(document("start > done"))
    body = {"call": node("subworkflow", workflow=inner, timeout=3600), "slow": node("http", url=remote.url, timeout=90)}
    graph = document(
        "start > loop > done; loop:item > call; loop:item > slow",
        loop=node("for_each", concurrency=1),
        **{name: {**each, "parent": "loop"} for name, each in body.items()},
    )
    run = client.run(graph, [1])
    eventually(lambda: client.read(f"/api/runs/?workflow={inner}&status=succeeded")["results"])
    gate.set()
    client.until(run, "succeeded")
