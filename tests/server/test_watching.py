"""What watching and cancelling do to a run, and what the run view's routes leave out."""

import socket

import pytest
from websockets.exceptions import InvalidStatus

from tests.support.client import events_until
from tests.support.deployments import SingleProcess
from tests.support.documents import document, node, setting, through
from tests.support.processes import eventually
from tests.support.remote import reply


@pytest.mark.parametrize("in_a_child", [False, True])
def test_cancel_closes_the_connection_of_a_call_in_flight(stepwell, in_a_child):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(30)
        graph = through(node("http", url=f"http://127.0.0.1:{silent.getsockname()[1]}/", timeout=600))
        if in_a_child:
            graph = through(node("subworkflow", workflow=stepwell.designer.publish(graph)))
        run = stepwell.designer.run(graph, wait=0)
        connection, _ = silent.accept()
        connection.settimeout(20)
        with connection, connection.makefile("rb") as received:
            assert received.readline() == b"GET / HTTP/1.1\r\n"
            stepwell.designer.expect(200, "POST", f"/api/runs/{run['id']}/cancel/")
            assert received.read().endswith(b"\r\n\r\n")  # returns only once the caller has closed


def test_a_watcher_that_leaves_changes_nothing_and_resumes_where_it_left(stepwell, remote):
    gate = remote.hold("/slow")
    run = stepwell.designer.run(through(node("http", url=f"{remote.url}/slow")), wait=0)
    eventually(lambda: remote.calls)
    seen = stepwell.viewer.events(run)
    with stepwell.viewer.socket(f"/ws/runs/{run['id']}/") as watcher:
        watcher.recv(20)
    gate.set()
    stepwell.designer.until(run, "succeeded")
    with stepwell.viewer.socket(f"/ws/runs/{run['id']}/?after={len(seen)}") as watcher:
        assert seen + events_until(watcher, "succeeded") == stepwell.viewer.events(run)


def test_a_socket_delivers_events_whose_hint_was_lost(single):
    run = single.designer.run(through(node("delay", seconds=3600)))
    with single.viewer.socket(f"/ws/runs/{run['id']}/") as watcher:
        events_until(watcher, "waiting")
        # Another process shares the database, but not the channel layer in the server's memory.
        single.python(f"import uuid; from designer.runs import control; control.cancel(uuid.UUID({run['id']!r}))")
        assert [event["seq"] for event in events_until(watcher, "cancelled")] == [run["last_seq"] + 1]


def test_behind_tls_on_another_port_the_public_origin_is_let_in_and_a_mismatch_is_explained(tmp_path):
    public = "https://stepwell.example.test:8443"  # only ever sent as a header, to the server on loopback
    with SingleProcess(tmp_path, STEPWELL_PUBLIC_URL=public) as proxied:
        path = f"/ws/runs/{proxied.designer.run(through(setting()), {})['id']}/"
        with proxied.viewer.socket(path, Origin=public) as watcher:
            events_until(watcher, "succeeded")
        with pytest.raises(InvalidStatus), proxied.viewer.socket(path, Origin=public.removesuffix(":8443")):
            pass
        assert "set STEPWELL_PUBLIC_URL" in proxied.logs()


def test_an_oversized_reply_fails_its_node_and_the_run_still_lists_and_opens(single, remote):
    remote.script("/", reply(b"0" * 50_000_000))
    run = single.designer.run(through(node("http", url=remote.url)))
    (row,) = single.viewer.read(f"/api/runs/?workflow={run['workflow']}")["results"]
    assert (row["failed_node"], "10 MB" in row["error"]) == ("step", True)
    assert len(single.viewer.get(f"/api/runs/{run['id']}/events/").content) < 5000


def test_the_outline_and_the_events_leave_large_values_out(single):
    run = single.designer.run(through(setting()), {"rows": [{"n": n} for n in range(7000)]})
    for path in ("outline", "events"):
        assert len(single.viewer.get(f"/api/runs/{run['id']}/{path}/").raise_for_status().content) < 5000


def test_the_outline_has_the_open_waits(stepwell):
    graph = document("start > pause; start > check", pause=node("delay", seconds=3600), check=node("review"))
    run = stepwell.designer.run(graph)
    path = f"/api/runs/{run['id']}/outline/"
    ids = {event["node"]: event["data"]["wait"] for event in stepwell.viewer.events(run, "request_info")}
    stepwell.reviewer.decide({"id": ids["check"]})
    (wait,) = stepwell.viewer.read(path)["open_waits"]
    assert wait["id"] == ids["pause"]
    assert wait["due_at"] > run["created_at"]


def test_the_children_of_a_visit_are_paged_in_order_and_counted(stepwell):
    step = {**setting(half="{{ 1 / input.n }}"), "parent": "each"}
    graph = document("start > each:item > step", each=node("for_each", on_failure="collect"), step=step)
    run = stepwell.designer.until(stepwell.designer.run(graph, [{"n": n % 3} for n in range(7)]), "succeeded")
    (wait,) = stepwell.viewer.events(run, "request_info")
    path = f"/api/runs/{run['id']}/children/?visit={wait['visit']}"
    first = stepwell.viewer.read(f"{path}&limit=4")
    items = first["results"] + stepwell.viewer.read(first["next"])["results"]
    assert ([item["position"] for item in items], first["counts"]) == (list(range(7)), {"succeeded": 4, "failed": 3})
    assert [item["position"] for item in stepwell.viewer.read(f"{path}&status=failed")["results"]] == [0, 3, 6]
    assert stepwell.viewer.read(f"{path}0")["results"] == []
