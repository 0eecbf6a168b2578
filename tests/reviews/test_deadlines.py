"""Deadlines, reminders and escalation."""

import time
from datetime import UTC, datetime

import pytest

from tests.reviews.clock import HOUR, let_an_hour_pass
from tests.support.documents import approval, document, node
from tests.support.processes import eventually
from tests.support.remote import reply
from tests.support.reviewing import actions, ask, path_of, posting, reporting, rows_of, staff, together


def due_time(review):
    return datetime.fromisoformat(review["due_at"])


def wait_for_the_clock(moment, early=0.0):
    time.sleep(max(0, (moment - datetime.now(UTC)).total_seconds() - early))


def test_silence_leaves_by_the_timeout_port_without_the_unapproved_edit(stepwell):
    run, review = ask(stepwell, {"total": 9}, deadline=HOUR, quorum=2)
    stepwell.reviewer.decide(review, data={"total": 900})
    let_an_hour_pass(stepwell, review)
    (output,) = stepwell.designer.until(run, "succeeded")["outputs"]
    assert (output["value"], output["decision"]["outcome"], output["decision"]["by"]) == ({"total": 9}, "timeout", None)
    assert stepwell.colleague.decide(review, status=409)["status"] == "timed_out"


@pytest.mark.parametrize("status", ["timed_out", "cancelled"])
def test_an_edit_that_never_left_the_node_is_exported_only_with_the_history(single, status):
    run, review = ask(single, {"total": 9}, deadline=HOUR, quorum=2, fields=[{"name": "account"}])
    single.reviewer.decide(review, data={"total": 900}, answers={"account": "4100"})
    if status == "timed_out":
        let_an_hour_pass(single, review)
        single.designer.until(run, "succeeded")
    else:
        single.designer.expect(200, "POST", f"/api/runs/{run['id']}/cancel/")
    path = f"/api/reviews/export/?run={run['id']}"
    (row,) = rows_of(single.designer.get(path).content)
    assert (row["status"], row["data.total"], row["answer.account"], row["edits"]) == (status, "9", "", "")
    assert any("900" in step["edits"] for step in rows_of(single.designer.get(f"{path}&rows=history").content))


def test_an_unconnected_timeout_fails_the_run_and_retry_asks_again(single):
    run = single.designer.until(single.designer.run(approval(deadline=0.1), 1), "failed")
    assert ("timeout port leads nowhere" in run["error"], run["outputs"]) == (True, [])
    single.designer.expect(200, "POST", f"/api/runs/{run['id']}/retry/")
    eventually(lambda: len(single.reviewer.reviews(run, "timed_out")) == 2)


def test_a_decision_at_the_moment_of_the_deadline_has_one_winner(stepwell):
    workflow = stepwell.designer.publish(reporting(deadline=2))

    def race(early):
        run = stepwell.designer.start(workflow)
        (review,) = stepwell.reviewer.read(f"/api/reviews/?run={run['id']}")["results"]
        wait_for_the_clock(due_time(review), early)
        status = posting(stepwell.reviewer, review, "approve")().status_code
        (output,) = stepwell.designer.until(run, "succeeded")["outputs"]
        return status, output["decision"]["outcome"], stepwell.reviewer.read(path_of(review))["status"]

    results = together(*(lambda early=early: race(early) for early in (1, 0.2, 0.1, 0.05, 0.03, 0.02, 0.01, 0.005, 0)))
    assert set(results) <= {(201, "approve", "decided"), (409, "timeout", "timed_out")}
    assert results[-1][0] == 409


def test_reminders_repeat_and_escalation_adds_a_group_and_ends_a_claim(stepwell):
    people = staff(stepwell)
    settings = {"groups": ["Accounts"], "remind_every": 0.5, "escalate_after": HOUR, "escalate_to": ["Managers"]}
    run, review = ask(stepwell, **settings)
    people.clerk.expect(204, "POST", path_of(review, "claim"), {})
    assert people.controller.reviews(run) == []
    let_an_hour_pass(stepwell, review)
    eventually(lambda: people.controller.reviews(run))
    eventually(lambda: actions(people.clerk, review).count((None, "reminded")) >= 2)
    assert actions(people.clerk, review).count((None, "escalated")) == 1
    people.controller.decide(review)
    assert stepwell.designer.settle(run)["outputs"][0]["decision"]["by"] == "controller"


def test_the_time_that_a_run_spent_failed_is_added_to_the_deadline(single, remote):
    gate = remote.hold("/pay", reply(status=400))
    nodes = {"check": node("review", deadline=600), "pay": node("http", url=f"{remote.url}/pay")}
    run = single.designer.run(document("start > check:approve > done; start > pay", **nodes), 1, wait=0)
    (before,) = eventually(lambda: single.reviewer.reviews(run))
    gate.set()
    single.designer.until(run, "failed")
    remote.script("/pay", reply())
    single.designer.expect(200, "POST", f"/api/runs/{run['id']}/retry/?wait=20")
    assert due_time(*single.reviewer.reviews(run)) > due_time(before)
    assert actions(single.reviewer, before) == [(None, "closed"), (None, "reopened")]


def test_state_votes_and_deadlines_outlive_the_workers(own_cluster):
    designer, reviewer = own_cluster.designer, own_cluster.reviewer
    nodes = {
        "keep": node("variables", changes=[{"name": "items", "value": "{{ input }}"}]),
        "check": node("review", quorum=2),
        "done": node("output", value="{% for item in vars.items %}{{ item.n }};{% endfor %}"),
    }
    patient = designer.run(document("start > keep > check:approve > done", **nodes), [{"n": 2**53 + 1}, {"n": 0.5}])
    (shared,) = reviewer.reviews(patient)
    reviewer.decide(shared)
    hurried, review = ask(own_cluster, deadline=2)
    own_cluster.worker.kill()

    wait_for_the_clock(due_time(review))
    assert reviewer.decide(review, status=409)["status"] == "timed_out"
    own_cluster.colleague.decide(shared)
    own_cluster.start_worker()
    assert designer.until(patient, "succeeded")["outputs"] == [f"{2**53 + 1};0.5;"]
    assert designer.until(hurried, "succeeded")["outputs"][0]["decision"]["outcome"] == "timeout"


@pytest.mark.parametrize("status", ["timed_out", "cancelled", "decided"])
def test_a_closed_review_shows_an_edit_only_if_it_left_the_node(single, status):
    run, review = ask(single, {"total": 9}, deadline=HOUR, quorum=2, fields=[{"name": "account"}])
    edited = ({"total": 900}, {"account": "4100"})
    single.reviewer.decide(review, data=edited[0], answers=edited[1])

    def shown():
        (row,) = single.reviewer.read(f"/api/reviews/table/?run={run['id']}")["results"]
        return [(each["data"], each["answers"]) for each in (row, single.reviewer.read(path_of(review)))]

    assert shown() == [edited] * 2
    if status == "timed_out":
        let_an_hour_pass(single, review)
    elif status == "cancelled":
        single.designer.expect(200, "POST", f"/api/runs/{run['id']}/cancel/")
    else:
        single.colleague.decide(review)
    eventually(lambda: single.reviewer.reviews(run, status))
    assert shown() == [edited if status == "decided" else ({"total": 9}, {})] * 2
    assert single.reviewer.read(path_of(review, "revisions/2"))["data"] == edited[0]


def test_a_round_after_a_timeout_is_not_compared_with_the_edit_that_lapsed(single):
    graph = document(
        "start > check:approve > done; check:timeout > check", check=node("review", deadline=HOUR, quorum=2)
    )
    run = single.designer.run(graph, {"total": 9})
    (first,) = single.reviewer.reviews(run)
    single.reviewer.decide(first, data={"total": 900})
    let_an_hour_pass(single, first)
    (second,) = eventually(lambda: [each for each in single.reviewer.reviews(run) if each["id"] != first["id"]])
    assert single.reviewer.read(path_of(second))["rounds"]["differences"] == []
