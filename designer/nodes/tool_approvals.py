"""A tool call that needs approval, as a review."""

from collections.abc import Sequence

from designer.common.jsontext import Json
from designer.nodes.inner import decided
from designer.nodes.review_request import ReviewRequest
from runtime import Content, ToolApproval

_APPROVE = "approve"


def review_of(call: Content, groups: Sequence[str] = (), people: Sequence[str] = ()) -> ReviewRequest:
    return ReviewRequest(
        title=f"Let the agent use {call.name}?",
        instructions="The tool is called with these values, which you can change. If you reject the call, "
        "the agent is told so, with your comment.",
        data=call.arguments,
        outcomes=[_APPROVE, "reject"],
        groups=groups,
        people=people,
    )


def approval_in(answer: Json) -> ToolApproval:
    decision = decided(answer)
    return ToolApproval(decision["outcome"] == _APPROVE, answer.get("data"), decision["comment"] or None)
