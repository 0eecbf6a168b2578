"""Check what a model wrote against a Python type or a JSON schema. The validators are imported on first use."""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any


class Schema:
    def __init__(self, described: Any) -> None:
        """`described` is a JSON schema, or a type that pydantic can validate."""
        self._adapter: Any = None
        if isinstance(described, Mapping):
            self.json: dict[str, Any] = dict(described)
            self._validator = _json_validator(json.dumps(self.json))
        else:
            from pydantic import TypeAdapter

            self._adapter = TypeAdapter(described)
            self.json = self._adapter.json_schema()

    def parse(self, text: str) -> Any:
        """The value that `text` holds. Raises `ValueError`, in words that a model can act on."""
        try:
            value = json.loads(text, parse_constant=_refuse_constant)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"not valid JSON: {error}") from None
        if self._adapter is None:
            problems = [(each.absolute_path, each.message) for each in self._validator.iter_errors(value)]
        else:
            from pydantic import ValidationError

            try:
                return self._adapter.validate_json(text)
            except ValidationError as error:
                problems = [(each["loc"], each["msg"]) for each in error.errors()]
        if problems:
            raise ValueError("; ".join(f"{'.'.join(map(str, path)) or 'value'}: {why}" for path, why in problems[:10]))
        return value


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a number")


def check_json_schema(schema: Mapping[str, Any]) -> None:
    """Raises `ValueError` unless an agent can use it, as a `response_format` or as a tool's parameters."""
    Schema(schema)


@lru_cache(maxsize=512)
def _json_validator(text: str) -> Any:
    """Kept, because checking a schema costs far more than checking a value against it."""
    import jsonschema  # type: ignore[import-untyped, unused-ignore]
    from referencing import Registry

    from runtime.agents.patterns import FORMATS, with_bounded_patterns

    schema = json.loads(text)
    try:
        cls: Any = jsonschema.validators.validator_for(schema)
        cls.check_schema(schema, format_checker=FORMATS)
    except jsonschema.SchemaError as error:
        raise ValueError(f"Not a valid JSON schema: {error.message[:300]}") from None
    except (TypeError, AttributeError, RecursionError):  # its $schema is no text, or it is nested too deeply
        raise ValueError("Not a valid JSON schema.") from None
    own = {key: value for key, value in schema.items() if key != "$schema"}  # it would bring the plain class back
    return with_bounded_patterns(cls)(own, registry=Registry())  # the default registry would fetch a remote $ref


def as_text(value: Any) -> str:
    """A value as a model or a chat should read it."""
    if isinstance(value, str):
        return value
    from pydantic_core import to_jsonable_python

    return json.dumps(to_jsonable_python(value, fallback=str, bytes_mode="base64"), ensure_ascii=False)


def without_fence(text: str) -> str:
    """Models often put JSON in a Markdown code block."""
    text = text.strip()
    if text.startswith("```") and text.endswith("```") and "\n" in text:
        return text[text.index("\n") : -3]
    return text
