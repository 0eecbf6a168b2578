"""Sample data, previews, pins and runs of one node."""

import pytest

from tests.support.documents import document, node, setting, switch, through

START = node("start", fields=[{"name": "price", "type": "number"}, {"name": "ref"}])


def preview(client, workflow, id, source, mode="value", **more):
    body = {"source": source, "mode": mode, **more}
    return client.expect(200, "POST", f"/api/workflows/{workflow}/nodes/{id}/preview/", body)


def run_node(client, workflow, id, status=201, **body):
    reply = client.expect(status, "POST", f"/api/workflows/{workflow}/nodes/{id}/runs/", body)
    return client.settle(reply) if status == 201 else reply


def test_previews_use_declared_fields_until_there_is_a_run(stepwell):
    designer = stepwell.designer
    workflow = designer.create(
        document("start > step > done", start=START, step=setting(total="{{ input.price * 2 }}"))
    )
    assert preview(designer, workflow, "done", "{{ input.total }}") == {
        "text": "25.0",
        "type": "a number",
        "is_example": True,
    }
    designer.start(workflow, {"price": 4, "ref": "x" * 20_000}, test=True)
    assert preview(designer, workflow, "done", "{{ input.total }}") == {
        "text": "8",
        "type": "a number",
        "is_example": False,
    }
    assert (
        preview(designer, workflow, "done", "nodes.start.output.ref | length == 20000", "condition")["text"] == "true"
    )
    assert "Did you mean 'total'" in preview(designer, workflow, "done", "{{ input.totl }}")["error"]
    names = designer.read(f"/api/workflows/{workflow}/nodes/done/completions/")["names"]
    assert (list(names["nodes"]), names["input"]["total"], len(names["input"]["ref"])) == (["step", "start"], 8, 60)


def test_an_address_is_previewed_with_its_escaping(single):
    pinned = {**setting(), "pin": {"value": {"ref": "a/b"}}}
    workflow = single.designer.create(document("start > step > call", step=pinned, call=node("http")))
    shown = preview(single.designer, workflow, "call", "http://127.0.0.1/{{ input.ref }}", "text", setting="url")
    assert shown["text"] == "http://127.0.0.1/a%2Fb"


def test_a_node_in_a_container_sees_an_item(single):
    body = {**node("output"), "parent": "each"}
    workflow = single.designer.create(document("start > each:item > end", each=node("for_each"), end=body))
    single.designer.start(workflow, [{"n": 7}, {"n": 8}], test=True)
    assert preview(single.designer, workflow, "end", "{{ [input.n, nodes.each.index] }}")["text"] == "[7,0]"
    run = run_node(single.designer, workflow, "each", input=[1, 2])
    assert single.designer.events(single.designer.until(run, "succeeded"), "executor_completed")[-1]["data"] == [1, 2]


def test_a_pin_stands_in_for_tests_and_never_for_published_runs(single):
    designer = single.designer
    workflow = designer.publish(through({**setting(real=True), "pin": {"value": "pinned"}}))
    assert designer.start(workflow, {}, test=True)["outputs"] == ["pinned"]
    assert designer.start(workflow, {})["outputs"] == [{"real": True}]
    assert designer.read(f"/api/workflows/{workflow}/nodes/step/samples/")["output"]["value"] == {"real": True}


def test_one_node_runs_alone_in_an_unfinished_draft(stepwell):
    designer = stepwell.designer
    earlier = {**node("review"), "pin": {"value": {"n": 2}, "port": "approve", "details": {"decision": {"by": "x"}}}}
    step = setting(sum="{{ input.n + nodes.check.output.n }}", by="{{ nodes.check.decision.by }}", v="{{ vars.v }}")
    workflow = designer.create(
        document("start > check:approve > step > broken", check=earlier, step=step, broken=node("http"))
    )
    run = run_node(designer, workflow, "step", input={"n": 1}, vars={"v": "{{ 7 * 7 }}"})
    assert (run["status"], run["is_test"]) == ("succeeded", True)
    sent = designer.read(f"/api/workflows/{workflow}/nodes/step/samples/")["output"]["value"]
    assert sent == {"n": 1, "sum": 3, "by": "x", "v": "{{ 7 * 7 }}"}
    assert "url: This is required" in run_node(designer, workflow, "broken", 400, input={})["detail"]
    designer.expect(400, "POST", f"/api/workflows/{workflow}/runs/", {"test": True})


def test_a_node_that_runs_alone_may_ask_about_a_port_that_its_sample_did_not_take(single):
    earlier = {**node("review"), "pin": {"value": {}, "port": "approve"}}
    step = setting(took="{{ [nodes.check.port == 'approve', nodes.check.port in ['reject', 'timeout']] }}")
    workflow = single.designer.create(document("start > check:approve > step", check=earlier, step=step))
    assert run_node(single.designer, workflow, "step", input={})["status"] == "succeeded"
    sent = single.designer.read(f"/api/workflows/{workflow}/nodes/step/samples/")["output"]["value"]
    assert sent == {"took": [True, False]}


def test_a_node_that_reads_one_with_no_data_says_which(single):
    step = setting(copy="{{ nodes.call.output }}")
    workflow = single.designer.create(document("start > call > step", call=node("http"), step=step))
    assert "nodes.call" in run_node(single.designer, workflow, "step", 400, input={})["detail"]


def test_a_pinned_review_has_the_outcome_that_it_leaves_by(single):
    for details in ({}, {"decision": {"outcome": "approve"}}):  # the editor keeps those of the latest run
        check = {**node("review"), "pin": {"value": {}, "port": "reject", "details": details}}
        done = node("output", value="{{ nodes.check.decision.outcome }}")
        workflow = single.designer.create(document("start > check:reject > done", check=check, done=done))
        assert single.designer.start(workflow, {}, test=True)["outputs"] == ["reject"]
        assert preview(single.designer, workflow, "done", done["config"]["value"])["text"] == "reject"


def test_a_preview_blames_no_expression_for_what_only_a_run_can_give(single):
    graph = document(
        "start > size:large > check:approve > done; size:default > step > after",
        start=START,
        size=switch(large="input.price > 100"),
        check=node("review", fields=[{"name": "reason"}]),
        step=setting(tax="{{ vars.rate * input.price }}"),
        after=node("output"),
    )
    workflow = single.designer.create(graph)

    def shown(id, source):
        return preview(single.designer, workflow, id, f"{{{{ {source} }}}}")

    assert shown("done", "nodes.size.port ~ ' ' ~ nodes.check.decision.outcome")["text"] == "large approve"
    for id, source in [("done", "input.reason"), ("done", "nodes.check.decision.by"), ("after", "input.tax + 1")]:
        assert shown(id, source) == {"unknown": "Test the draft to see a result here."}
    assert "Did you mean 'price'" in shown("step", "input.prize")["error"]


def test_a_node_runs_alone_that_reads_its_own_last_visit_or_a_callback_address(single):
    step = setting(lap="{{ nodes.step.output.lap | default(0) + 1 }}", address="{{ run.callbacks.reply }}")
    workflow = single.designer.create(document("start > step > reply > step", step=step, reply=node("callback")))
    run = run_node(single.designer, workflow, "step", input={})
    assert run["status"] == "succeeded"
    (sent,) = [e["data"] for e in single.designer.events(run, "executor_completed") if e["node"] == "step"]
    assert (sent["lap"], sent["address"].startswith("http")) == (1, True)


@pytest.mark.parametrize(
    ("step", "usual", "port"),
    [
        (node("http", url="http://127.0.0.1:1/"), "out", "error"),
        (node("review"), "approve", "timeout"),
        (node("callback"), "out", "timeout"),
    ],
)
def test_a_pin_fails_a_test_by_a_port_that_would_fail_a_run(single, step, usual, port):
    def tested(paths):
        workflow = single.designer.create(document(paths, step={**step, "pin": {"value": 1, "port": port}}))
        return single.designer.start(workflow, {}, test=True)

    failed = tested(f"start > step:{usual} > done")
    assert (failed["status"], f"{port} port leads nowhere" in (failed["error"] or "")) == ("failed", True)
    assert tested(f"start > step:{port} > done")["outputs"] == [1]


def test_a_pin_may_leave_by_an_unconnected_outcome_that_is_named_error(single):
    step = {**switch(error="true"), "pin": {"value": 1, "port": "error"}}
    workflow = single.designer.create(document("start > step:default > done", step=step))
    assert single.designer.start(workflow, {}, test=True)["status"] == "succeeded"
