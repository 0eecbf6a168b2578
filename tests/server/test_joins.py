"""Branches that meet."""

import pytest

from tests.support.documents import document, node, setting, switch

JOIN = node("join")


def test_a_node_after_two_branches_runs_for_each_and_a_join_runs_once(single):
    paths = "start > short > meet > done; start > long > longer > meet"
    branches = {"short": setting(by="short"), "long": setting(), "longer": setting(by="long")}
    each = single.designer.run(document(paths, **branches, meet=setting()))
    once = single.designer.run(document(paths, **branches, meet=JOIN))
    assert each["outputs"] == [{"by": "short"}, {"by": "long"}]
    assert once["outputs"] == [{"short": {"by": "short"}, "longer": {"by": "long"}}]


@pytest.mark.parametrize(("n", "taken"), [(1, "low"), (9, "high")])
def test_a_join_does_not_wait_for_a_branch_that_was_not_taken(single, n, taken):
    paths = "start > size:big > high > meet > done; size:default > low > meet; start > always > meet"
    nodes = {"size": switch(big="input.n > 5"), "high": setting(), "low": setting(), "always": setting(), "meet": JOIN}
    run = single.designer.run(document(paths, **nodes), {"n": n})
    assert run["outputs"] == [{taken: {"n": n}, "always": {"n": n}}]


def test_two_ports_of_one_node_may_lead_to_one_join(single):
    paths = "start > size:big > meet > done; size:default > meet"
    assert single.designer.run(document(paths, size=switch(big="input"), meet=JOIN), 0)["outputs"] == [{"size": 0}]


@pytest.mark.parametrize(("outcome", "arrived"), [("approve", {"quick", "check"}), ("reject", {"quick"})])
def test_a_join_waits_across_a_review(stepwell, outcome, arrived):
    paths = "start > quick > meet > done; start > check:approve > meet"
    run = stepwell.designer.run(document(paths, quick=setting(), check=node("review"), meet=JOIN), {})
    assert (run["status"], run["outputs"]) == ("waiting", [])
    stepwell.reviewer.decide(stepwell.reviewer.reviews(run)[0], outcome)
    (joined,) = stepwell.designer.settle(run)["outputs"]
    assert set(joined) == arrived


def test_a_held_input_survives_a_crash_and_arrives_once(own_single):
    paths = "start > quick > meet > done; start > check:approve > meet"
    run = own_single.designer.run(document(paths, quick=setting(x=1), check=node("review"), meet=JOIN), {})
    own_single.kill()
    own_single.start()
    own_single.reviewer.decide(own_single.reviewer.reviews(run)[0])
    assert own_single.designer.settle(run)["outputs"] == [{"quick": {"x": 1}, "check": {}}]
    assert own_single.designer.nodes(run, "executor_invoked").count("quick") == 1


@pytest.mark.parametrize("slow", [setting(), node("delay", seconds=0.02)], ids=["pure", "waiting"])
def test_each_lap_of_a_loop_joins_its_own_messages(stepwell, slow):
    paths = """start > lap > a > meet > done; lap > slow > b > meet;
               meet > carry > more:yes > lap"""
    nodes = {
        "lap": setting(n="{{ input.n + 1 }}"),
        "a": setting(),
        "slow": slow,
        "b": setting(),
        "meet": JOIN,
        "carry": node("set", fields={"n": "{{ input.a.n }}"}, keep_input=False),
        "more": switch(yes="input.n < 3"),
    }
    run = stepwell.designer.until(stepwell.designer.run(document(paths, **nodes), {"n": 0}), "succeeded")
    assert run["outputs"] == [{"a": {"n": n}, "b": {"n": n}} for n in (1, 2, 3)]


TWO_APPROVALS = "start > draft > legal:approve > meet; draft > finance:approve > meet; "


@pytest.mark.parametrize("back", ["legal:reject > draft", "legal:reject > amend > draft; finance:reject > amend"])
def test_a_loop_that_would_let_a_join_go_on_without_a_branch_is_a_problem(single, back):
    nodes = {"draft": setting(), "legal": node("review"), "finance": node("review"), "meet": JOIN}
    graph = document(f"{TWO_APPROVALS}meet > done; {back}", **nodes, **{"amend": setting()} if "amend" in back else {})
    (problem,) = single.designer.expect(400, "POST", f"/api/workflows/{single.designer.create(graph)}/publish/")[
        "problems"
    ]
    assert problem["node"] == "meet"
    assert "'legal' can loop back to 'draft'" in problem["message"]


def test_a_loop_may_go_back_from_after_the_join_or_stay_within_a_branch(single):
    paths = "legal:reject > meet > agreed:yes > done; agreed:default > draft; finance:reject > finance"
    agreed = switch(yes="nodes.legal.port == 'approve'")
    reviews = {name: node("review", title=name) for name in ("legal", "finance")}
    run = single.designer.run(document(TWO_APPROVALS + paths, draft=setting(), meet=JOIN, agreed=agreed, **reviews), {})
    for step in ("finance reject", "legal reject", "finance approve", "finance approve", "legal approve"):
        assert single.designer.settle(run)["outputs"] == []
        title, outcome = step.split()
        single.reviewer.decide(next(each for each in single.reviewer.reviews(run) if each["title"] == title), outcome)
    assert single.designer.until(run, "succeeded")["outputs"][0].keys() == {"legal", "finance"}


def test_joins_that_block_each_other_fail_the_run_by_name(single):
    paths = "start > a > left > never:yes > right; start > b > right > nor:yes > left"
    nodes = {"a": setting(), "b": setting(), "left": JOIN, "right": JOIN}
    run = single.designer.run(document(paths, **nodes, never=switch(yes="false"), nor=switch(yes="false")), {})
    assert run["status"] == "failed"
    assert "'left' and 'right'" in run["error"]


def test_a_message_sees_only_its_own_ancestry_and_a_join_merges_them(single):
    paths = "start > a > mark; start > b > mark; mark > done; a > meet; b > meet; meet > both"
    nodes = {
        "a": setting(v=1),
        "b": setting(v=2),
        "mark": setting(),
        "done": node("output", value="{{ [nodes.a is defined, nodes.b is defined, nodes.mark.output.v] }}"),
        "meet": JOIN,
        "both": node("output", value="{{ nodes.a.output.v + nodes.b.output.v }}"),
    }
    assert single.designer.run(document(paths, **nodes), {})["outputs"] == [[True, False, 1], [False, True, 2], 3]
