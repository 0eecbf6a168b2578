"""The documented example, from document to output."""

import json

import pytest

from tests.support.client import events_until
from tests.support.processes import ROOT


@pytest.fixture
def refund(stepwell, remote):
    text = (ROOT / "examples" / "refund.json").read_text().replace("https://pay.example", remote.url)
    return stepwell.designer.publish(json.loads(text))


def test_a_small_refund_is_paid_at_once(stepwell, refund, remote):
    run = stepwell.designer.start(refund, {"qty": 2, "price": 10})
    assert (run["status"], run["outputs"], run["error"]) == ("succeeded", [20], None)
    (call,) = remote.calls
    assert (call.method, call.path, call.json) == ("POST", "/refunds", {"qty": 2, "price": 10, "total": 20})
    assert stepwell.designer.nodes(run) == ["start", "price", "size", "pay", "done"]


def test_a_large_refund_is_paid_with_the_reviewers_edit(stepwell, refund, remote):
    run = stepwell.designer.start(refund, {"qty": 5, "price": 50})
    (review,) = stepwell.reviewer.reviews(run)
    assert (run["status"], remote.calls) == ("waiting", [])
    assert (review["run"], review["title"], review["outcomes"]) == (run["id"], "Refund 250?", ["approve", "reject"])

    with stepwell.designer.socket(f"/ws/runs/{run['id']}/") as socket:
        stepwell.reviewer.decide(review, data={"total": 200}, revision=review["revision"])
        live = events_until(socket, "succeeded")

    assert stepwell.designer.reload(run)["outputs"] == [250]  # the example outputs the price node's total
    assert [call.json["total"] for call in remote.calls] == [200]
    assert live == stepwell.designer.events(run)
    assert [event["seq"] for event in live] == list(range(1, len(live) + 1))
    assert [event["type"] for event in live if event["node"] == "check"] == [
        "executor_invoked",
        "request_info",
        "executor_completed",
    ]


def test_a_rejected_refund_ends_unpaid(stepwell, refund, remote):
    run = stepwell.designer.start(refund, {"qty": 5, "price": 50})
    stepwell.reviewer.decide(stepwell.reviewer.reviews(run)[0], "reject")
    run = stepwell.designer.settle(run)
    assert (run["status"], run["outputs"], remote.calls) == ("succeeded", [], [])
