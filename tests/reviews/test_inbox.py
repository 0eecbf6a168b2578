"""Lists, bulk decisions, history and export."""

from uuid import uuid4

import pytest

from tests.support.documents import document, node, setting
from tests.support.processes import eventually
from tests.support.reviewing import ask, path_of, reporting, rows_of, together
from tests.triggers.helpers import batch_when, order_rows, orders, results_of, upload

BULK = "/api/reviews/decisions/"


def start_many(deployment, inputs, **config):
    workflow = deployment.designer.publish(reporting(**config))
    return workflow, [deployment.designer.start(workflow, each) for each in inputs]


def listed(client, query, route=""):
    results, path = [], f"/api/reviews/{route}?{query}"
    while path:
        page = client.read(path)
        results, path = results + page["results"], page["next"]
    return results


def named(reviews):
    return [{"id": review["id"], "revision": review["revision"]} for review in reviews]


def test_filters_and_orders_hold_across_pages(stepwell):
    inputs = [
        {"name": name, "priority": priority, "days": days}
        for name, priority, days in [("a", "low", 2), ("b", "urgent", 9), ("ÉCOLE 5%", "normal", 1), ("d", "urgent", 3)]
    ]
    config = {"title": "{{ input.name }}", "priority": "{{ input.priority }}", "deadline": "{{ input.days * 86400 }}"}
    workflow, _ = start_many(stepwell, inputs, **config)

    def initials(query):
        return "".join(each["title"][0] for each in listed(stepwell.reviewer, f"workflow={workflow}&limit=1&{query}"))

    assert [initials(f"sort={order}") for order in ("newest", "oldest", "due", "priority")] == [
        "dÉba",
        "abÉd",
        "Éadb",
        "bdÉa",
    ]
    assert [initials(each) for each in ("priority=urgent", "search=école", "search=%25", "search=URGENT+9")] == [
        "db",
        "É",
        "É",
        "b",
    ]
    assert initials("until=2020-01-01T00:00Z") == ""


def test_an_amount_is_found_as_an_invoice_writes_it(single):
    run, _ = ask(single, {"total": 1250.5, "tax": 80, "code": "4.10"})
    for word, count in {"1250.50": 1, "80.00": 1, "4.10": 1, "1250.60": 0, "800.0": 0}.items():
        assert len(single.reviewer.read(f"/api/reviews/?run={run['id']}&search={word}")["results"]) == count, word


@pytest.mark.parametrize("query", ["view=other", "sort=title", "search=%00", "sort=due&cursor=cD14", "since=soon"])
def test_a_wrong_query_names_its_fault(single, query):
    assert single.reviewer.expect(400, "GET", f"/api/reviews/?{query}")["fields"]


def test_the_count_follows_the_list(single):
    counter = single.add_users({"counter": "reviewer"})["counter"]
    for people in (["counter"], ["reviewer"], []):
        ask(single, people=people)

    def lengths():
        views = {"open": "todo", "mine": "mine", "groups": "groups"}
        return {name: len(listed(counter, f"view={view}&limit=500")) for name, view in views.items()}

    # Other tests' reviews, which anyone may decide, can open and close meanwhile.
    counts = eventually(lambda: (now := counter.read("/api/reviews/count/")) == lengths() and now)
    assert (counts["mine"], counts["open"] > 1) == (1, True)


def test_a_bulk_decision_gives_each_review_its_own_result(stepwell):
    workflow, runs = start_many(stepwell, range(4))
    fine, taken, stale, claimed = named(listed(stepwell.reviewer, f"workflow={workflow}&sort=oldest"))
    others = [ask(stepwell, **config)[1] for config in ({"allow_bulk": False}, {"outcomes": ["yes"]}, {"quorum": 2})]
    stepwell.colleague.decide(taken, "reject")
    stepwell.colleague.expect(204, "POST", path_of(claimed, "claim"), {})
    items = [fine, taken, {**stale, "revision": 2}, claimed, *named(others), {"id": str(uuid4()), "revision": 1}]
    results = stepwell.reviewer.expect(
        200, "POST", BULK, {"outcome": "approve", "comment": "All fine", "reviews": items}
    )
    assert [each["id"] for each in results["results"]] == [item["id"] for item in items]
    assert [each["status"] for each in results["results"]] == [201, 409, 409, 409, 409, 400, 201, 404]
    assert "colleague has already decided" in results["results"][1]["detail"]
    assert stepwell.designer.settle(runs[0])["outputs"][0]["decision"]["comment"] == "All fine"
    assert [stepwell.reviewer.read(path_of(each))["status"] for each in (stale, claimed, *others)] == ["open"] * 5


def test_overlapping_bulk_decisions_decide_each_review_once(stepwell):
    workflow, runs = start_many(stepwell, range(20))
    items = named(listed(stepwell.reviewer, f"workflow={workflow}&sort=oldest"))
    approvals, rejections = together(
        lambda: stepwell.reviewer.expect(200, "POST", BULK, {"outcome": "approve", "reviews": items})["results"],
        lambda: stepwell.colleague.expect(200, "POST", BULK, {"outcome": "reject", "reviews": items[::-1]})["results"],
    )
    for run, approval, rejection in zip(runs, approvals, rejections[::-1], strict=True):
        (output,) = stepwell.designer.until(run, "succeeded")["outputs"]
        result = approval["status"], rejection["status"], output["decision"]["outcome"]
        assert result in [(201, 409, "approve"), (409, 201, "reject")]


def test_a_batch_s_reviews_decided_from_both_ends_all_finish(stepwell):
    paths = "start > check:approve > done; check:reject > done"
    batch = upload(
        stepwell.designer, stepwell.designer.publish(orders(paths, check=node("review"))), order_rows(30).encode()
    )
    query = f"source={batch['id']}&sort=oldest"
    items = named(eventually(lambda: len(found := listed(stepwell.reviewer, query)) == 30 and found, timeout=60))
    replies = together(
        lambda: stepwell.reviewer.expect(200, "POST", BULK, {"outcome": "approve", "reviews": items[:20]}),
        lambda: stepwell.colleague.expect(200, "POST", BULK, {"outcome": "reject", "reviews": items[10:]}),
    )
    assert sorted(each["status"] for reply in replies for each in reply["results"]) == [201] * 30 + [409] * 10
    batch_when(stepwell.designer, batch, "finished")
    assert [row["run.status"] for row in results_of(stepwell.designer, batch)] == ["succeeded"] * 30


def test_one_bulk_decision_can_answer_two_reviews_of_one_run(stepwell):
    paths = "start > a:approve > meet > done; start > b:approve > meet"
    asking = node("review", fields=[{"name": "n", "type": "integer"}])
    run = stepwell.designer.run(document(paths, a=asking, b=asking, meet=node("join")))
    body = {"outcome": "approve", "answers": {"n": "7"}, "reviews": named(stepwell.reviewer.reviews(run))}
    stepwell.reviewer.expect(200, "POST", BULK, body)
    assert stepwell.designer.until(run, "succeeded")["outputs"] == [{"a": {"n": 7}, "b": {"n": 7}}]


@pytest.mark.parametrize(
    ("items", "cause"),
    [
        ([], "empty"),
        ([{"id": str(uuid4())}], "revision"),
        ([{"id": str(uuid4()), "revision": 1}] * 2, "twice"),
        ([{}] * 1001, "At most 1,000"),
    ],
)
def test_a_wrong_bulk_request_is_refused_whole(single, items, cause):
    assert cause in single.reviewer.expect(400, "POST", BULK, {"outcome": "approve", "reviews": items})["detail"]


def test_the_table_leaves_out_data_that_is_too_large_to_read_there(single):
    workflow, _ = start_many(single, [{"n": 2**53 + 1}, {"text": "x" * 30_000}])
    rows = listed(single.reviewer, f"workflow={workflow}&sort=oldest", "table/")
    assert [(row["data"], row["is_too_large"]) for row in rows] == [({"n": 2**53 + 1}, False), (None, True)]


def test_the_history_keeps_who_saw_which_data_and_changed_what(single):
    _, review = ask(single, {"total": 9, "payee": "one"}, quorum=2)
    for _ in range(2):
        single.reviewer.expect(204, "POST", path_of(review, "seen"), {"revision": 1})
    single.reviewer.expect(400, "POST", path_of(review, "seen"), {"revision": 2})
    single.reviewer.decide(review, data={"total": 8})
    single.colleague.decide(review, data={"total": 7, "payee": "two"})
    history = single.reviewer.read(path_of(review))["history"]
    assert [(e["user"]["username"], e["action"], e["revision"], len(e["differences"])) for e in history] == [
        ("reviewer", "seen", 1, 0),
        ("reviewer", "decided", 1, 1),
        ("colleague", "decided", 2, 2),
    ]
    assert [single.reviewer.read(path_of(review, f"revisions/{n}"))["data"] for n in (1, 2, 3)] == [
        {"total": 9, "payee": "one"},
        {"total": 8, "payee": "one"},
        {"total": 7, "payee": "two"},
    ]


def test_a_second_lap_shows_what_changed_and_earlier_comments_to_those_who_may_see_them(single):
    nodes = {"check": node("review", people="{{ input.to }}"), "redo": setting(total="{{ input.total - 1 }}")}
    paths = "start > check:reject > redo > check"
    run = single.designer.run(document(paths, **nodes), {"total": 9, "to": ["reviewer"]})
    (first,) = single.reviewer.reviews(run)
    assert single.reviewer.read(path_of(first))["rounds"] is None
    single.reviewer.decide(first, "reject", comment="Too much", data={"to": ["reviewer", "colleague"]})
    single.designer.settle(run)
    (second,) = single.reviewer.reviews(run)
    rounds = single.reviewer.read(path_of(second))["rounds"]
    assert rounds["differences"] == [{"path": ["total"], "change": "changed", "before": 9, "after": 8, "pieces": []}]
    assert (rounds["number"], [each["text"] for each in rounds["earlier"][0]["comments"]]) == (2, ["Too much"])
    assert single.colleague.read(path_of(second))["rounds"] is None


def test_the_export_has_a_column_for_each_field_and_text_stays_text(stepwell):
    inputs = [{"note": "=SUM(A1)", "total": -5, "id": 2**53 + 1}, {"note": 'two\nlines, "quoted"', "extra": [1]}]
    workflow, _ = start_many(stepwell, inputs, title="@{{ input.note }}")
    first, _ = listed(stepwell.reviewer, f"workflow={workflow}&sort=oldest")
    stepwell.reviewer.decide(first, comment="+1", data={"total": -6})
    decided, waiting = rows_of(stepwell.reviewer.get(f"/api/reviews/export/?workflow={workflow}").content)
    assert [decided[name] for name in ("question", "comment", "data.note", "data.total", "decided_by")] == [
        *("'@=SUM(A1)", "'+1", "'=SUM(A1)", "-6", "reviewer")
    ]
    assert decided["data.id"].lstrip("'") == str(2**53 + 1)
    assert [waiting[name] for name in ("status", "data.note", "data.extra")] == ["open", inputs[1]["note"], "[1]"]
    history = rows_of(stepwell.reviewer.get(f"/api/reviews/export/?workflow={workflow}&view=done&rows=history").content)
    assert [(row["action"], row["by"], row["edits"]) for row in history] == [
        ("asked", "", ""),
        ("decided", "reviewer", '[{"field":"total","before":-5,"after":-6}]'),
    ]
