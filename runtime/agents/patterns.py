"""JSON Schema's keywords that match patterns, with a time limit. `re` has none, and one bad pattern holds the GIL."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import jsonschema
import regex

_SECONDS = 0.25

# For checking a schema itself: `re` refuses patterns that JSON Schema allows, such as \p{L}.
FORMATS = jsonschema.FormatChecker(())
FORMATS.checks("regex", regex.error)(lambda text: not isinstance(text, str) or bool(regex.compile(text)))


def _matches(pattern: str, text: str) -> bool:
    try:
        return regex.search(pattern, text, timeout=_SECONDS) is not None
    except TimeoutError:
        raise ValueError(f"matching the pattern {pattern[:100]!r} took too long") from None


@cache
def with_bounded_patterns(cls: Any) -> Any:
    def pattern(validator: Any, expected: str, value: Any, schema: Any) -> Iterator[Any]:
        if isinstance(value, str) and not _matches(expected, value):
            yield jsonschema.ValidationError(f"{value!r} does not match {expected!r}")

    def pattern_properties(validator: Any, rules: dict[str, Any], value: Any, schema: Any) -> Iterator[Any]:
        for key in value if isinstance(value, dict) else ():
            for expected, rule in rules.items():
                if _matches(expected, key):
                    yield from validator.descend(value[key], rule, path=key)

    def additional_properties(validator: Any, rule: Any, value: Any, schema: Any) -> Iterator[Any]:
        if isinstance(value, dict):
            matched = [key for key in value if any(_matches(each, key) for each in schema.get("patternProperties", ()))]
            named = {"properties": dict.fromkeys([*schema.get("properties", ()), *matched])}
            yield from cls.VALIDATORS["additionalProperties"](validator, rule, value, named)

    bounded = {
        "pattern": pattern,
        "patternProperties": pattern_properties,
        "additionalProperties": additional_properties,
    }
    return jsonschema.validators.extend(cls, bounded)  # type: ignore[no-untyped-call]
