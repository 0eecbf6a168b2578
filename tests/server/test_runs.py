"""Starting, watching, cancelling and retrying runs."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from designer.common import live
from tests.support.client import events_until
from tests.support.deployments import SingleProcess
from tests.support.documents import approval, document, node, setting, switch, through
from tests.support.processes import eventually
from tests.support.remote import reply


def counting_to(limit, **extra):
    nodes = {"add": setting(n="{{ input.n + 1 }}"), "more": switch(yes=f"input.n < {limit}")}
    return {**document("start > add > more:yes > add; more:default > done", **nodes), **extra}


@pytest.mark.parametrize("value", [None, 0, False, "", "@not a ref", [], {"$": "tuple", "v": [1]}, "\0\n\u2028"])
def test_any_json_value_is_a_message_even_across_a_wait(stepwell, value):
    run = stepwell.designer.run(through(node("delay", seconds=0)), value)
    assert stepwell.designer.until(run, "succeeded")["outputs"] == [value]


def test_declared_fields_are_converted_or_refused_before_a_run_starts(single):
    fields = [{"name": "total", "type": "number"}, {"name": "note", "required": False}]
    workflow = single.designer.publish(document("start > done", start=node("start", fields=fields)))
    assert single.designer.start(workflow, {"total": "250"})["outputs"] == [{"total": 250, "note": None}]
    refusal = single.designer.expect(400, "POST", f"/api/workflows/{workflow}/runs/", {"input": {"total": "lots"}})
    assert refusal["fields"] == {"total": "This must be a number, such as 12.5, not 'lots'."}
    assert len(single.designer.read(f"/api/runs/?workflow={workflow}")["results"]) == 1


def test_an_expression_error_fails_the_run_naming_node_and_field(single):
    run = single.designer.run(
        document("start > size:big > done", size=switch(big="input.total > 100")), {"total": "250"}
    )
    assert (run["status"], run["failed_node"]) == ("failed", "size")
    assert run["error"].startswith('size: input.total is text ("250")')
    assert [event["type"] for event in single.designer.events(run)[-3:]] == ["executor_failed", "failed", "status"]


def test_a_delay_waits_its_time_without_holding_up_other_branches(stepwell):
    graph = document(
        "start > pause > done; start > a > b > done", pause=node("delay", seconds=0.5), a=setting(), b=setting(x=1)
    )
    run = stepwell.designer.run(graph, {})
    assert stepwell.designer.until(run, "succeeded")["outputs"] == [{"x": 1}, {}]
    times = [event["at"] for event in stepwell.designer.events(run) if event["node"] == "pause"]
    assert times[-1] - times[0] >= 0.49


def test_an_endless_loop_stops_at_the_documents_limit_even_with_waits_in_it(single):
    graph = {**document("start > pause > pause", pause=node("delay", seconds=0)), "max_supersteps": 9}
    run = single.designer.until(single.designer.run(graph), "failed")
    assert "9 supersteps" in run["error"]


def test_a_socket_gets_a_burst_of_events_whole_and_can_start_anywhere(stepwell):
    run = stepwell.designer.run(counting_to(1500), {"n": 0}, wait=0)
    with stepwell.viewer.socket(f"/ws/runs/{run['id']}/?after=0") as socket:
        live = events_until(socket, "succeeded")
    assert [event["seq"] for event in live] == list(range(1, len(live) + 1))
    assert len(live) > 12_000
    assert live == stepwell.viewer.events(run)
    with stepwell.viewer.socket(f"/ws/runs/{run['id']}/?after=7777") as socket:
        assert events_until(socket, "succeeded") == live[7777:]


def test_the_changes_socket_tells_each_role_only_of_its_own_lists(stepwell):
    with stepwell.reviewer.socket("/ws/changes/") as inbox, stepwell.viewer.socket("/ws/changes/") as lists:
        assert [json.loads(socket.recv(12)) for socket in (inbox, lists)] == [
            {"changed": ["reviews"]},
            {"changed": ["runs"]},
        ]
        stepwell.designer.run(approval())
        # Sooner than the heartbeat, which would hide a missing hint.
        assert [json.loads(socket.recv(12)) for socket in (inbox, lists)] == [
            {"changed": ["reviews"]},
            {"changed": ["runs"]},
        ]


def test_held_replies_outnumber_the_request_threads(stepwell, remote):
    gate = remote.hold("/slow")
    workflow = stepwell.designer.publish(through(node("http", url=f"{remote.url}/slow")))
    with ThreadPoolExecutor(40) as pool:
        replies = [pool.submit(stepwell.designer.start, workflow) for _ in range(40)]
        eventually(lambda: len(remote.calls) == 40)
        assert stepwell.designer.start(workflow, wait=0.1)["status"] in ("queued", "running")
        gate.set()
        assert {each.result()["status"] for each in replies} == {"succeeded"}


def test_a_full_worker_starts_more_runs_as_it_finishes_others(tmp_path, remote):
    gate = remote.hold("/slow")
    with SingleProcess(tmp_path, STEPWELL_WORKER_CAPACITY="2") as server:
        workflow = server.designer.publish(through(node("http", url=f"{remote.url}/slow")))
        runs = [server.designer.start(workflow, wait=0) for _ in range(9)]
        eventually(lambda: len(remote.calls) >= 2)
        assert server.designer.start(workflow, wait=0.3)["status"] == "queued"
        assert len(remote.calls) == 2
        gate.set()
        assert [server.designer.settle(run)["status"] for run in runs] == ["succeeded"] * 9


def test_a_held_reply_learns_of_a_hint_that_came_before_it_listened():
    asked_at = time.monotonic()
    assert live.silent_since("run.quick", asked_at)
    live.publish("run.quick", {})
    assert not live.silent_since("run.quick", asked_at)


def test_cancel_stops_the_work_closes_reviews_and_marks_the_call_unknown(stepwell, remote):
    gate = remote.hold("/slow")
    calls = {name: node("http", url=f"{remote.url}/{name}") for name in ("slow", "next")}
    run = stepwell.designer.run(document("start > slow > next; start > check", **calls, check=node("review")), wait=0)
    (review,) = eventually(lambda: remote.calls and stepwell.reviewer.reviews(run))
    cancelled = stepwell.designer.expect(200, "POST", f"/api/runs/{run['id']}/cancel/")
    gate.set()
    time.sleep(0.6)
    assert cancelled["status"] == "cancelled"
    assert stepwell.designer.reload(run) == cancelled
    assert remote.calls_to("/next") == []
    assert "was cancelled" in stepwell.reviewer.decide(review, status=409)["detail"]
    (unknown,) = stepwell.designer.events(run, "executor_failed")
    assert (unknown["node"], unknown["data"]["outcome"]) == ("slow", "unknown")
    stepwell.designer.expect(409, "POST", f"/api/runs/{run['id']}/retry/")


def test_retry_repeats_only_the_failed_node_with_the_same_key(stepwell, remote):
    remote.script("/pay", reply({"error": "no\0funds"}, 503), reply("paid"))
    calls = {name: node("http", method="POST", url=f"{remote.url}/{name}") for name in ("pay", "log")}
    run = stepwell.designer.run(document("start > pay > done; start > log", **calls))
    assert (run["status"], len(remote.calls_to("/pay"))) == ("failed", 1)
    assert "pay: The server answered 503" in run["error"]
    assert stepwell.designer.expect(200, "POST", f"/api/runs/{run['id']}/retry/?wait=20")["outputs"] == ["paid"]
    first, second = remote.calls_to("/pay")
    assert first.headers["Idempotency-Key"] == second.headers["Idempotency-Key"]
    assert len(remote.calls_to("/log")) == 1
    stepwell.designer.expect(409, "POST", f"/api/runs/{run['id']}/cancel/")


def test_a_waiting_run_stays_on_its_version(single):
    workflow = single.designer.publish(approval())
    run = single.designer.start(workflow, "old")
    newer = document("start > done", done=node("output", value="new"))
    single.designer.expect(200, "PUT", f"/api/workflows/{workflow}/draft/", {"revision": 1, "document": newer})
    single.designer.expect(201, "POST", f"/api/workflows/{workflow}/publish/")
    single.reviewer.decide(single.reviewer.reviews(run)[0])
    assert (single.designer.settle(run)["outputs"], single.designer.start(workflow)["outputs"]) == (["old"], ["new"])


def test_a_large_value_is_stored_once_and_comes_back_whole(stepwell):
    big = {"text": "é" * 300_000}
    paths = "start > a > pause > b > done"
    nodes = {"a": switch(out="true"), "pause": node("delay", seconds=0), "b": setting()}
    done = node("output", value="{{ nodes.a.output }}")
    run = stepwell.designer.until(stepwell.designer.run(document(paths, **nodes, done=done), big), "succeeded")
    assert run["outputs"] == [big]
    (output,) = stepwell.designer.events(run, "output")
    assert (output["data"], output["omitted_bytes"]) == (None, 600_011)
    assert stepwell.designer.read(f"/api/runs/{run['id']}/events/{output['seq']}/")["data"] == big
    count = (
        f"from designer.runs.models import LargeValue; result = LargeValue.objects.filter(run='{run['id']}').count()"
    )
    assert stepwell.python(count) == 1


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({"a": "{{ input }}", "b": "{{ input }}"}, "10 MB"), ({"a": "{{ [[[input.a]]] }}"}, "nested too deeply")],
)
def test_a_message_that_grows_without_end_fails_its_node(stepwell, fields, cause):
    run = stepwell.designer.run(document("start > grow > grow", grow=setting(**fields)), {"a": "x" * 1000})
    assert (run["status"], run["failed_node"]) == ("failed", "grow")
    assert cause in run["error"]


def test_the_dashboard_counts_runs_but_not_tests(stepwell):
    workflow = stepwell.designer.publish(approval())
    runs = [stepwell.designer.start(workflow, test=test) for test in (False, False, True)]
    stepwell.reviewer.decide(stepwell.reviewer.reviews(runs[0])[0])
    stepwell.designer.settle(runs[0])
    (row,) = [row for row in stepwell.viewer.read("/api/dashboard/")["workflows"] if row["id"] == workflow]
    assert {status: count for status, count in row["runs"].items() if count} == {"succeeded": 1, "waiting": 1}


def test_one_idempotency_key_gives_one_run_even_in_a_race(stepwell):
    path = f"/api/workflows/{stepwell.designer.publish(through(setting()))}/runs/"
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda key: stepwell.designer.post(path, headers={"Idempotency-Key": key}), "aaaabb"))
    ids = [each.json()["id"] for each in replies]
    assert ids == [ids[0]] * 4 + [ids[4]] * 2
    assert ids[0] != ids[4]


def test_a_run_takes_its_title_from_the_start_node(single):
    graph = document("start > done", start=node("start", title="Order {{ input.id }}"))
    assert single.designer.run(graph, {"id": 7})["title"] == "Order 7"


def test_a_pinned_output_stands_in_for_the_node_only_in_tests(single, remote):
    workflow = single.designer.publish(through({**node("http", url=remote.url), "pin": {"value": "pinned"}}))
    assert (single.designer.start(workflow, test=True)["outputs"], remote.calls) == (["pinned"], [])
    assert single.designer.start(workflow)["outputs"] == [{"ok": True}]


def test_a_late_hint_of_an_earlier_pause_does_not_end_a_held_reply(cluster, remote):
    gate = remote.hold("/slow")
    run = cluster.designer.run(through(node("http", url=f"{remote.url}/slow")), wait=0)
    eventually(lambda: remote.calls)
    hint = {"first": 1, "last": 1, "status": "waiting", "events": None}
    with ThreadPoolExecutor(1) as pool:
        held = pool.submit(cluster.designer.read, f"/api/runs/{run['id']}/?wait=55")
        cluster.python(
            "import time, uuid; from designer.common import live; from designer.runs import events\n"
            f"live.publish(events.topic(uuid.UUID('{run['id']}')), {hint}); time.sleep(0.5)"
        )
        gate.set()
        assert held.result()["status"] == "succeeded"
