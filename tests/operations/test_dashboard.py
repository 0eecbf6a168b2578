"""The dashboard's figures, against the lists that they open."""

import random
import time
from datetime import datetime
from math import ceil

import pytest

from designer.dashboard import tallies
from tests.nodes.helpers import connect_model
from tests.runtime.scripted_model import ScriptedModel, says
from tests.support.documents import approval, document, node, setting, switch, through
from tests.support.processes import eventually
from tests.support.remote import reply
from tests.support.reviewing import staff

UNFOLDED = "from designer.dashboard.models import Fact; result = Fact.objects.count()"
FOLD_REVIEWS_NOW = """
from django.utils import timezone
from designer.dashboard import rollups
rollups._SETTLING *= 0
began = timezone.now()
while rollups._closed_after(rollups._reviews_folded_until()).filter(closed_at__lt=began):
    rollups.fold()
"""


def figures(deployment, workflow, range="24h"):
    return deployment.viewer.read(f"/api/dashboard/?workflow={workflow}&range={range}")


def present(counts):
    return {status: count for status, count in counts.items() if count}


def in_bulk(client, selection):
    """One call does only what fits in a moment. Gives how many runs were touched in all."""
    reply = client.expect(200, "POST", "/api/dashboard/bulk/", selection)
    return reply["done"] + (reply["remaining"] and in_bulk(client, {**selection, "as_of": reply["as_of"]}))


def mixed():
    """Succeeds, fails or waits, as its input says."""
    return document(
        "start > which:default > done; which:bad > broken; which:ask > check:approve > done",
        which=switch(bad="input == 'bad'", ask="input == 'ask'"),
        broken={**node("fail", message="No."), "name": "Give up"},
        check=node("review"),
    )


def test_every_range_counts_what_the_list_of_runs_holds_before_and_after_folding(stepwell):
    designer, workflow = stepwell.designer, stepwell.designer.publish(mixed())
    runs = [designer.start(workflow, input) for input in ("ok", "ok", "ok", "bad", "ask", "ask")]
    designer.start(workflow, "bad", test=True)
    designer.expect(200, "POST", f"/api/runs/{runs[-1]['id']}/cancel/")
    assert designer.expect(200, "POST", f"/api/runs/{runs[3]['id']}/retry/?wait=30")["status"] == "failed"
    expected = {"succeeded": 3, "failed": 1, "waiting": 1, "cancelled": 1}

    def check():
        for range_name in tallies.RANGES:
            shown = figures(stepwell, workflow, range_name)
            assert present(shown["runs"]) == present(shown["workflows"][0]["runs"]) == expected
            assert present(tallies.summed(stretch["runs"] for stretch in shown["series"])) == expected
        return shown

    check()
    eventually(lambda: stepwell.python(UNFOLDED) == 0, 60)
    shown = check()
    assert (shown["success_rate"], present(shown["unfinished"])) == (0.75, {"waiting": 1})
    (failing,) = shown["failing_nodes"]
    assert (failing["node"], failing["name"], failing["failures"], failing["visits"]) == ("broken", "Give up", 2, 2)
    for status, count in expected.items():
        filters = {"workflow": workflow, "status": status, "since": shown["since"], "test": False}
        assert len(stepwell.viewer.get("/api/runs/", params=filters).json()["results"]) == count


def test_a_runs_duration_includes_its_waits_and_a_nodes_does_not(single, remote):
    remote.routes["/"] = lambda _: time.sleep(0.5) or reply()
    steps = {"pause": node("delay", seconds=1), "call": node("http", url=remote.url)}
    workflow = single.designer.publish(document("start > pause > call > done", **steps))
    run = single.designer.until(single.designer.start(workflow), "succeeded")
    shown = figures(single, workflow)
    assert shown["p50_seconds"] == shown["p95_seconds"] >= 1.5 * 0.95
    worked = {row["node"]: row["mean_seconds"] for row in shown["slowest_nodes"]}
    assert list(worked.values()) == sorted(worked.values(), reverse=True)
    whole = datetime.fromisoformat(run["finished_at"]) - datetime.fromisoformat(run["created_at"])
    assert 0.5 <= worked["call"] + worked["pause"] <= whole.total_seconds() - 0.5  # a second of it was the wait


def test_a_nodes_time_includes_its_work_before_a_wait(stepwell, remote):
    remote.routes["/"] = lambda _: reply() if remote.calls[1:] else time.sleep(0.5) or reply(status=503)
    run = stepwell.designer.run(through(node("http", url=remote.url, retry_delay=2.1)))
    stepwell.designer.until(run, "succeeded")
    (step,) = (row for row in figures(stepwell, run["workflow"])["slowest_nodes"] if row["node"] == "step")
    assert step["visits"] == 1
    assert step["mean_seconds"] >= 0.5


def test_tokens_add_up_by_workflow_and_model(single):
    with ScriptedModel() as model:
        model.script(says("One"), says("Two"))
        workflow = single.designer.publish(through(node("agent", connection=connect_model(single, model), prompt="Hi")))
        for _ in range(2):
            single.designer.start(workflow)
    (row,) = figures(single, workflow)["tokens"]
    assert (row["workflow"], row["model"], row["input_tokens"], row["output_tokens"]) == (workflow, "small", 20, 10)


def test_called_runs_count_for_their_workflow_and_items_only_as_node_visits(single):
    called = single.designer.publish(through(setting()))
    graph = document(
        "start > loop > done; loop:item > call",
        loop=node("for_each"),
        call={**node("subworkflow", workflow=called), "parent": "loop"},
    )
    run = single.designer.until(single.designer.run(graph, [{}, {}, {}]), "succeeded")
    own = figures(single, run["workflow"])
    assert (present(own["runs"]), present(figures(single, called)["runs"])) == ({"succeeded": 1}, {"succeeded": 3})
    visits = {row["node"]: row["visits"] for row in own["slowest_nodes"]}
    assert (visits["loop"], visits["call"]) == (1, 3)
    overall = single.viewer.read("/api/dashboard/?range=90d")
    assert 0 < overall["runs"]["succeeded"] <= sum(row["runs"]["succeeded"] for row in overall["workflows"]) - 3


def test_failures_are_in_as_many_workflows_as_their_list_shows(own_single):
    called = own_single.designer.publish(document("start > stop", stop=node("fail")))
    own_single.designer.until(own_single.designer.run(through(node("subworkflow", workflow=called))), "failed")
    for shown in (own_single.viewer.read("/api/dashboard/"), figures(own_single, called)):
        assert (shown["runs"]["failed"], shown["workflows_with_failures"]) == (1, 1)


def test_reviews_are_counted_by_workflow_and_group_and_once_when_folded(stepwell):
    people = staff(stepwell)
    graph = document(
        "start > which:default > plain; which:late > chased; which:lost > brief:timeout > done",
        which=switch(late="input == 'late'", lost="input == 'lost'"),
        plain=node("review", groups=["Accounts"]),
        chased=node("review", groups=["Accounts"], escalate_after=0.1, escalate_to=["Managers"]),
        brief=node("review", deadline=0.1),
    )
    workflow = stepwell.designer.publish(graph)
    runs = [stepwell.designer.start(workflow, input) for input in ("a", "b", "late", "lost")]
    people.clerk.decide(people.clerk.reviews(runs[0])[0])

    def counts(row):
        return [row[name] for name in ("open", "overdue", "decided", "timed_out")]

    def check():
        reviews = figures(stepwell, workflow)["reviews"]
        assert counts(reviews) == counts(reviews["by_workflow"][0]) == [2, 1, 1, 1]
        by_group = {row["name"]: counts(row) for row in reviews["by_group"]}
        assert by_group == {"Accounts": [2, 1, 1, 0], "Managers": [1, 1, 0, 0], "Any reviewer": [0, 0, 0, 1]}
        assert reviews["p50_seconds"] > 0
        since = figures(stepwell, workflow)["since"]
        links = [
            "view=all",
            "view=all&overdue=true",
            *(f"status={s}&closed_since={since}" for s in ("decided", "timed_out")),
        ]
        for row in reviews["by_group"]:
            lists = (f"/api/reviews/?workflow={workflow}&group={row['id']}&{link}" for link in links)
            assert [len(stepwell.admin.read(path)["results"]) for path in lists] == counts(row)

    eventually(lambda: counts(figures(stepwell, workflow)["reviews"]) == [2, 1, 1, 1])
    check()
    stepwell.python(FOLD_REVIEWS_NOW)
    check()


def test_many_workers_fold_each_run_once(own_cluster):
    own_cluster.start_worker()
    workflow = own_cluster.designer.publish(through(setting()))
    folder = own_cluster.spawn(
        *("manage.py", "shell", "--no-imports", "-c"),
        "from designer.dashboard.rollups import fold; from threading import Thread; from time import sleep\n"
        "def keep_folding():\n    while True: fold(); sleep(0.01)\n"
        "[Thread(target=keep_folding).start() for _ in range(3)]; print('folding'); sleep(600)",
    )
    folder.wait_until(lambda: "folding" in folder.output())
    for count in range(1, 61):
        own_cluster.designer.start(workflow, {})
        assert present(figures(own_cluster, workflow)["runs"]) == {"succeeded": count}
    eventually(lambda: own_cluster.python(UNFOLDED) == 0, 60)
    assert "Traceback" not in own_cluster.logs()


def test_bulk_retry_takes_each_failure_once_and_bulk_cancel_spares_later_runs(stepwell, remote):
    designer, path = stepwell.designer, "/api/dashboard/bulk/"
    remote.script("/", reply(status=400))
    flaky, other = (designer.publish(through(node("http", url=remote.url))) for _ in range(2))
    *failed, untouched = [designer.start(workflow) for workflow in (flaky, flaky, flaky, other)]
    preview = designer.read(f"{path}?action=retry&workflow={flaky}&failed_node=step")
    assert (preview["remaining"], len(remote.calls)) == (3, 4)
    retry = {"action": "retry", "workflow": flaky, "as_of": preview["as_of"]}
    assert in_bulk(designer, retry) == 3
    assert [designer.settle(run)["status"] for run in failed] == ["failed"] * 3
    assert (designer.expect(200, "POST", path, retry)["done"], len(remote.calls)) == (0, 7)
    remote.script("/", reply())
    in_bulk(designer, {"action": "retry", "workflow": flaky})
    assert [designer.settle(run)["status"] for run in (*failed, untouched)] == ["succeeded"] * 3 + ["failed"]
    assert present(figures(stepwell, flaky)["runs"]) == {"succeeded": 3}

    asking = designer.publish(approval())
    early = designer.start(asking)
    as_of = designer.read(f"{path}?action=cancel&workflow={asking}")["as_of"]
    late = designer.start(asking)
    designer.expect(200, "POST", path, {"action": "cancel", "workflow": asking, "as_of": as_of})
    assert [designer.reload(run)["status"] for run in (early, late)] == ["cancelled", "waiting"]
    assert "workflw" in designer.expect(400, "POST", path, {"action": "cancel", "workflw": asking})["fields"]


def test_bulk_retry_keeps_to_a_limit_that_was_set_after_the_runs_failed(stepwell, remote):
    remote.script("/", reply(status=400))
    workflow = stepwell.designer.publish(through(node("http", url=remote.url)))
    runs, gate = [stepwell.designer.start(workflow) for _ in range(3)], remote.hold("/")
    stepwell.designer.expect(200, "PATCH", f"/api/dashboard/workflows/{workflow}/", {"concurrency": 1})
    in_bulk(stepwell.designer, {"action": "retry", "workflow": workflow})
    eventually(lambda: len(remote.calls) > 3)
    assert present(figures(stepwell, workflow)["runs"]) == {"running": 1, "queued": 2}
    gate.set()
    assert {stepwell.designer.settle(run)["status"] for run in runs} == {"succeeded"}


def test_a_concurrency_limit_queues_runs_until_it_is_lifted(stepwell, remote):
    designer, gate = stepwell.designer, remote.hold("/")
    workflow = designer.publish(through(node("http", url=remote.url)))
    controls = f"/api/dashboard/workflows/{workflow}/"
    designer.expect(200, "PATCH", controls, {"concurrency": 2})
    assert designer.expect(200, "PATCH", controls, {"paused": True}) == {"paused": True, "concurrency": 2}
    runs = [designer.start(workflow, wait=0) for _ in range(5)]
    eventually(lambda: len(remote.calls) == 2)
    (row,) = figures(stepwell, workflow)["workflows"]
    assert (row["paused"], row["concurrency"], present(row["runs"])) == (True, 2, {"running": 2, "queued": 3})
    assert stepwell.viewer.read("/api/dashboard/health/")["held_back"] >= 3
    designer.expect(200, "PATCH", controls, {"concurrency": None})
    eventually(lambda: len(remote.calls) == 5)
    gate.set()
    assert {designer.settle(run)["status"] for run in runs} == {"succeeded"}


@pytest.mark.parametrize("share", [0.5, 0.95])
def test_a_percentile_is_within_five_percent(share):
    chance = random.Random(1)
    for count in (1, 2, 3, 20, 1000):
        seconds = sorted(chance.lognormvariate(4, 2) for _ in range(count))
        bins = tallies.summed({tallies.bin_of(each): 1} for each in seconds)
        assert tallies.percentile(bins, share) == pytest.approx(seconds[ceil(share * count) - 1], rel=0.05)
    assert tallies.percentile({}, share) is None
