"""Retrying a failed run on a newer version: it goes on where that is safe, and otherwise says what changed."""

import pytest

from tests.nodes.helpers import connect_model
from tests.runtime.scripted_model import ScriptedModel, calls, fails, says
from tests.support.documents import document, node, setting, switch, through
from tests.support.remote import reply

BROKEN = setting(x="{{ input.missing }}")


def republish(client, workflow, graph, publish=True):
    path = f"/api/workflows/{workflow}"
    client.expect(200, "PUT", f"{path}/draft/", {"revision": client.read(f"{path}/")["revision"], "document": graph})
    if publish:
        client.expect(201, "POST", f"{path}/publish/")


def failed_run(client, graph, input=None):
    return client.until(client.run(graph, {} if input is None else input), "failed")


def retry(client, run, status=200):
    return client.expect(status, "POST", f"/api/runs/{run['id']}/retry/?wait=30", {"newest": True})


def outline(client, run):
    return client.read(f"/api/runs/{run['id']}/outline/")


def inside(step):
    return {**step, "parent": "each"}


def test_a_fixed_node_goes_on_without_repeating_earlier_work(stepwell, remote):
    client, call = stepwell.designer, node("http", method="POST", url=remote.url)
    done = node("output", value=["{{ nodes.call.output }}", "{{ input.x }}"])
    run = failed_run(client, document("start > call > step > done", call=call, step=BROKEN, done=done))
    assert not outline(client, run)["has_newer_version"]
    nodes = {"call": call, "step": setting(x=1), "more": setting(x="{{ nodes.step.output.x + 1 }}"), "done": done}
    republish(client, run["workflow"], document("start > call > step > more > done", **nodes))
    assert outline(client, run)["has_newer_version"]
    retried = retry(client, run)
    assert (retried["outputs"], retried["version_number"], len(remote.calls)) == ([[{"ok": True}, 2]], 2, 1)
    assert [event["data"]["number"] for event in client.events(run, "version_changed")] == [2]
    assert [event["seq"] for event in client.events(run)] == list(range(1, retried["last_seq"] + 1))
    retry(client, run, 409)


def test_a_plain_retry_stays_on_its_version(single):
    run = failed_run(single.designer, through(BROKEN))
    republish(single.designer, run["workflow"], through(setting()))
    again = single.designer.expect(200, "POST", f"/api/runs/{run['id']}/retry/?wait=30")
    assert (again["status"], again["version"]) == ("failed", run["version"])


def test_a_test_goes_on_in_the_draft(single):
    run = single.designer.start(single.designer.create(through(BROKEN)), {}, test=True)
    republish(single.designer, run["workflow"], through(setting(x=1)), publish=False)
    assert outline(single.designer, run)["has_newer_version"]
    assert retry(single.designer, run)["outputs"] == [{"x": 1}]


LINE = "start > a > step > done"
FORK = "start > a > both > done; start > b > step > both"
FORKED = {"a": setting(a=1), "b": setting(), "both": node("join")}
ASKING = "start > check:approve > done; start > a > step"
READS_A = setting(x="{{ nodes.a.output }}")

REFUSALS = {
    "the failed node is gone": (
        document(LINE, a=setting(), step=BROKEN),
        document("start > a > other > done", a=setting(), other=setting()),
        ("step", "removed"),
    ),
    "an approval now comes first": (
        document(LINE, a=setting(), step=BROKEN),
        document("start > a > check:approve > step > done", a=setting(), check=node("review"), step=setting()),
        ("step", "that edge is gone"),
    ),
    "an output was not kept": (
        document(LINE, a=setting(), step=BROKEN),
        document(LINE, a=setting(), step=setting(), done=node("output", value="{{ nodes.start.output }}")),
        ("done", "nodes.start, which the run did not keep"),
    ),
    "a new node lies behind": (
        document(LINE, a=setting(), step=BROKEN),
        document("start > new > a > step > done", new=setting(), a=setting(), step=setting(x="{{ nodes.new.output }}")),
        ("step", "nodes.new, which is new"),
    ),
    "the failed node became a join": (
        document(LINE, a=setting(), step=BROKEN),
        document(LINE, a=setting(), step=node("join")),
        ("step", "from set to join"),
    ),
    "a join lost the edge whose message it holds": (
        document(FORK, **FORKED, step=BROKEN),
        document("start > a; start > b > step > both > done", **FORKED, step=setting()),
        ("both", "from 'a'"),
    ),
    "a join gained a branch that has passed": (
        document(FORK, **FORKED, step=BROKEN),
        document(f"{FORK}; b > both", **FORKED, step=setting()),
        ("both", "now joins 'b'"),
    ),
    "a held message lacks an output": (
        document(FORK, **FORKED, step=BROKEN),
        document(FORK, **FORKED, step=setting(), done=node("output", value="{{ nodes.a.output }}")),
        ("done", "nodes.a"),
    ),
    "an open review lost an outcome": (
        document(ASKING, check=node("review"), a=setting(), step=BROKEN),
        document(ASKING, check=node("review", outcomes=["approve"]), a=setting(), step=setting()),
        ("check", "port 'reject'"),
    ),
    "an open review became something else": (
        document(ASKING, check=node("review"), a=setting(), step=BROKEN),
        document(ASKING, check=switch(approve="true"), a=setting(), step=setting()),
        ("check", "from review to switch"),
    ),
    "a finished sibling's port was renamed": (
        document("start > size:big > done; start > step", size=switch(big="true"), step=BROKEN),
        document("start > size:large > done; start > step", size=switch(large="true"), step=setting()),
        ("size", "port 'big'"),
    ),
    "the list of items changed": (
        document("start > each:item > step", each=node("for_each", items=[{}]), step=inside(BROKEN)),
        document("start > each:item > step", each=node("for_each", items=[{}, {}]), step=inside(setting())),
        ("each", "changed: items"),
    ),
    "an item stopped at a node that is gone": (
        document("start > each:item > step", each=node("for_each", items=[{}]), step=inside(BROKEN)),
        document("start > each:item > other", each=node("for_each", items=[{}]), other=inside(setting())),
        ("step", "removed"),
    ),
}


@pytest.mark.parametrize(("old", "new", "expected"), REFUSALS.values(), ids=REFUSALS)
def test_a_version_that_does_not_fit_is_refused_and_nothing_changes(single, old, new, expected):
    client = single.designer
    run = failed_run(client, old)
    republish(client, run["workflow"], new)
    refusal = retry(client, run, 409)
    (problem,) = refusal["problems"]
    assert problem["node"] == expected[0]
    assert expected[1] in problem["message"]
    assert problem["message"] in refusal["detail"]
    assert client.reload(run) == run
    assert client.events(run, "version_changed") == []


def test_a_held_message_and_an_open_review_carry_over(stepwell):
    client, paths = stepwell.designer, f"{FORK}; start > check:approve > both"
    run = failed_run(client, document(paths, **FORKED, check=node("review"), step=BROKEN))
    republish(client, run["workflow"], document(paths, **FORKED, check=node("review"), step=setting(x=1)))
    assert retry(client, run)["status"] == "waiting"
    stepwell.reviewer.decide(stepwell.reviewer.reviews(run)[0])
    assert client.until(run, "succeeded")["outputs"] == [{"a": {"a": 1}, "check": {}, "step": {"x": 1}}]


def test_a_node_that_the_loop_will_visit_again_may_be_referred_to(single):
    client, paths = single.designer, "start > a > more:yes > step > a; more:default > done"
    nodes = {"a": setting(n="{{ input.n + 1 }}"), "more": switch(yes="input.n < 2")}
    run = failed_run(client, document(paths, **nodes, step=BROKEN), {"n": 0})
    done = node("output", value="{{ nodes.a.output.n }}")
    republish(client, run["workflow"], document(paths, **nodes, step=setting(), done=done))
    assert retry(client, run)["outputs"] == [2]


def test_failed_and_unstarted_items_move_and_finished_ones_are_kept(stepwell, remote):
    def graph(path):
        call = inside(node("http", method="POST", url=remote.url + path))
        each = node("for_each", concurrency=1)
        return document("start > each:item > call > end; each > done", each=each, call=call, end=inside(node("output")))

    client = stepwell.designer
    remote.script("/old", reply("old"), reply("no", 400))
    remote.script("/new", reply("new"))
    run = failed_run(client, graph("/old"), [1, 2, 3])
    republish(client, run["workflow"], graph("/new"))
    retry(client, run)
    assert client.until(run, "succeeded")["outputs"] == [["old", "new", "new"]]
    assert [call.path for call in remote.calls] == ["/old", "/old", "/new", "/new"]
    (wait,) = client.events(run, "request_info")[:1]
    items = client.read(f"/api/runs/{run['id']}/children/?visit={wait['visit']}")
    assert ([item["version_number"] for item in items["results"]], items["counts"]) == ([1, 2, 2], {"succeeded": 3})
    (ancestor,) = outline(client, items["results"][0])["ancestors"]
    assert (ancestor["id"], ancestor["node"], ancestor["visit"]) == (run["id"], "each", wait["visit"])


def test_a_sub_workflow_moves_to_its_own_newest_version(stepwell, remote):
    client, call = stepwell.designer, node("http", method="POST", url=remote.url)
    inner = client.publish(document(LINE, a=call, step=BROKEN))
    run = failed_run(client, through(node("subworkflow", workflow=inner)))
    republish(client, inner, document(LINE, a=call, step=READS_A))
    assert outline(client, run)["has_newer_version"]
    (problem,) = retry(client, run, 409)["problems"]
    assert problem["message"].startswith("In the workflow that it runs: Node step: It now refers to nodes.a")
    republish(client, inner, document(LINE, a=call, step=setting(x=1)))
    (child,) = client.read(f"/api/runs/?parent={run['id']}")["results"]
    assert retry(client, child, 409)["run"] == run["id"]
    retry(client, run)
    assert (client.until(run, "succeeded")["outputs"], len(remote.calls)) == ([{"ok": True, "x": 1}], 1)


def test_an_agent_that_had_finished_no_call_starts_over_with_its_new_settings(single):
    with ScriptedModel() as model:
        connection = connect_model(single, model)
        model.script(fails(404, "No such model"), says("Hello"))
        run = failed_run(single.designer, through(node("agent", connection=connection, model="smal", prompt="Hi")))
        republish(single.designer, run["workflow"], through(node("agent", connection=connection, prompt="Hey")))
        assert retry(single.designer, run)["outputs"] == ["Hello"]
        assert (model.requests[1]["model"], model.requests[1]["messages"][-1]["content"]) == ("small", "Hey")


def test_an_agent_that_has_used_a_tool_goes_on_only_with_the_same_settings(single, remote):
    client = single.designer
    tool = client.publish({**through(node("http", method="POST", url=remote.url)), "name": "Pay"})
    with ScriptedModel() as model:
        config = {"connection": connect_model(single, model), "workflow_tools": [{"workflow": tool}]}
        model.script(lambda request: calls((request["tools"][0]["function"]["name"], {})), fails(400), says("Paid"))
        run = failed_run(client, through(node("agent", **config, prompt="Pay")))
        republish(client, run["workflow"], through(node("agent", **config, prompt="Do not pay")))
        assert "changed: prompt" in retry(client, run, 409)["detail"]
        republish(client, run["workflow"], through(node("agent", **config, prompt="Pay", retries=5)))
        assert (retry(client, run)["outputs"], len(remote.calls), len(model.requests)) == (["Paid"], 1, 3)
