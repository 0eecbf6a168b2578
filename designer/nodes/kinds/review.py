from pydantic import Field, field_validator

from designer.common.jsontext import Json, storable_text
from designer.nodes.context import NodeContext
from designer.nodes.kind import NodeKind, Ports, Send
from designer.nodes.review_request import ReviewRequest
from designer.nodes.settings import LongText, PortName, Settings, Text, default, require_distinct


class ReviewSettings(Settings):
    title: Text = default("Please review", title="Question", examples=["Refund {{ input.total }}?"])
    instructions: LongText = default("", title="Instructions")
    outcomes: list[PortName] = Field(
        ["approve", "reject"],
        min_length=1,
        max_length=20,
        title="Outcomes",
        description="Each is a button for the reviewer and a port on the node.",
    )
    editable: list[str] | None = Field(
        None, title="Editable fields", description="When this is not set, the reviewer may edit every field."
    )

    @field_validator("outcomes")
    @classmethod
    def _distinct(cls, outcomes: list[str]) -> list[str]:
        require_distinct(outcomes, "outcome")
        return outcomes


async def run(settings: ReviewSettings, ctx: NodeContext) -> ReviewRequest:
    return ReviewRequest(
        title=storable_text(await ctx.evaluate(settings.title), 300),
        instructions=storable_text(await ctx.evaluate(settings.instructions), 100_000),
        data=ctx.input,
        outcomes=settings.outcomes,
        editable=settings.editable,
    )


async def resume(settings: ReviewSettings, ctx: NodeContext, answer: Json) -> Send:
    decision = answer["decision"]
    return Send(answer.get("data", ctx.input), decision["outcome"], {"decision": decision})


KIND = NodeKind(
    name="review",
    label="Review",
    description="Asks a person. Sends the input, with their edits, out of the outcome they choose.",
    group="People",
    icon="user-check",
    settings=ReviewSettings,
    run=run,
    resume=resume,
    ports=Ports(fixed=(), setting="outcomes"),
    summary=("title",),
)
