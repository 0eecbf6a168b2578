"""Who sees a review, who decides it, and how it changes hands."""

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.support.documents import document, node
from tests.support.reviewing import actions, add_groups, ask, change_user, path_of, posting, reporting, staff, together


def tabs_of(client, run):
    views = ("todo", "mine", "groups", "done")
    return {view for view in views if client.read(f"/api/reviews/?view={view}&run={run['id']}")["results"]}


def test_only_assignees_decide_admins_included(stepwell):
    people = staff(stepwell)
    run, review = ask(stepwell, {"to": "Controller"}, groups=["accounts"], people="{{ input.to }}")
    assert (tabs_of(people.clerk, run), tabs_of(people.controller, run)) == ({"todo", "groups"}, {"todo", "mine"})
    assert tabs_of(stepwell.admin, run) == set()
    assert "assigned to" in stepwell.admin.decide(review, status=403)["detail"]
    stepwell.admin.expect(403, "POST", path_of(review, "claim"), {})
    people.clerk.decide(review)
    assert tabs_of(people.controller, run) == {"done"}


def test_a_reviewer_reaches_neither_another_s_review_nor_any_run(single):
    people, outsider = staff(single), single.reviewer
    run, review = ask(single, {"note": "confidential"}, groups=["Accounts"])
    for method, action, body in [
        ("GET", "", None),
        ("GET", "revisions/1", None),
        ("POST", "decisions", {"outcome": "approve"}),
        ("POST", "claim", {}),
        ("DELETE", "claim", None),
        ("PUT", "assignment", {"people": ["reviewer"]}),
        ("POST", "comments", {"text": "Hello"}),
        ("POST", "seen", {"revision": 1}),
    ]:
        outsider.expect(404, method, path_of(review, action), body)
    for route in ("", "table/", "export/", "workflows/"):
        path, mark = f"/api/reviews/{route}?run={run['id']}", review["id"] if route == "export/" else run["workflow"]
        assert (mark in people.clerk.get(path).text, mark in outsider.get(path).text) == (True, False)
    bulk = {"outcome": "approve", "reviews": [{"id": review["id"], "revision": 1}]}
    assert outsider.expect(200, "POST", "/api/reviews/decisions/", bulk)["results"][0]["status"] == 404
    for path in (f"/api/runs/{run['id']}/", f"/api/runs/{run['id']}/events/", f"/api/workflows/{run['workflow']}/"):
        people.clerk.expect(403, "GET", path)
    with pytest.raises(InvalidStatus):
        people.clerk.socket(f"/ws/runs/{run['id']}/")


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"people": "{{ input.typo }}"}, "no active reviewer or group is named 'clerc'"),
        ({"people": "{{ 'clerk@example.com' }}"}, "assigned to nobody"),  # people choose their own addresses
        ({"people": "{{ input.blank }}"}, "came out empty"),
        ({"groups": ["{{ input.none }}"]}, "came out empty"),
        ({"groups": ["Empty"]}, "assigned to Empty, where nobody can review"),
        ({"groups": ["Managers"], "quorum": 2}, "2 people must agree, but only 1"),
        ({"people": ["designer"], "bar_starter": True}, "besides the person who started the run"),
        ({"escalate_after": 9, "escalate_to": "{{ input.typo }}"}, "escalate to nobody"),
    ],
)
def test_an_assignment_that_matches_nobody_fails_the_run(single, config, cause):
    staff(single)
    run = single.designer.run(reporting(**config), {"typo": "clerc", "blank": "", "none": None})
    assert (run["status"], single.admin.reviews(run)) == ("failed", [])
    assert cause in run["error"]


def test_retry_asks_afresh_once_the_missing_group_exists(stepwell):
    run = stepwell.designer.run(reporting(groups="{{ input }}"), "Newcomers")
    assert run["status"] == "failed"
    people = add_groups(stepwell, {"Newcomers": ["latecomer"]})
    stepwell.designer.expect(200, "POST", f"/api/runs/{run['id']}/retry/?wait=20")
    people.latecomer.decide(*people.latecomer.reviews(run))
    stepwell.designer.until(run, "succeeded")


def test_a_name_that_matches_nobody_beside_one_that_does_is_noted(single):
    _, review = ask(single, ["reviewer", "gone"], people="{{ input }}")
    (entry,) = single.reviewer.read(path_of(review))["history"]
    assert entry["text"] == "No active reviewer or group is named 'gone'."


def test_whoever_started_the_run_can_be_barred(single):
    run, review = ask(single, bar_starter=True)
    assert "You started this run" in single.designer.decide(review, status=403)["detail"]
    assert "todo" not in tabs_of(single.designer, run)
    single.admin.decide(review)


def test_a_claim_keeps_colleagues_out_until_it_is_released_or_taken_over(single):
    people = staff(single)
    run, review = ask(single, groups=["Accounts"])
    claim = path_of(review, "claim")
    people.clerk.expect(204, "POST", claim, {})
    assert (tabs_of(people.clerk, run), tabs_of(people.auditor, run)) == ({"todo", "mine"}, {"groups"})
    assert people.auditor.decide(review, status=409)["claimed_by"] == "clerk"
    people.auditor.expect(409, "DELETE", claim)
    people.auditor.expect(204, "POST", claim, {"take_over": True})
    single.admin.expect(204, "DELETE", claim)
    people.clerk.expect(204, "POST", path_of(review, "comments"), {"text": "Mine after all"})
    people.clerk.decide(review)
    assert actions(people.clerk, review) == [
        ("clerk", "claimed"),
        ("auditor", "claimed"),
        ("admin", "released"),
        ("clerk", "commented"),
        ("clerk", "decided"),
    ]


def test_of_two_simultaneous_claims_one_wins(stepwell):
    for _ in range(5):
        _, review = ask(stepwell)
        claims = [
            lambda c=c, r=review: c.post(path_of(r, "claim"), json={}) for c in (stepwell.reviewer, stepwell.colleague)
        ]
        assert sorted(reply.status_code for reply in together(*claims)) == [204, 409]


def test_reassigning_moves_the_review_and_is_recorded(single):
    people = staff(single)
    _, review = ask(single, groups=["Accounts"])
    assignment = path_of(review, "assignment")
    for wrong, cause in [
        ({"people": ["viewer"]}, "no active reviewer"),
        ({"groups": ["Empty"]}, "nobody"),
        ({}, "one"),
    ]:
        assert cause in people.clerk.expect(400, "PUT", assignment, wrong)["detail"]
    people.clerk.expect(204, "POST", path_of(review, "claim"), {})
    people.clerk.expect(204, "PUT", assignment, {"groups": ["Managers"], "comment": "Above my limit"})
    people.clerk.decide(review, status=404)
    single.admin.expect(204, "PUT", assignment, {"people": ["admin"]})
    single.admin.decide(review)
    texts = [(entry["user"]["username"], entry["text"]) for entry in single.admin.read(path_of(review))["history"]]
    assert texts[1:4] == [
        ("clerk", "from Accounts to Managers"),
        ("clerk", "Above my limit"),
        ("admin", "from Managers to admin"),
    ]


def test_a_designer_cannot_reassign_the_reviews_of_another_s_workflow(single):
    run = single.admin.run(reporting(people=["reviewer"]))
    (review,) = single.designer.reviews(run)
    single.designer.expect(403, "PUT", path_of(review, "assignment"), {"people": ["designer"]})


def test_a_decision_racing_a_reassignment_is_made_by_an_assignee(stepwell):
    for _ in range(5):
        _, review = ask(stepwell, people=["reviewer"])
        decided, moved = together(
            posting(stepwell.reviewer, review, "approve"),
            lambda r=review: stepwell.admin.put(path_of(r, "assignment"), json={"people": ["colleague"]}),
        )
        assert (decided.status_code, moved.status_code) in [(201, 409), (404, 204)]


def test_a_test_run_s_review_goes_to_the_tester_whatever_its_settings(single):
    workflow = single.designer.create(reporting(groups=["Accounts"], quorum=2, bar_starter=True))
    people = staff(single)
    run = single.designer.start(workflow, 1, test=True)
    (review,) = single.designer.reviews(run)
    assert people.clerk.reviews(run) == []
    single.designer.expect(403, "PUT", path_of(review, "assignment"), {"people": ["clerk"]})
    single.designer.decide(review)
    single.designer.until(run, "succeeded")


def test_whoever_loses_access_loses_their_socket_and_their_claim_returns_to_the_group(stepwell):
    people = add_groups(stepwell, {"Leavers": ["leaver", "mover", "demoted", "stayer"]})
    reviews = [ask(stepwell, groups=["Leavers"])[1] for _ in range(4)]
    _, personal = ask(stepwell, people=["leaver"])
    for client, review in zip(vars(people).values(), reviews, strict=True):
        client.expect(204, "POST", path_of(review, "claim"), {})
    change_user(stepwell, people.mover, groups=[])
    change_user(stepwell, people.demoted, role="viewer")
    change_user(stepwell, people.stayer, role="designer")
    with people.leaver.socket("/ws/changes/") as socket:
        change_user(stepwell, people.leaver, is_active=False)
        with pytest.raises(ConnectionClosed, match="4403"):
            while True:
                socket.recv(20)
    assert [actions(people.stayer, review)[1:] for review in reviews] == [[(None, "released")]] * 3 + [[]]
    assert actions(stepwell.admin, personal) == [(None, "stranded")]

    (group,) = [
        f"/api/groups/{each['id']}/" for each in stepwell.admin.read("/api/groups/") if each["name"] == "Leavers"
    ]
    stepwell.admin.expect(409, "DELETE", group)
    for review in reviews:
        people.stayer.decide(review)
    stepwell.admin.expect(204, "DELETE", group)


def test_a_review_is_reported_once_each_time_that_it_is_stranded(stepwell):
    first, second, unrelated = stepwell.add_users(dict.fromkeys(["first", "second", "unrelated"], "reviewer")).values()
    _, review = ask(stepwell, people=["first"])
    change_user(stepwell, first, is_active=False)
    stepwell.admin.expect(204, "PUT", path_of(review, "assignment"), {"people": ["second"]})
    for leaver in (second, unrelated):
        change_user(stepwell, leaver, is_active=False)
    assert actions(stepwell.admin, review) == [(None, "stranded"), ("admin", "reassigned"), (None, "stranded")]


def voted_and_left(deployment, leaver):
    """A review for two, on which `leaver` chose to approve before being deactivated."""
    client = deployment.add_users({leaver: "reviewer"})[leaver]
    run, review = ask(deployment, {"total": 1}, people=[leaver, "reviewer"], quorum=2)
    client.decide(review)
    change_user(deployment, client, is_active=False)
    return run, review


def test_the_vote_of_someone_who_has_left_counts_when_staffing_is_checked(stepwell):
    run, review = voted_and_left(stepwell, "retiree")
    assert actions(stepwell.admin, review) == [("retiree", "decided")]
    stepwell.admin.expect(204, "PUT", path_of(review, "assignment"), {"people": ["colleague"]})
    stepwell.colleague.decide(review)
    stepwell.designer.until(run, "succeeded")


@pytest.mark.parametrize(
    ("leaver", "answer"), [("outvoted", {"outcome": "reject"}), ("overwritten", {"data": {"total": 2}})]
)
def test_a_review_is_stranded_once_a_leavers_vote_cannot_complete_it(single, leaver, answer):
    _, review = voted_and_left(single, leaver)
    single.reviewer.decide(review, **answer)
    assert actions(single.admin, review) == [(leaver, "decided"), ("reviewer", "decided"), (None, "stranded")]
    single.admin.expect(400, "PUT", path_of(review, "assignment"), {"people": ["reviewer"]})


def test_a_review_that_reopens_after_its_assignee_has_left_is_stranded(stepwell):
    absent = stepwell.add_users({"absent": "reviewer"})["absent"]
    nodes = {"check": node("review", title="check", people=["absent"]), "gate": node("review", title="gate")}
    run = stepwell.designer.run(document("start > check; start > gate:reject > stop", **nodes, stop=node("fail")))
    reviews = {review["title"]: review for review in stepwell.designer.reviews(run)}
    stepwell.reviewer.decide(reviews["gate"], "reject")
    stepwell.designer.until(run, "failed")
    change_user(stepwell, absent, is_active=False)
    stepwell.designer.expect(200, "POST", f"/api/runs/{run['id']}/retry/")
    assert actions(stepwell.admin, reviews["check"])[:3] == [(None, "closed"), (None, "reopened"), (None, "stranded")]


def test_an_unassigned_review_is_stranded_when_too_few_reviewers_are_left_for_its_quorum(own_single):
    _, review = ask(own_single, quorum=4)
    change_user(own_single, own_single.colleague, is_active=False)
    assert actions(own_single.admin, review) == [(None, "stranded")]


def test_assignable_people_are_the_active_reviewers(single):
    staff(single)
    found = single.reviewer.read("/api/reviews/assignees/?search=iewer")
    assert "viewer" not in (names := [person["username"] for person in found["people"]]) and "reviewer" in names
    assert [group["name"] for group in single.reviewer.read("/api/reviews/assignees/?search=manag")["groups"]] == [
        "Managers"
    ]
