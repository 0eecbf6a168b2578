from typing import Self

from pydantic import Field, field_validator, model_validator

from designer.common.jsontext import Json, kind_of
from designer.expressions import Expression
from designer.nodes.context import NodeContext
from designer.nodes.errors import NodeError
from designer.nodes.fields import DeclaredField
from designer.nodes.kind import NodeKind, Ports, Send
from designer.nodes.payload import Payload
from designer.nodes.review_request import TIMEOUT, Outcome, ReviewRequest, decision_in
from designer.nodes.review_settings import (
    Groups,
    Markdown,
    Outcomes,
    People,
    PrioritySetting,
    assignees,
    checked_priority,
    names_in,
)
from designer.nodes.settings import Fields, Seconds, Settings, Text, default, require_distinct

_DATA: dict[str, Json] = {"section": "What is shown and asked"}
_RULES: dict[str, Json] = {"section": "Approval rules"}
_TIME: dict[str, Json] = {"section": "If nobody answers"}


class ReviewSettings(Settings):
    title: Text = default("Please review", title="Question", examples=["Refund {{ input.total }}?"])
    instructions: Markdown = default("", title="Instructions", description="Markdown. Values from the run stay text.")
    outcomes: Outcomes = default(
        ["approve", "reject"],
        min_length=1,
        max_length=20,
        title="Outcomes",
        description="Each is a button for the reviewer and a port on the node.",
    )
    groups: Groups = default([], title="Assign to groups")
    people: People = default([], title="Assign to people", description="With no groups and no people, any reviewer.")
    priority: PrioritySetting = default("normal", title="Priority")
    show: list[str] | None = Field(
        None,
        title="Fields to show",
        description="When this is not set, the reviewer sees the whole input.",
        json_schema_extra=_DATA,
    )
    editable: list[str] | None = Field(
        None,
        title="Editable fields",
        description="When this is not set, the reviewer may edit every field shown.",
        json_schema_extra=_DATA,
    )
    facts: Fields = default(
        {}, title="Other facts", description="Shown too, but not editable and not passed on.", json_schema_extra=_DATA
    )
    fields: list[DeclaredField] = Field(
        [],
        max_length=50,
        title="Extra fields",
        description="Asked of the reviewer, and added to the output.",
        json_schema_extra=_DATA,
    )
    quorum: int = Field(
        1,
        ge=1,
        le=50,
        title="People who must agree",
        description="An edit by one of them resets the others' votes.",
        json_schema_extra=_RULES,
    )
    bar_starter: bool = Field(False, title="Bar whoever started the run", json_schema_extra=_RULES)
    allow_bulk: bool = Field(True, title="Allow bulk decisions", json_schema_extra=_RULES)
    deadline: Seconds | None = default(
        None,
        title="Deadline",
        description="Then the input leaves by the timeout port or, with no edge, the run fails.",
        json_schema_extra=_TIME,
    )
    remind_every: Seconds | None = default(None, title="Remind every", json_schema_extra=_TIME)
    escalate_after: Seconds | None = default(None, title="Escalate after", json_schema_extra=_TIME)
    escalate_to: Groups = default(
        [], title="Escalate to", description="These groups may then decide too.", json_schema_extra=_TIME
    )

    @field_validator("outcomes")
    @classmethod
    def _distinct_outcomes(cls, outcomes: list[Outcome]) -> list[Outcome]:
        require_distinct([outcome.name for outcome in outcomes], "outcome")
        if any(outcome.name == TIMEOUT for outcome in outcomes):
            raise ValueError(f"The port {TIMEOUT!r} belongs to the deadline. Give this outcome another name.")
        return outcomes

    @field_validator("fields")
    @classmethod
    def _distinct_fields(cls, fields: list[DeclaredField]) -> list[DeclaredField]:
        require_distinct([field.name for field in fields], "field")
        return fields

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.escalate_after is None) == bool(names_in(self.escalate_to.source)):
            raise ValueError("To escalate, set both when and to which group.")
        if self.show is not None and (hidden := [name for name in self.editable or () if name not in self.show]):
            raise ValueError(f"The field {hidden[0]!r} is editable, so it must be among the fields to show.")
        return self


def _shown(value: Json, names: list[str] | None) -> Json:
    if names is None:
        return value
    if not isinstance(value, dict):
        raise NodeError(f"The input is {kind_of(value)}, so it has no fields to show.")
    if missing := [name for name in names if name not in value]:
        raise NodeError(f"The input has no field {missing[0]!r} to show. It has: {', '.join(list(value)[:30])}.")
    return {name: value[name] for name in names}


async def run(settings: ReviewSettings, ctx: NodeContext) -> ReviewRequest:
    async def seconds(setting: Expression | None) -> float | None:
        return None if setting is None else await ctx.seconds(setting)

    people, groups = await assignees(ctx, settings.people, settings.groups)
    try:
        escalate_to = names_in(await ctx.evaluate(settings.escalate_to))
        priority = checked_priority(await ctx.evaluate(settings.priority))
    except ValueError as error:
        raise NodeError(str(error)) from error
    return ReviewRequest(
        title=await ctx.evaluate(settings.title),
        instructions=await ctx.evaluate(settings.instructions),
        data=_shown(ctx.input, settings.show),
        facts=Payload.of(await ctx.evaluate(settings.facts)).value,  # refuses what could not be stored
        outcomes=settings.outcomes,
        editable=settings.editable,
        fields=settings.fields,
        priority=priority,
        people=people,
        groups=groups,
        quorum=settings.quorum,
        bars_starter=settings.bar_starter,
        allows_bulk=settings.allow_bulk,
        due_in=await seconds(settings.deadline),
        remind_every=await seconds(settings.remind_every),
        escalate_after=await seconds(settings.escalate_after),
        escalate_to=escalate_to,
    )


async def resume(settings: ReviewSettings, ctx: NodeContext, answer: Json) -> Send:
    decision, value = decision_in(answer), ctx.input
    if decision["outcome"] == TIMEOUT:
        return Send(value, TIMEOUT, {"decision": decision})
    if "data" in answer:
        value = answer["data"] if settings.show is None else {**value, **answer["data"]}
    if decision["fields"] and isinstance(value, dict | None):
        known = value or {}
        # A field left empty does not wipe out an input of the same name.
        value = known | {
            name: known.get(name) if given is None else given for name, given in decision["fields"].items()
        }
    return Send(value, decision["outcome"], {"decision": decision})


KIND = NodeKind(
    name="review",
    label="Review",
    description="Asks a person. Sends the input, with their edits, out of the outcome they choose.",
    group="People",
    icon="user-check",
    settings=ReviewSettings,
    run=run,
    resume=resume,
    ports=Ports(fixed=(TIMEOUT,), setting="outcomes", key="name", detail=("decision", "outcome")),
    if_unconnected={TIMEOUT: "Nobody decided the review before its deadline, and its timeout port leads nowhere."},
    summary=("title",),
)
