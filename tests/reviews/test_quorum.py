"""Several people must agree."""

import pytest

from tests.support.reviewing import ask, path_of, posting, staff, together

VETO = ["approve", {"name": "reject", "veto": True}]


def votes_of(deployment, run):
    (output,) = deployment.designer.until(run, "succeeded")["outputs"]
    return output["decision"]["outcome"], [(vote["by"], vote["outcome"]) for vote in output["decision"]["votes"]]


def status_of(client, review):
    return client.read(path_of(review))["status"]


def test_one_person_counts_once_however_fast_they_click(stepwell):
    for _ in range(5):
        run, review = ask(stepwell, quorum=2)
        replies = together(*[posting(stepwell.reviewer, review, "approve")] * 3)
        assert sorted(reply.status_code for reply in replies) == [201, 409, 409]
        assert status_of(stepwell.reviewer, review) == "open"
        assert stepwell.reviewer.read(f"/api/reviews/?view=todo&run={run['id']}")["results"] == []


def test_of_three_simultaneous_votes_two_make_the_quorum(stepwell):
    people = staff(stepwell)
    for _ in range(5):
        run, review = ask(stepwell, quorum=2, groups=["Accounts"])
        replies = together(
            *(posting(each, review, "approve") for each in (people.clerk, people.bookkeeper, people.auditor))
        )
        accepted = {reply.json()["user"]["username"] for reply in replies if reply.status_code == 201}
        assert sorted(reply.status_code for reply in replies) == [201, 201, 409]
        assert {by for by, _ in votes_of(stepwell, run)[1]} == accepted


def test_a_split_vote_stays_open_until_someone_changes_their_mind(single):
    run, review = ask(single, quorum=2)
    single.reviewer.decide(review, "approve")
    single.colleague.decide(review, "reject")
    assert status_of(single.reviewer, review) == "open"
    single.reviewer.decide(review, "reject")
    assert votes_of(single, run) == ("reject", [("colleague", "reject"), ("reviewer", "reject")])


def test_a_veto_decides_alone(single):
    run, review = ask(single, quorum=3, outcomes=VETO)
    single.reviewer.decide(review, "approve")
    single.colleague.decide(review, "reject")
    assert votes_of(single, run) == ("reject", [("reviewer", "approve"), ("colleague", "reject")])


@pytest.mark.parametrize("edit", [{"data": {"total": 900}}, {"answers": {"account": "B"}}])
def test_an_edit_resets_earlier_votes(stepwell, edit):
    run, review = ask(stepwell, {"total": 9}, quorum=2, fields=[{"name": "account"}])
    stepwell.reviewer.decide(review, answers={"account": "A"}, revision=1)
    stepwell.colleague.decide(review, revision=2, **edit)
    shown = stepwell.reviewer.read(path_of(review))
    assert (shown["status"], shown["is_waiting"]) == ("open", True)
    assert [decision["counts"] for decision in shown["decisions"]] == [False, True]
    assert stepwell.reviewer.decide(review, revision=2, status=409)["revision"] == 3
    stepwell.reviewer.decide(review, revision=3)
    assert votes_of(stepwell, run)[1] == [("colleague", "approve"), ("reviewer", "approve")]
    expected = {"total": 9, "account": "A", **next(iter(edit.values()))}
    assert stepwell.designer.reload(run)["outputs"][0]["value"] == expected


def test_a_vote_racing_an_edit_never_approves_data_that_the_voter_did_not_see(stepwell):
    for _ in range(8):
        _, review = ask(stepwell, {"total": 9}, quorum=2)
        together(
            posting(stepwell.reviewer, review, "approve", revision=1),
            posting(stepwell.colleague, review, "approve", revision=1, data={"total": 900}),
        )
        shown = stepwell.reviewer.read(path_of(review))
        assert (shown["status"], shown["data"]) == ("open", {"total": 900})


def test_a_vote_ends_the_voter_s_claim_and_outlives_a_reassignment(single):
    people = staff(single)
    run, review = ask(single, quorum=2, groups=["Accounts"])
    people.clerk.expect(204, "POST", path_of(review, "claim"), {})
    people.clerk.decide(review)
    assert people.clerk.read(path_of(review))["claimed_by"] is None
    people.clerk.expect(204, "PUT", path_of(review, "assignment"), {"people": ["controller"]})
    people.controller.decide(review)
    assert votes_of(single, run)[1] == [("clerk", "approve"), ("controller", "approve")]
