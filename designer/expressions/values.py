"""Look-ups and operators. None converts silently: a wrong type is an error that names the operand."""

import operator
import re
from collections.abc import Callable
from difflib import get_close_matches
from math import isfinite
from typing import Any, NamedTuple

from designer.common import jsontext
from designer.common.jsontext import kind_of
from designer.expressions.membership import is_among
from designer.expressions.scope import ExpressionError, Missing, Scope

_MAX_INTEGER_BITS = 1024
_NUMERIC_TEXT = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)\s*")
_CONVERT = "Declare its type on the start node, or convert it with | float or | int."


class Operands(NamedTuple):
    """How the two sides of an operator were written."""

    left: str
    right: str


def is_number(value: Any) -> bool:
    return type(value) is int or type(value) is float


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else jsontext.dump(value)


def described(label: str, value: Any) -> str:
    shown = f" ({jsontext.storable_text(jsontext.dump(value[:41]), 40)})" if isinstance(value, str) else ""
    return f"{label} is {kind_of(value)}{shown}"


class _MissingKey(Missing):
    """Its text is made only if it is shown: a loop may test thousands of keys with `default` or `is defined`."""

    def __str__(self) -> str:
        container, key, label = self.args
        return f"{label} has no key {as_text(key)[:100]!r}. {keys_hint(key, list(container))}"


def look_up(container: Any, key: Any, label: str) -> Any:
    if isinstance(container, dict):
        name = str(key) if type(key) is int else key
        if isinstance(name, str) and name in container:
            return container[name]
        raise _MissingKey(container, name, label)
    if isinstance(container, list | str) and type(key) is int:
        if -len(container) <= key < len(container):
            return container[key]
        raise Missing(f"{label} has no item {key}: its length is {len(container)}.")
    raise Missing(f"{described(label, container)}, so it has no key {as_text(key)[:100]!r}.")


def keys_hint(wanted: Any, keys: list[str]) -> str:
    if not keys:
        return "It is empty."
    shown = [key[:60] for key in keys[:30]]
    close = get_close_matches(wanted[:60], shown, 1) if isinstance(wanted, str) else []
    listed = f"Its keys are: {', '.join(shown)}{', …' if len(keys) > len(shown) else ''}."
    return f"Did you mean {close[0]!r}? {listed}" if close else listed


def checked_number(value: Any) -> Any:
    if type(value) is int and value.bit_length() <= _MAX_INTEGER_BITS:
        return value
    if type(value) is float and isfinite(value):
        return value
    raise ExpressionError("The result is too large, or is not a real number.")


def require_number(value: Any, label: str, purpose: str) -> Any:
    if not is_number(value):
        advice = f" {_CONVERT}" if isinstance(value, str) else ""
        raise ExpressionError(f"{described(label, value)}, but {purpose} needs a number.{advice}")
    return value


def _power(base: Any, exponent: Any) -> Any:
    if type(base) is int and abs(base) > 1 and exponent > _MAX_INTEGER_BITS:
        raise OverflowError
    return base**exponent


_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": _power,
}


def calculate(scope: Scope, symbol: str, left: Any, right: Any, written: Operands) -> Any:
    if symbol == "+" and type(left) is type(right) and isinstance(left, str | list):
        if is_numeric_text(left) and is_numeric_text(right):
            raise ExpressionError(f"{described(written.left, left)}. {_CONVERT} To join texts, use ~.")
        scope.gather((left, right))
        return left + right
    require_number(left, written.left, symbol)
    require_number(right, written.right, symbol)
    try:
        return checked_number(_ARITHMETIC[symbol](left, right))
    except ZeroDivisionError:
        raise ExpressionError(f"Cannot divide by zero in {written.left} {symbol} {written.right}.") from None
    except OverflowError:
        raise ExpressionError(f"{written.left} {symbol} {written.right} is too large.") from None


def is_numeric_text(value: Any) -> bool:
    return isinstance(value, str) and len(value) < 400 and _NUMERIC_TEXT.fullmatch(value) is not None


_ORDER: dict[str, Callable[[Any, Any], bool]] = {
    "gt": operator.gt,
    "gteq": operator.ge,
    "lt": operator.lt,
    "lteq": operator.le,
}


def compare(scope: Scope, name: str, left: Any, right: Any, written: Operands) -> bool:
    if name in ("in", "notin"):
        return _contains(scope, right, left, written) == (name == "in")
    if name in ("eq", "ne"):
        _refuse_lookalikes(left, right, written)
        return bool(left == right) == (name == "eq")
    if isinstance(left, str) and isinstance(right, str) and not (is_numeric_text(left) and is_numeric_text(right)):
        return _ORDER[name](left, right)
    require_number(left, written.left, "this comparison")
    return _ORDER[name](left, require_number(right, written.right, "this comparison"))


def _refuse_lookalikes(left: Any, right: Any, written: Operands) -> None:
    """`"250" == 250` and `"true" == true` would be quietly false."""
    for text, other, label in ((left, right, written.left), (right, left, written.right)):
        if (is_number(other) and is_numeric_text(text)) or (type(other) is bool and _is_boolean_text(text)):
            raise ExpressionError(
                f"{described(label, text)}, but it is compared with {kind_of(other)}. "
                "Declare its type on the start node, or convert one side."
            )


def _is_boolean_text(value: Any) -> bool:
    return isinstance(value, str) and len(value) < 6 and value.lower() in ("true", "false")


def _contains(scope: Scope, container: Any, item: Any, written: Operands) -> bool:
    if isinstance(container, list):
        if is_among(scope, item, container):
            return True
        if container:
            _refuse_lookalikes(item, container[0], Operands(written.left, f"{written.right}[0]"))
        return False
    if isinstance(container, str | dict) and isinstance(item, str):
        return item in container
    raise ExpressionError(
        f"Cannot test with 'in': {described(written.left, item)} and {described(written.right, container)}."
    )


def truth(value: Any, label: str) -> bool:
    if _is_boolean_text(value) and value.lower() == "false":
        raise ExpressionError(
            f"{described(label, value)}, which would count as true. Declare it as a boolean, or compare it with a text."
        )
    return bool(value)
