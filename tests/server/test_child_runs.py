"""For each and sub-workflows."""

from tests.support.documents import approval, document, node, setting, through
from tests.support.processes import eventually
from tests.support.remote import reply


def inside(step, parent="loop"):
    return {**step, "parent": parent}


def for_each(step, port="out", **config):
    paths = f"start > loop > done; loop:item > step:{port} > result"
    return document(paths, loop=node("for_each", **config), step=inside(step), result=inside(node("output")))


def children(client, run):
    return client.read(f"/api/runs/?parent={run['id']}&limit=500")["results"]


def test_items_see_the_run_around_them_and_results_keep_their_order(stepwell):
    value = "{{ nodes.loop.index }} {{ input }} {{ nodes.start.output.tag[:3] }} {{ vars.n }}"
    graph = document(
        "start > count > loop > done; loop:item > pause > result",
        count=node("variables", changes=[{"name": "n", "value": 7}]),
        loop=node("for_each", items="{{ input.waits }}"),
        pause=inside(node("delay", seconds="{{ input }}")),
        result=inside(node("output", value=value)),
    )
    run = stepwell.designer.run(graph, {"waits": [0.3, 0, 0.1], "tag": "x" * 50_000})
    assert stepwell.designer.until(run, "succeeded")["outputs"] == [["0 0.3 xxx 7", "1 0 xxx 7", "2 0.1 xxx 7"]]
    assert stepwell.designer.run(graph, {"waits": []})["outputs"] == [[]]


def test_no_more_items_work_at_once_than_allowed(stepwell, remote):
    gate = remote.hold("/")
    run = stepwell.designer.run(for_each(node("http", url=remote.url, timeout=90), concurrency=3), list(range(12)))
    eventually(lambda: len(remote.calls) >= 3)
    items = stepwell.designer.read(f"/api/runs/?parent={run['id']}")["results"]
    assert sorted(item["status"] for item in items) == ["queued"] * 9 + ["running"] * 3
    gate.set()
    assert stepwell.designer.until(run, "succeeded")["outputs"] == [[{"ok": True}] * 12]


def test_five_hundred_items_give_five_hundred_open_reviews_and_the_parent_wakes_once(single):
    run = single.designer.run(for_each(node("review"), "approve", concurrency=5), list(range(500)))

    def open_reviews():
        found = single.reviewer.read("/api/reviews/?status=open&limit=500")["results"]
        return [review for review in found if review["workflow"] == run["workflow"]]

    for review in eventually(lambda: len(found := open_reviews()) == 500 and found, timeout=60, interval=0.5):
        single.reviewer.decide(review)
    assert single.designer.until(run, "succeeded", timeout=60)["outputs"] == [list(range(500))]
    statuses = [event["data"]["status"] for event in single.designer.events(run, "status")]
    assert statuses == ["running", "waiting", "running", "succeeded"]


def test_failures_can_be_collected(single):
    graph = for_each(node("set", fields={"n": "{{ 6 // input }}"}, keep_input=False), on_failure="collect")
    graph["nodes"][-1]["config"] = {"value": ["{{ input }}", "{{ nodes.loop.failures | map(attribute='index') }}"]}
    run = single.designer.until(single.designer.run(graph, [1, 0, 3]), "succeeded")
    assert run["outputs"] == [[[{"n": 6}, None, {"n": 2}], [1]]]


def test_a_failed_item_stops_the_rest_and_retry_repeats_only_what_had_not_succeeded(stepwell, remote):
    remote.script("/1", reply(status=400), reply())
    run = stepwell.designer.run(for_each(node("http", url=remote.url + "/{{ input }}"), concurrency=1), [0, 1, 2])
    assert "loop: Item 2 failed. step: The server answered 400" in stepwell.designer.until(run, "failed")["error"]
    assert [call.path for call in remote.calls] == ["/0", "/1"]
    stepwell.designer.expect(409, "POST", f"/api/runs/{children(stepwell.designer, run)[0]['id']}/retry/")
    stepwell.designer.expect(200, "POST", f"/api/runs/{run['id']}/retry/")
    assert stepwell.designer.until(run, "succeeded")["outputs"] == [[{"ok": True}, None, {"ok": True}]]
    assert [call.path for call in remote.calls] == ["/0", "/1", "/1", "/2"]


def test_too_many_items_are_refused(single):
    assert "at most 10,000" in single.designer.run(for_each(setting()), [0] * 10_001)["error"]


def test_cancelling_a_parent_cancels_its_descendants_and_their_reviews(stepwell):
    inner = stepwell.designer.publish(approval())
    run = stepwell.designer.run(for_each(node("subworkflow", workflow=inner)), [1, 2])

    def statuses():
        return [
            child["status"] for item in children(stepwell.designer, run) for child in children(stepwell.designer, item)
        ]

    eventually(lambda: statuses() == ["waiting"] * 2)
    stepwell.designer.expect(200, "POST", f"/api/runs/{run['id']}/cancel/")
    assert statuses() == ["cancelled"] * 2
    assert not [r for r in stepwell.reviewer.read("/api/reviews/?status=open")["results"] if r["workflow"] == inner]


def test_a_sub_workflow_is_pinned_when_the_run_starts(single):
    inner = single.designer.publish(document("start > done", done=node("output", value="old")))
    graph = document(
        "start > check:approve > call > done", check=node("review"), call=node("subworkflow", workflow=inner)
    )
    run = single.designer.run(graph)
    newer = document("start > done", done=node("output", value="new"))
    single.designer.expect(200, "PUT", f"/api/workflows/{inner}/draft/", {"revision": 1, "document": newer})
    single.designer.expect(201, "POST", f"/api/workflows/{inner}/publish/")
    single.reviewer.decide(single.reviewer.reviews(run)[0])
    assert single.designer.until(run, "succeeded")["outputs"] == ["old"]


def test_a_workflow_that_calls_itself_meets_the_depth_limit(stepwell):
    workflow = stepwell.designer.publish(through(setting()))
    again = through(node("subworkflow", workflow=workflow))
    stepwell.designer.expect(200, "PUT", f"/api/workflows/{workflow}/draft/", {"revision": 1, "document": again})
    stepwell.designer.expect(201, "POST", f"/api/workflows/{workflow}/publish/")
    assert "at most 10 deep" in stepwell.designer.until(stepwell.designer.start(workflow), "failed")["error"]


def test_a_sub_workflow_can_time_out_or_refuse_its_input(single):
    slow = single.designer.publish(approval())
    run = single.designer.until(single.designer.run(through(node("subworkflow", workflow=slow, timeout=0.3))), "failed")
    assert "within its timeout" in run["error"]
    assert [child["status"] for child in children(single.designer, run)] == ["failed"]
    strict = single.designer.publish(document("start > done", start=node("start", fields=[{"name": "id"}])))
    assert "id: This is required" in single.designer.run(through(node("subworkflow", workflow=strict)), {})["error"]


def test_edges_respect_a_containers_border_and_called_workflows_must_be_published(single):
    graph = document(
        "start > loop:item > call; start > step > call",
        loop=node("for_each"),
        step=inside(node("variables", changes=[{"name": "n", "value": 1}])),
        call=node("subworkflow", workflow=single.designer.create(approval())),
        memo=node("note", text="{{ not an expression"),
    )
    messages = [
        problem["message"]
        for problem in single.designer.read(f"/api/workflows/{single.designer.create(graph)}/")["problems"]
    ]
    causes = [
        "not changed inside",
        "leads only to nodes inside",
        "cross the border",
        "cross the border",
        "not been published",
    ]
    assert all(cause in message for cause, message in zip(causes, messages, strict=True)), messages
