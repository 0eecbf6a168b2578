"""Retries, the error port, and the fail node."""

from tests.support.documents import document, node, setting, switch, through
from tests.support.remote import reply


def test_a_connected_error_port_takes_the_failure_and_the_input(single, remote):
    remote.script("/", reply(b"gone", 410))
    run = single.designer.run(document("start > call:error > done", call=node("http", url=remote.url)), {"id": 1})
    error = {"message": "The server answered 410 Gone: gone", "node": "call"}
    assert (run["status"], run["outputs"]) == ("succeeded", [{"error": error, "input": {"id": 1}}])


def test_success_and_error_edges_can_meet_at_a_join(single, remote):
    graph = document(
        "start > call > meet > done; call:error > meet", call=node("http", url=remote.url), meet=node("join")
    )
    assert single.designer.run(graph)["outputs"] == [{"call": {"ok": True}}]


def test_a_long_back_off_is_a_wait_and_keeps_the_key(stepwell, remote):
    remote.script("/", reply(status=503), reply("done"))
    run = stepwell.designer.run(through(node("http", method="POST", url=remote.url, retries=1, retry_delay=2.1)))
    assert stepwell.designer.until(run, "succeeded")["outputs"] == ["done"]
    (wait,) = stepwell.designer.events(run, "request_info")
    assert (wait["node"], wait["data"]["kind"]) == ("step", "timer")
    first, second = remote.calls
    assert first.headers["Idempotency-Key"] == second.headers["Idempotency-Key"]
    (retrying,) = stepwell.designer.events(run, "executor_retrying")
    assert (retrying["data"]["attempt"], retrying["data"]["delay"]) == (1, 2.1)


def test_the_fail_node_ends_the_run_with_its_message(single):
    run = single.designer.run(document("start > stop", stop=node("fail", message="No order {{ input }}")), 7)
    assert (run["status"], run["error"]) == ("failed", "stop: No order 7")


def test_a_loop_that_doubles_its_messages_is_stopped(single):
    paths = "start > a > b > a; a > c > a"
    run = single.designer.run({**document(paths, a=setting(), b=setting(), c=setting()), "max_supersteps": 100}, {})
    assert "1,000 messages, its limit" in run["error"]


def test_a_switch_has_an_error_port_unless_a_case_takes_the_name(single):
    caught = single.designer.run(document("start > size:error > done", size=switch(big="input.n > 1")), {})
    assert "has no key 'n'" in caught["outputs"][0]["error"]["message"]
    own = document("start > size:error > done", size=switch(error="input.n > 1"))
    assert single.designer.run(own, {"n": 2})["outputs"] == [{"n": 2}]
    assert single.designer.run(own, {})["status"] == "failed"
