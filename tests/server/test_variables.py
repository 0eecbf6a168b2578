from tests.support.documents import document, node


def changing(**changes):
    return node("variables", changes=[{"name": n, "operation": op, "value": v} for n, (op, v) in changes.items()])


def test_parallel_appends_and_adds_all_count_and_survive_a_pause(stepwell):
    graph = document(
        "start > a > meet > check:approve > done; start > b > meet",
        a=changing(seen=("append", "a"), total=("add", 1)),
        b=changing(seen=("append", ["b"]), total=("add", 2.5)),
        meet=node("join"),
        check=node("review"),
        done=node("output", value="{{ vars }}"),
    )
    run = stepwell.designer.run(graph)
    stepwell.reviewer.decide(stepwell.reviewer.reviews(run)[0])
    assert stepwell.designer.settle(run)["outputs"] == [{"seen": ["a", ["b"]], "total": 3.5}]


def test_two_branches_that_set_one_variable_at_once_are_both_named(single):
    run = single.designer.run(document("start > a; start > b", a=changing(x=("set", 1)), b=changing(x=("set", 2))))
    assert "'a' and 'b' changed vars.x at the same time" in run["error"]


def test_appending_to_a_number_is_an_error(single):
    run = single.designer.run(document("start > a > b", a=changing(x=("set", 1)), b=changing(x=("append", 2))))
    assert run["error"] == "b: Cannot append to vars.x, which is a number."
