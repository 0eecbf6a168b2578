"""Declared fields: what a form asks for, and how given values become the declared types."""

import re
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import Field, FiniteFloat, StrictStr, StringConstraints, TypeAdapter, ValidationError, model_validator

from designer.common import jsontext
from designer.common.errors import InvalidFields
from designer.common.jsontext import Json, kind_of
from designer.nodes.settings import Settings, require_distinct

FieldType = Literal["text", "number", "integer", "boolean", "date", "choice", "list", "object"]
Choice = Annotated[str, StringConstraints(min_length=1, max_length=200, strip_whitespace=True)]

_TYPES: dict[FieldType, tuple[TypeAdapter[Any], str]] = {
    "text": (TypeAdapter(StrictStr), "text"),
    "number": (TypeAdapter(Annotated[int | FiniteFloat, Field(union_mode="left_to_right")]), "a number, such as 12.5"),
    "integer": (TypeAdapter(int), "a whole number"),
    "boolean": (TypeAdapter(bool), "true or false"),
    "date": (TypeAdapter(date), "a date, such as 2027-01-31"),
    "list": (TypeAdapter(list), "a list"),
    "object": (TypeAdapter(dict), "an object"),
}
_THOUSANDS = re.compile(r"\s*[-+]?[1-9]\d{0,2}\.000\s*")  # which Pydantic would read as a fraction of zero


class DeclaredField(Settings):
    name: str = Field(min_length=1, max_length=100, title="Name")
    type: FieldType = Field(default="text", title="Type")
    required: bool = Field(default=True, title="Required")
    label: str = Field(default="", max_length=200, title="Label", description="Shown in forms instead of the name.")
    help: str = Field(default="", max_length=500, title="Help text", description="Shown in forms under the field.")
    choices: list[Choice] = Field(default=[], max_length=500, title="Choices", description="For the type choice.")

    @model_validator(mode="after")
    def _has_choices(self) -> Self:
        if self.type == "choice" and not self.choices:
            raise ValueError(f"The field {self.name!r} is a choice, so it needs at least one choice.")
        require_distinct([choice.casefold() for choice in self.choices], "choice")
        return self

    def convert(self, value: Json) -> Json:
        """Raises `ValueError` with a sentence for the person who gave the value."""
        if self.type == "choice":
            return self._chosen(value)
        adapter, expected = _TYPES[self.type]
        if self.type == "text" and type(value) in (int, float):
            return jsontext.dump(value)
        if self.type == "number" and type(value) is float:
            return value
        if self.type == "integer" and isinstance(value, str) and _THOUSANDS.fullmatch(value):
            raise _mismatch("a whole number without a point", value)
        # Pydantic would read true as 1, and a number as a timestamp.
        misleading = (
            isinstance(value, bool) if self.type != "date" else not (isinstance(value, str) and "-" in value[1:])
        )
        try:
            if self.type == "boolean" or not misleading:
                converted = adapter.validate_python(
                    value.strip() if isinstance(value, str) and self.type != "text" else value
                )
                return converted.isoformat() if self.type == "date" else converted
        except ValidationError:
            pass
        raise _mismatch(expected, value)

    def _chosen(self, value: Json) -> str:
        if type(value) in (str, int, float):
            wanted = str(value).strip().casefold()
            for choice in self.choices:
                if choice.casefold() == wanted:
                    return choice
        raise _mismatch(f"one of {jsontext.storable_text(', '.join(self.choices), 200)}", value)


def _mismatch(expected: str, value: Json) -> ValueError:
    given = repr(jsontext.storable_text(value, 40)) if isinstance(value, str) else kind_of(value)
    return ValueError(f"This must be {expected}, not {value if type(value) is float else given}.")


def convert_fields(fields: list[DeclaredField], given: Json) -> Json:
    """`given` with its declared fields converted. An optional one that is empty becomes null."""
    if not fields:
        return given
    if given is not None and not isinstance(given, dict):
        names = ", ".join(field.name for field in fields)
        raise InvalidFields({"input": f"This must be an object with {names}, not {kind_of(given)}."})
    converted, errors = dict(given or {}), {}
    for field in fields:
        value = converted.get(field.name)
        is_blank = isinstance(value, str) and not value.strip()
        if value is None or (is_blank and (field.required or field.type != "text")):
            converted[field.name] = None
            if field.required:
                errors[field.name] = "This is required."
            continue
        try:
            converted[field.name] = field.convert(value)
        except ValueError as error:
            errors[field.name] = str(error)
    if errors:
        raise InvalidFields(errors)
    return converted
