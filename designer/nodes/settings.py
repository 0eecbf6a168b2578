"""The building blocks of a kind's settings model. `widget` in the JSON Schema picks the editor's control."""

from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PlainValidator,
    StringConstraints,
    ValidationInfo,
    WithJsonSchema,
)

from designer import expressions
from designer.common.jsontext import kind_of


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, validate_default=True, allow_inf_nan=False)


def _compiled(cls: type[expressions.Expression], *kinds: type, expected: str = "") -> PlainValidator:
    def compile_setting(source: Any, info: ValidationInfo) -> expressions.Expression:
        if kinds and type(source) not in kinds:
            raise ValueError(f"This must be {expected}, not {kind_of(source)}.")
        expression = cls(source)
        if info.context is not None:
            info.context.append(expression)  # validation wants to know which nodes it refers to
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


Text = Annotated[expressions.Template, _compiled(expressions.Template), _widget("text", type="string")]
LongText = Annotated[expressions.Template, _compiled(expressions.Template), _widget("long-text", type="string")]
Url = Annotated[expressions.UrlTemplate, _compiled(expressions.UrlTemplate), _widget("text", type="string")]
Condition = Annotated[expressions.Condition, _compiled(expressions.Condition), _widget("condition", type="string")]
Value = Annotated[expressions.ValueTemplate, _compiled(expressions.ValueTemplate), _widget("value")]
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
PortName = Annotated[str, StringConstraints(min_length=1, max_length=64, pattern=r"^[^\x00-\x1f]+$")]


def default(source: Any, **field: Any) -> Any:
    """A field whose default is written as in a document, and compiled like any other value."""
    return Field(source, **field)


def require_distinct(names: list[str], noun: str) -> None:
    for index, name in enumerate(names):
        if name in names[:index]:
            raise ValueError(f"The {noun} {name!r} is listed twice.")
