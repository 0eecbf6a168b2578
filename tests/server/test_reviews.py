"""Decisions: each is applied once, to the question that it answers."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.documents import approval, document, node, setting
from tests.support.processes import eventually
from tests.support.remote import reply


def together(*calls):
    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(lambda call: call(), calls))


def posting(client, review, outcome):
    return lambda: client.post(f"/api/reviews/{review['id']}/decisions/", json={"outcome": outcome})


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


def test_parallel_reviews_answered_together_fire_their_join_once(stepwell):
    paths = "start > a:approve > meet > done; start > b:approve > meet"
    workflow = stepwell.designer.publish(document(paths, a=node("review"), b=node("review"), meet=node("join")))
    for _ in range(10):
        run = stepwell.designer.start(workflow, 1)
        together(*(posting(stepwell.reviewer, review, "approve") for review in stepwell.reviewer.reviews(run)))
        assert stepwell.designer.until(run, "succeeded", timeout=2.5)["outputs"] == [{"a": 1, "b": 1}]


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
