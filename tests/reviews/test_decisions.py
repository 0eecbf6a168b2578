"""Decisions: each is applied once, to the question that it answers."""

import json

import pytest

from tests.support.documents import approval, document, node, setting
from tests.support.processes import eventually
from tests.support.remote import reply
from tests.support.reviewing import ask, path_of, posting, together


def test_of_two_simultaneous_decisions_one_wins_and_the_other_is_told_who(stepwell):
    paths = "start > check:approve > done; check:reject > done"
    done = node("output", value="{{ nodes.check.decision.by }} {{ nodes.check.decision.outcome }}")
    workflow = stepwell.designer.publish(document(paths, check=node("review"), done=done))
    for _ in range(10):
        run = stepwell.designer.start(workflow)
        (review,) = stepwell.reviewer.reviews(run)
        replies = together(posting(stepwell.reviewer, review, "approve"), posting(stepwell.colleague, review, "reject"))
        won, lost = sorted(replies, key=lambda response: response.status_code)
        winner, outcome = won.json()["user"]["username"], won.json()["outcome"]
        assert (won.status_code, lost.status_code) == (201, 409)
        assert (lost.json()["decided_by"], lost.json()["outcome"]) == (winner, outcome)
        assert stepwell.designer.settle(run)["outputs"] == [f"{winner} {outcome}"]


def test_a_decision_can_wait_for_its_run_but_only_for_those_who_may_read_runs(stepwell):
    graph = document("start > check:approve > add > done", check=node("review"), add=setting(n="{{ input.n + 1 }}"))
    run = stepwell.designer.run(graph, {"n": 0})
    (review,) = stepwell.reviewer.reviews(run)
    path, body = f"/api/reviews/{review['id']}/decisions/", {"outcome": "approve", "data": {"n": 4}}
    assert "may not read runs" in stepwell.reviewer.expect(403, "POST", f"{path}?wait=50", body)["detail"]
    assert "wait" in stepwell.designer.expect(400, "POST", f"{path}?wait=soon", body)["fields"]
    decided = stepwell.designer.expect(201, "POST", f"{path}?wait=50", body)
    assert (decided["outcome"], decided["run"]["id"], decided["run"]["outputs"]) == ("approve", run["id"], [{"n": 5}])


def test_parallel_reviews_answered_together_fire_their_join_once(stepwell):
    paths = "start > a:approve > meet > done; start > b:approve > meet"
    workflow = stepwell.designer.publish(document(paths, a=node("review"), b=node("review"), meet=node("join")))
    for _ in range(10):
        run = stepwell.designer.start(workflow, 1)
        together(*(posting(stepwell.reviewer, review, "approve") for review in stepwell.reviewer.reviews(run)))
        assert stepwell.designer.until(run, "succeeded")["outputs"] == [{"a": 1, "b": 1}]


def test_a_decision_racing_a_cancel_is_either_applied_or_refused(stepwell):
    workflow = stepwell.designer.publish(approval())
    for _ in range(10):
        run = stepwell.designer.start(workflow, 1)
        (review,) = stepwell.reviewer.reviews(run)
        cancel = f"/api/runs/{run['id']}/cancel/"
        decided, cancelled = together(
            posting(stepwell.reviewer, review, "approve"), lambda cancel=cancel: stepwell.designer.post(cancel)
        )
        status = stepwell.reviewer.read(f"/api/reviews/{review['id']}/")["status"]
        assert (decided.status_code, status) in [(201, "decided"), (409, "cancelled")]
        assert (cancelled.status_code, stepwell.designer.settle(run)["status"]) in [
            (200, "cancelled"),
            (409, "succeeded"),
        ]


def test_an_answer_that_arrives_while_the_run_is_busy_is_taken_at_the_next_barrier(stepwell, remote):
    first, second = remote.hold("/first"), remote.hold("/second")
    paths = "start > check:approve > done; start > first > second"
    calls = {name: node("http", url=f"{remote.url}/{name}") for name in ("first", "second")}
    run = stepwell.designer.run(document(paths, check=node("review"), **calls), 1, wait=0)
    (review,) = eventually(lambda: stepwell.reviewer.reviews(run))
    stepwell.reviewer.decide(review)
    first.set()
    eventually(lambda: "check" in stepwell.designer.nodes(run))
    assert stepwell.designer.reload(run)["status"] == "running"
    second.set()
    assert stepwell.designer.settle(run)["outputs"] == [1]


def test_each_visit_in_a_loop_is_its_own_review(single):
    paths = "start > lap > check:approve > done; check:reject > lap"
    nodes = {"lap": setting(n="{{ input.n + 1 }}"), "check": node("review", title="Lap {{ input.n }}")}
    run = single.designer.run(document(paths, **nodes), {"n": 0})
    (first,) = single.reviewer.reviews(run)
    single.reviewer.decide(first, "reject")
    single.designer.settle(run)
    single.colleague.decide(first, "approve", status=409)
    (second,) = single.reviewer.reviews(run)
    assert (first["title"], second["title"]) == ("Lap 1", "Lap 2")
    single.reviewer.decide(second)
    assert single.designer.settle(run)["outputs"] == [{"n": 2}]


def test_what_was_not_edited_leaves_exactly_as_it_came(stepwell):
    data = {"z": 2**53 + 1, "money": 0.1 + 0.2, "whole": 1.0, "odd": "a\0{{ 7 * 7 }}", "note": "", "a": None}
    run = stepwell.designer.run(approval(title="{{ input.odd }}"), data)
    (review,) = stepwell.reviewer.reviews(run)
    assert review["title"] == "a\ufffd{{ 7 * 7 }}"
    decision = stepwell.reviewer.decide(review, data={"note": "fine", "whole": 1})
    assert decision["changes"] == [{"field": "note", "before": "", "after": "fine"}]
    assert repr(stepwell.designer.settle(run)["outputs"]) == repr([{**data, "note": "fine"}])


@pytest.mark.parametrize(
    ("answer", "status", "cause"),
    [
        ({"outcome": "maybe"}, 400, "not one of: approve, reject"),
        ({}, 400, "outcome: This field is required"),
        ({"outcome": "approve", "data": {"total": "12"}}, 400, "data.total: This must be a number, not text"),
        ({"outcome": "approve", "data": {"total": True}}, 400, "not true or false"),
        ({"outcome": "approve", "data": {"totl": 1}}, 400, "no such field"),
        ({"outcome": "approve", "data": {"payee": "other"}}, 400, "data.payee: This cannot be edited"),
        ({"outcome": "approve", "data": [1]}, 400, "data: "),
        ({"outcome": "approve", "edits": {"total": 2}}, 400, "edits: Unknown field"),
        ({"outcome": "approve", "comment": "\0"}, 400, "Null characters"),
        ({"outcome": "approve", "revision": 7}, 409, "revision 1, not 7"),
    ],
)
def test_a_wrong_answer_is_refused_and_changes_nothing(single, answer, status, cause):
    run = single.designer.run(approval(editable=["total"]), {"total": 1, "payee": "one"})
    (review,) = single.reviewer.reviews(run)
    assert cause in single.reviewer.expect(status, "POST", f"/api/reviews/{review['id']}/decisions/", answer)["detail"]
    assert (single.reviewer.reviews(run), single.designer.reload(run)) == ([review], run)


def test_a_failure_closes_reviews_and_retry_reopens_them_and_applies_earlier_decisions(stepwell, remote):
    gate = remote.hold("/pay", reply(status=400))
    paths = "start > early:approve > done; start > late:approve > done; start > pay"
    nodes = {"early": node("review", title="early"), "late": node("review", title="late")}
    run = stepwell.designer.run(document(paths, **nodes, pay=node("http", url=f"{remote.url}/pay")), 1, wait=0)
    eventually(lambda: len(stepwell.reviewer.reviews(run)) == 2)
    reviews = {review["title"]: review for review in stepwell.reviewer.reviews(run)}
    stepwell.reviewer.decide(reviews["early"], data=2)
    gate.set()
    stepwell.designer.until(run, "failed")
    assert "its run failed" in stepwell.reviewer.decide(reviews["late"], status=409)["detail"]

    remote.script("/pay", reply())
    retried = stepwell.designer.expect(200, "POST", f"/api/runs/{run['id']}/retry/?wait=20")
    assert (retried["status"], retried["outputs"], retried["error"]) == ("waiting", [2], None)
    stepwell.reviewer.decide(reviews["late"])
    assert stepwell.designer.settle(run)["outputs"] == [2, 1]


def test_only_the_tester_sees_the_review_of_a_test_run(single):
    run = single.designer.start(single.designer.create(approval()), 1, test=True)
    (review,) = single.designer.reviews(run)
    for other in (single.reviewer, single.admin):
        assert other.reviews(run) == []
        other.expect(404, "GET", f"/api/reviews/{review['id']}/")
        other.decide(review, status=404)
    single.designer.decide(review)
    assert single.designer.settle(run)["outputs"] == [1]


def test_an_edit_deep_in_the_data_keeps_its_type_and_leaves_its_neighbours_alone(single):
    data = {"lines": [{"id": 2**53 + 1, "rate": 1.0, "huge": 1.2345678901234567e20, "qty": 1}]}
    run, review = ask(single, data)
    as_a_browser_writes_it = {"id": 2**53 + 1, "rate": 1, "huge": 123456789012345670000}
    refusal = single.reviewer.decide(review, data={"lines": [{**as_a_browser_writes_it, "qty": "2"}]}, status=400)
    assert refusal["fields"] == {"data.lines.0.qty": "This must be a number, not text."}
    single.reviewer.decide(review, data={"lines": [{**as_a_browser_writes_it, "qty": 2}]})
    assert repr(single.designer.settle(run)["outputs"][0]["value"]) == repr({"lines": [{**data["lines"][0], "qty": 2}]})


def test_a_run_cannot_finish_while_the_review_at_the_end_of_a_branch_is_open(stepwell):
    run = stepwell.designer.run(document("start > a; start > b", a=node("review"), b=node("review")), 1)
    first, second = stepwell.reviewer.reviews(run)
    stepwell.reviewer.decide(first)
    assert stepwell.designer.settle(run)["status"] == "waiting"
    stepwell.reviewer.decide(second)
    stepwell.designer.until(run, "succeeded")


def test_a_late_answer_does_not_approve_the_next_step_and_no_answer_starts_a_run(stepwell):
    nodes = {"first": node("review", title="First"), "second": node("review", title="Second")}
    run = stepwell.designer.run(document("start > first:approve > second:approve > done", **nodes), 1)
    (first,) = stepwell.reviewer.reviews(run)
    stepwell.reviewer.decide(first)
    stepwell.designer.settle(run)
    assert stepwell.colleague.decide(first, status=409)["decided_by"] == "reviewer"
    assert [review["title"] for review in stepwell.reviewer.reviews(run)] == ["Second"]
    runs = stepwell.designer.read(f"/api/runs/?workflow={run['workflow']}")["results"]
    assert [(each["id"], each["status"]) for each in runs] == [(run["id"], "waiting")]


def test_a_cancel_closes_the_review_and_tells_open_inboxes(stepwell):
    run, review = ask(stepwell)
    with stepwell.reviewer.socket("/ws/changes/") as socket:
        socket.recv(10)
        stepwell.designer.expect(200, "POST", f"/api/runs/{run['id']}/cancel/")
        assert stepwell.reviewer.read(path_of(review))["status"] == "cancelled"
        assert json.loads(socket.recv(10)) == {"changed": ["reviews"]}


def test_each_step_of_each_call_of_a_sub_workflow_is_its_own_review(single):
    nodes = {name: node("review", title=f"{name} {{{{ input }}}}") for name in ("a", "b")}
    inner = single.designer.publish(document("start > a:approve > b:approve > done", **nodes))
    calls = {name: node("subworkflow", workflow=inner, input=name) for name in ("x", "y")}
    run = single.designer.run(document("start > x > done; start > y > done", **calls))

    def waiting():
        found = single.reviewer.read(f"/api/reviews/?status=open&workflow={inner}")["results"]
        return {review["title"]: review for review in found}

    for expected, next in [({"a x", "a y"}, "a x"), ({"b x", "a y"}, "b x"), ({"a y"}, "a y"), ({"b y"}, "b y")]:
        eventually(lambda expected=expected: waiting().keys() == expected)
        single.reviewer.decide(waiting()[next])
    assert sorted(single.designer.until(run, "succeeded")["outputs"]) == ["x", "y"]


def test_a_decision_is_in_the_audit_log(single):
    run = single.designer.run(approval(title="Audited"))
    (review,) = single.reviewer.reviews(run)
    single.reviewer.decide(review)
    (entry,) = single.admin.read("/api/audit/?search=Audited")["results"]
    assert (entry["action"], entry["user"]["username"]) == ("review.decided", "reviewer")
