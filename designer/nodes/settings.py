"""The building blocks of a kind's settings model. `widget` in the JSON Schema picks the editor's control."""

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple
from uuid import UUID

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PlainValidator,
    StringConstraints,
    ValidationInfo,
    WithJsonSchema,
    WrapValidator,
    model_validator,
)

from designer import expressions
from designer.common.jsontext import kind_of
from designer.connections.kinds import CONFIGS
from designer.connections.links import problem_with
from designer.expressions.ports import Compared
from designer.nodes.recipients import RecipientsTemplate


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, validate_default=True, allow_inf_nan=False)


class Check(NamedTuple):
    """`find_problem(*arguments)` may read the database, and gives a problem's message or None."""

    setting: str | None
    find_problem: Callable[..., str | None]
    arguments: tuple[Hashable, ...]


@dataclass
class Needs:
    """What a node's settings refer to. It is the validation context, so each type of setting adds its own."""

    nodes: set[str] = field(default_factory=set)
    ports: set[Compared] = field(default_factory=set)
    variables: set[str] = field(default_factory=set)  # that it changes
    workflows: set[UUID] = field(default_factory=set)
    checks: list[Check] = field(default_factory=list)


def _noted_in(collection: str) -> AfterValidator:
    def note(value: Any, info: ValidationInfo) -> Any:
        if info.context is not None:
            getattr(info.context, collection).add(value)
        return value

    return AfterValidator(note)


def _compiled(cls: type[expressions.Expression], *kinds: type, expected: str = "") -> PlainValidator:
    def compile_setting(source: Any, info: ValidationInfo) -> expressions.Expression:
        if kinds and type(source) not in kinds:
            raise ValueError(f"This must be {expected}, not {kind_of(source)}.")
        expression = cls(source)
        if info.context is not None:
            info.context.nodes |= expression.references
            info.context.ports |= expression.ports
        return expression

    return PlainValidator(compile_setting)


MAX_SECONDS = 366 * 24 * 3600


def checked_seconds(value: Any) -> float:
    if type(value) not in (int, float):
        raise ValueError(f"A duration must be a number of seconds, not {kind_of(value)}.")
    if not 0 <= value <= MAX_SECONDS:
        raise ValueError(f"A duration must be between 0 seconds and a year, not {value} seconds.")
    return float(value)


def _check_fixed_seconds(expression: expressions.Expression) -> expressions.Expression:
    if "{{" not in str(expression.source):
        checked_seconds(expression.source)
    return expression


def _widget(name: str, **schema: Any) -> WithJsonSchema:
    return WithJsonSchema({**schema, "widget": name})


class NeedsConnection(Settings):
    """So that a missing `connection` is told as which kind to choose."""

    @model_validator(mode="before")
    @classmethod
    def _ask_for_one(cls, given: Any) -> Any:
        return {"connection": None, **given} if isinstance(given, dict) else given


def _usable(kind: str) -> WrapValidator:
    def note(given: Any, read: Callable[[Any], UUID], info: ValidationInfo) -> UUID:
        if given is None:
            noun = CONFIGS[kind].noun
            raise ValueError(f"Choose {noun[0].lower()}{noun[1:]}.")
        id = read(given)
        if info.context is not None:
            info.context.checks.append(Check(info.field_name, problem_with, (id, kind)))
        return id

    return WrapValidator(note)


def _connection_picker(kind: str) -> WithJsonSchema:
    return _widget("connection", type="string", connection=kind, need=CONFIGS[kind].noun)


Text = Annotated[expressions.Template, _compiled(expressions.Template), _widget("text", type="string")]
LongText = Annotated[expressions.Template, _compiled(expressions.Template), _widget("long-text", type="string")]
Url = Annotated[expressions.UrlTemplate, _compiled(expressions.UrlTemplate), _widget("text", type="string")]
Condition = Annotated[expressions.Condition, _compiled(expressions.Condition), _widget("condition", type="string")]
Value = Annotated[expressions.ValueTemplate, _compiled(expressions.ValueTemplate), _widget("value")]
Recipients = Annotated[RecipientsTemplate, _compiled(RecipientsTemplate), _widget("text")]
Fields = Annotated[
    expressions.ValueTemplate,
    _compiled(expressions.ValueTemplate, dict, expected="an object of names and values"),
    _widget("fields", type="object"),
]
Seconds = Annotated[
    expressions.ValueTemplate,
    _compiled(expressions.ValueTemplate, int, float, str, expected="a number of seconds or an expression"),
    AfterValidator(_check_fixed_seconds),
    _widget("duration", type=["number", "string"]),
]
WorkflowId = Annotated[UUID, _noted_in("workflows"), _widget("workflow", type="string")]
ModelConnection = Annotated[UUID, _usable("model"), _connection_picker("model")]
HttpConnection = Annotated[UUID, _usable("http"), _connection_picker("http")]
McpConnection = Annotated[UUID, _usable("mcp"), _connection_picker("mcp")]
SmtpConnection = Annotated[UUID, _usable("smtp"), _connection_picker("smtp")]
VariableName = Annotated[str, StringConstraints(max_length=64, pattern=r"^[^\W\d]\w*$"), _noted_in("variables")]
PortName = Annotated[str, StringConstraints(min_length=1, max_length=64, pattern=r"^[^\x00-\x1f]+$")]


def default(source: Any, **options: Any) -> Any:
    """A field whose default is written as in a document, and compiled like any other value."""
    return Field(source, **options)


def require_distinct(names: list[str], noun: str) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"The {noun} {repeated[0]!r} is listed twice.")
