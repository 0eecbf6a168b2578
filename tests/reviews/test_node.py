"""The review node's settings: what is shown, what is asked, and what is sent on."""

import pytest

from tests.support.documents import approval
from tests.support.reviewing import ask, path_of, reporting

OUTCOMES = ["approve", {"name": "reject", "label": "Send back", "needs_comment": True, "needs_fields": False}]
FIELDS = [
    {"name": "centre", "type": "choice", "choices": ["Sales", "Support"]},
    {"name": "pay_on", "type": "date"},
    {"name": "note", "required": False},
]


def test_hidden_fields_never_reach_the_reviewer_and_still_travel_on(single):
    data = {"total": 5, "payee": "one", "salary": "hush"}
    run, review = ask(single, data, show=["payee", "total"], facts={"twice": "{{ input.total * 2 }}"})
    shown = single.reviewer.get(path_of(review))
    assert (shown.json()["data"], shown.json()["facts"]) == ({"payee": "one", "total": 5}, {"twice": 10})
    for route in ("table", "export"):
        assert "hush" not in single.reviewer.get(f"/api/reviews/{route}/?run={run['id']}").text + shown.text
    assert single.reviewer.read(f"/api/reviews/?run={run['id']}&search=hush")["results"] == []
    single.reviewer.decide(review, data={"salary": "more"}, status=400)
    single.reviewer.decide(review, data={"total": 6})
    assert single.designer.settle(run)["outputs"][0]["value"] == {**data, "total": 6}


def test_extra_fields_are_checked_all_at_once_converted_and_added(single):
    run, review = ask(single, {"total": 5, "note": "kept"}, outcomes=OUTCOMES, fields=FIELDS)
    assert review["outcomes"] == ["approve", "reject"]
    refusal = single.reviewer.decide(review, data={"total": "x"}, answers={"pay_on": "soon"}, status=400)
    assert refusal["fields"].keys() == {"data.total", "answers.centre", "answers.pay_on"}
    assert "answers.other" in single.reviewer.decide(review, answers={"other": 1}, status=400)["fields"]
    single.reviewer.decide(review, answers={"centre": "sales", "pay_on": "2027-01-31", "note": ""})
    (output,) = single.designer.settle(run)["outputs"]
    assert output["value"] == {"total": 5, "note": "kept", "centre": "Sales", "pay_on": "2027-01-31"}
    assert output["decision"]["fields"] == {"centre": "Sales", "pay_on": "2027-01-31", "note": None}


def test_an_outcome_can_need_a_comment_and_waive_the_fields(single):
    run, review = ask(single, 1, outcomes=OUTCOMES, fields=FIELDS)
    refusal = single.reviewer.decide(review, "reject", comment="  ", status=400)
    assert refusal["fields"] == {"comment": "Say why: “Send back” needs a comment."}
    single.reviewer.decide(review, "reject", comment="No receipt")
    (output,) = single.designer.settle(run)["outputs"]
    assert (output["value"], output["decision"]["comment"]) == (1, "No receipt")


def test_a_value_in_the_instructions_stays_text(single):
    note = "**bold** ![](http://127.0.0.1:1/a.png) <script>1</script>"
    _, review = ask(single, {"note": note}, instructions="**Check** {{ input.note }}")
    shown = single.reviewer.read(path_of(review))
    assert shown["instructions"] == f"**Check** {note}"
    assert shown["instructions_html"] == (
        "<p><strong>Check</strong> **bold** ![](http://127.0.0.1:1/a.png) &lt;script&gt;1&lt;/script&gt;</p>\n"
    )


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"outcomes": ["approve", "timeout"]}, "belongs to the deadline"),
        ({"outcomes": ["approve", {"name": "approve"}]}, "listed twice"),
        ({"escalate_after": 60}, "both when and to which group"),
        ({"show": ["a"], "editable": ["b"]}, "among the fields to show"),
        ({"priority": "asap"}, "one of low, normal, high, urgent"),
        ({"people": 7}, "a name or a list of names"),
        ({"people": ["viewer"]}, "no active reviewer named 'viewer'"),
        ({"groups": ["Acounts"]}, "no group named 'Acounts'"),
    ],
)
def test_wrong_settings_stop_publishing(single, config, cause):
    workflow = single.designer.create(approval(**config))
    assert cause in str(single.designer.expect(400, "POST", f"/api/workflows/{workflow}/publish/")).replace("\\", "")


@pytest.mark.parametrize(
    ("config", "cause"),
    [({"show": ["totl"]}, "no field 'totl' to show"), ({"priority": "{{ input.total }}"}, "priority must be one of")],
)
def test_a_setting_that_does_not_fit_the_input_fails_the_run(single, config, cause):
    assert cause in single.designer.run(reporting(**config), {"total": 1})["error"]
