"""Declared fields to and from JSON Schema, which is how models and Python types describe values."""

from collections.abc import Container, Sequence
from contextlib import suppress
from functools import reduce
from operator import or_
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin, is_typeddict

from pydantic import AfterValidator, ValidationError, WithJsonSchema

from designer.common import jsontext
from designer.common.errors import InvalidFields
from designer.common.jsontext import Json
from designer.nodes.fields import DeclaredField, convert_fields

Schema = dict[str, Any]

_SCHEMAS: dict[str, Schema] = {
    "text": {"type": "string"},
    "number": {"type": "number"},
    "integer": {"type": "integer"},
    "boolean": {"type": "boolean"},
    "date": {"type": "string", "format": "date"},
    # OpenAI refuses a list without `items`, and llama.cpp reads an empty one as "objects only".
    "list": {"type": "array", "items": {"description": "Any value"}},
    "object": {"type": "object"},
}
_FIELD_TYPES = {"number": "number", "integer": "integer", "boolean": "boolean", "array": "list", "object": "object"}
_DECIMAL = ["number", "string"]


def schema_from(fields: Sequence[DeclaredField]) -> Schema:
    properties = {}
    for field in fields:
        described = " ".join(filter(None, [field.label, field.help]))
        properties[field.name] = {
            **({"type": "string", "enum": field.choices} if field.type == "choice" else _SCHEMAS[field.type]),
            **({"description": described} if described else {}),
        }
    required = [field.name for field in fields if field.required]
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def type_from(fields: list[DeclaredField]) -> Any:
    """For a model's reply. A schema alone would pass any text as a date, and leave optional fields missing."""

    def read(given: Json) -> Json:
        try:
            converted = convert_fields(fields, given)
        except InvalidFields as error:
            raise ValueError(str(error)) from None
        return {field.name: converted[field.name] for field in fields}

    return Annotated[Any, AfterValidator(read), WithJsonSchema(schema_from(fields))]


def resolved(schema: Schema, root: Schema) -> Schema:
    """As pydantic writes it: with a reference followed, and "X or null" read as a nullable X."""
    if "$ref" in schema:
        rest = {key: value for key, value in schema.items() if key != "$ref"}
        return {**root["$defs"][schema["$ref"].rpartition("/")[2]], "title": "", **rest}
    options = [option for option in schema.get("anyOf", ()) if option.get("type") != "null"]
    if len(options) == 1:
        return {**resolved(options[0], root), **schema, "nullable": True}
    return {**schema, "nullable": len(options) < len(schema.get("anyOf", ()))}


def _field_type(schema: Schema, root: Schema) -> str | None:
    """None if no one type of field takes all its values, as with `int | str` or `Any`."""
    if "type" in schema:
        return "date" if schema.get("format") == "date" else _FIELD_TYPES.get(str(schema["type"]), "text")
    members = [each for each in schema.get("anyOf") or schema.get("oneOf", ()) if each.get("type") != "null"]
    if [member.get("type") for member in members] == _DECIMAL:
        return "text"
    kinds = {_field_type(resolved(member, root), root) for member in members}
    if len(kinds) == 1:
        return kinds.pop()
    return "number" if kinds == {"integer", "number"} else "text" if kinds == {"date", "text"} else None


def fits_a_form(root: Schema) -> bool:
    return all(_field_type(resolved(part, root), root) for part in resolved(root, root).get("properties", {}).values())


def field_from(name: str, schema: Schema, required: bool, root: Schema) -> DeclaredField:
    kind = _field_type(schema, root) or "text"
    usual = "" if schema.get("default") in (None, "") else f"If left empty: {jsontext.dump(schema['default'])}."
    field = {
        "name": name[:100],
        "type": kind,
        "required": required and not schema.get("nullable"),
        "label": schema.get("title", "")[:200],
        "help": " ".join(filter(None, [schema.get("description"), usual]))[:500],
    }
    if kind == "text" and (choices := schema.get("enum")):
        with suppress(ValidationError):  # too many, or alike but for their case
            return DeclaredField.model_validate({**field, "type": "choice", "choices": choices})
    return DeclaredField.model_validate(field)


def fields_from(root: Schema) -> list[DeclaredField]:
    """Empty unless the schema is that of an object with known properties."""
    schema = resolved(root, root)
    return [
        field_from(name, resolved(part, root), name in schema.get("required", ()), root)
        for name, part in schema.get("properties", {}).items()
    ]


def without_typed_dicts(annotation: Any) -> Any:
    """Pydantic refuses the standard library's `TypedDict` on Python 3.11, so a form asks for any object instead."""
    if is_typeddict(annotation):
        return dict
    arguments = tuple(map(without_typed_dicts, get_args(annotation)))
    if arguments == get_args(annotation):
        return annotation
    origin = get_origin(annotation)
    return reduce(or_, arguments) if origin in (Union, UnionType) else origin[arguments]


def _takes_null(schema: Schema) -> bool:
    is_any = not schema.keys() & {"type", "enum", "anyOf", "oneOf"}
    return is_any or bool(schema.get("nullable")) or None in schema.get("enum", ())


def without_blanks(given: Json, root: Schema, from_form: Container[str]) -> Json:
    """Drops each null that stands for a default: the type refuses it, or it is how a form says "left empty"."""
    schema = resolved(root, root)
    if not isinstance(given, dict):
        return given
    defaulted = {
        name
        for name, part in schema.get("properties", {}).items()
        if name not in schema.get("required", ()) and (name in from_form or not _takes_null(resolved(part, root)))
    }
    return {name: value for name, value in given.items() if value is not None or name not in defaulted}
