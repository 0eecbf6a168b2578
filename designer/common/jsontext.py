"""JSON as text. It is stored as text too, which keeps key order, large integers and NUL on every database."""

import json
import re
from typing import Any

import pydantic_core

Json = Any

_MEDIA_TYPE = re.compile(r"[/+-]json(-[\d.]+)?$")  # also as in application/x-amz-json-1.1


class Unwritable(ValueError):
    """The value has a lone surrogate, NaN, or more than 255 levels."""


def is_media_type(media_type: str) -> bool:
    """Give it in lower case, without parameters."""
    return _MEDIA_TYPE.search(media_type) is not None


def dump(value: Json) -> str:
    """Compact JSON on one line."""
    try:
        return pydantic_core.to_json(value).decode()
    except ValueError as error:
        cause = "is nested too deeply" if "depth" in str(error) else "holds text that is not valid Unicode"
        raise Unwritable(f"The value {cause}.") from error


def load(text: str) -> Json:
    """Read what `dump` wrote."""
    return json.loads(text)


def parse_untrusted(raw: bytes | str) -> Json:
    """Read JSON from outside. Raises `ValueError`, naming the cause, for whatever could not be stored."""
    text = raw.decode("utf-8-sig") if isinstance(raw, bytes) else raw
    try:
        value = pydantic_core.from_json(text)
    except ValueError as error:
        cause = str(error).replace("recursion limit exceeded", "nested more than 200 levels deep")
        if "surrogate" in cause or "hex escape" in cause:
            cause = f"a \\u escape is broken or is a lone surrogate ({cause})"
        raise ValueError(cause) from error
    require_finite(pydantic_core.to_json(value))
    return value


def require_finite(written: bytes) -> None:
    if b"NaN" in written or b"Infinity" in written:  # perhaps only inside a string
        try:
            pydantic_core.from_json(written, allow_inf_nan=False)
        except ValueError:
            raise Unwritable("NaN and Infinity are not JSON numbers") from None


def kind_of(value: Json) -> str:
    """A value's type, in the words of error messages."""
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true or false"
    if isinstance(value, int | float):
        return "a number"
    return "text" if isinstance(value, str) else "a list" if isinstance(value, list) else "an object"


def storable_text(text: str, limit: int) -> str:
    """`text` fit for a text column: no NUL, no lone surrogate, at most `limit` characters."""
    if len(text) > limit:
        text = text[: limit - 1] + "…"
    return text.replace("\0", "\ufffd").encode(errors="replace").decode()
