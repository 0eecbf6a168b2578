"""Every filter and test that an expression may use. Each takes the scope first, to pay for what it makes."""

from collections.abc import Callable, Hashable
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal
from itertools import pairwise
from typing import Any
from urllib.parse import quote

from jinja2.filters import do_title

from designer.common import jsontext
from designer.expressions.membership import hashable
from designer.expressions.scope import MAX_ITEMS, ExpressionError, Missing, Scope
from designer.expressions.values import (
    Operands,
    as_text,
    checked_number,
    compare,
    described,
    is_number,
    is_numeric_text,
    look_up,
    require_number,
)

_ROUNDING = {"common": ROUND_HALF_UP, "ceil": ROUND_CEILING, "floor": ROUND_FLOOR}
_EXACT = Context(prec=400)
_TRUSTED = Context(prec=15)  # the digits of a float beyond these are noise from calculating in binary


def _expect(kind: Any, word: str, value: Any) -> Any:
    if not isinstance(value, kind):
        raise ExpressionError(f"{described('it', value)}, not {word}.")
    return value


def _text(value: Any) -> Any:
    return _expect(str, "text", value)


def _list(value: Any) -> Any:
    return _expect(list, "a list", value)


def _sequence(value: Any) -> Any:
    return _expect(list | str, "a list or text", value)


def _object(value: Any) -> Any:
    return _expect(dict, "an object", value)


def _field(item: Any, attribute: Any) -> Any:
    for key in [] if attribute is None else str(attribute).split("."):
        item = look_up(item, int(key) if isinstance(item, list) and key.isdecimal() else key, "an item")
    return item


def _each(scope: Scope, items: Any) -> Any:
    for item in _list(items):
        scope.tick()
        yield item


def _number(value: Any) -> Any:
    if not isinstance(value, str):
        return require_number(value, "it", "this")
    for parse in (int, float):
        try:
            return checked_number(parse(value))
        except ValueError:
            continue
    raise ExpressionError(f"{described('it', value)}, which is not a number.")


def _round(scope: Scope, value: Any, precision: int = 0, method: str = "common") -> Any:
    """Half away from zero on the number as written, so that 2.675 gives 2.68 as on an invoice."""
    if type(precision) is not int or abs(precision) > 20 or method not in _ROUNDING:
        raise ExpressionError("round takes up to 20 places and the method common, ceil or floor.")
    exact = Decimal(repr(require_number(value, "it", "round")))
    if type(value) is float and exact.adjusted() + 1 + precision < _TRUSTED.prec:
        exact = _TRUSTED.plus(exact)  # 0.7 * 0.05 is 0.034999999999999996
    rounded = exact.quantize(Decimal(1).scaleb(-precision), _ROUNDING[method], _EXACT) or 0  # never -0
    return int(rounded) if precision <= 0 or type(value) is int else float(rounded)


def _fixed(scope: Scope, value: Any, places: int = 2) -> str:
    return f"{Decimal(repr(_round(scope, value, places))):.{max(places, 0)}f}"


def _replace(scope: Scope, value: Any, old: str, new: str) -> Any:
    scope.reserve(len(_text(value)) + value.count(_text(old)) * (len(_text(new)) - len(old)))
    return value.replace(old, new)


def _split(scope: Scope, value: Any, separator: str | None = None) -> Any:
    parts = _text(value).split(separator, MAX_ITEMS)
    if len(parts) > MAX_ITEMS:
        raise ExpressionError(f"that would make more than {MAX_ITEMS:,} items.")
    scope.reserve(8 * len(parts))
    return parts


def _join(scope: Scope, value: Any, d: str = "", attribute: Any = None) -> str:
    parts = scope.gather(as_text(_field(item, attribute)) for item in _each(scope, value))
    scope.reserve(sum(map(len, parts)) + len(_text(d)) * len(parts))
    return d.join(parts)


def _truncate(scope: Scope, value: Any, length: int = 255, end: str = "…") -> Any:
    return value if len(_text(value)) <= length else value[: max(length - len(end), 0)] + end


def _end(scope: Scope, value: Any, index: int) -> Any:
    if not _sequence(value):
        raise Missing("it is empty.")
    return value[index]


def _sort_keys(scope: Scope, items: Any, attribute: Any) -> list[Any]:
    values = (_field(item, attribute) for item in _each(scope, items))
    keys = [value.casefold() if isinstance(value, str) else value for value in values]
    if all(map(is_numeric_text, _each(scope, keys))):
        # Codes of one length, such as postcodes, are in the same order either way.
        for one, other in pairwise(_each(scope, sorted(keys))):
            if float(one) > float(other):
                raise ExpressionError(
                    f"these numbers are text, which would put {one!r} before {other!r}. "
                    "Convert them first, as with map('float')."
                )
    return keys


def _sort(scope: Scope, value: Any, reverse: bool = False, attribute: Any = None) -> list[Any]:
    keys = _sort_keys(scope, value, attribute)
    return [value[index] for index in sorted(range(len(keys)), key=keys.__getitem__, reverse=bool(reverse))]


def _extreme(pick: Callable[..., Any]) -> Callable[..., Any]:
    def choose(scope: Scope, value: Any, attribute: Any = None) -> Any:
        _end(scope, _list(value), 0)
        keys = _sort_keys(scope, value, attribute)
        return value[keys.index(pick(keys))]

    return choose


def _sum(scope: Scope, value: Any, attribute: Any = None) -> Any:
    return checked_number(sum(require_number(_field(i, attribute), "an item", "sum") for i in _each(scope, value)))


def _unique(scope: Scope, value: Any, attribute: Any = None) -> list[Any]:
    firsts: dict[Hashable, Any] = {}
    for item in _each(scope, value):
        firsts.setdefault(hashable(scope, _field(item, attribute)), item)
    return list(firsts.values())


def _map(scope: Scope, value: Any, name: str | None = None, *args: Any, attribute: Any = None) -> list[Any]:
    if name is not None and name not in FILTERS:
        raise ExpressionError(f"there is no filter {name!r}.")
    items = (_field(item, attribute) for item in _each(scope, value))
    return scope.gather(items if name is None else (apply_filter(scope, name, item, args, {}) for item in items))


def _passes(scope: Scope, item: Any, attribute: Any, test: str | None, args: tuple[Any, ...]) -> bool:
    if test is not None and test not in TESTS and test not in PRESENCE_TESTS:
        raise ExpressionError(f"there is no test {test!r}.")
    try:
        value = _field(item, attribute)
    except Missing:
        if test not in PRESENCE_TESTS:
            raise
        return test == "undefined"
    if test in PRESENCE_TESTS:
        return test == "defined"
    return bool(value if test is None else TESTS[test](scope, value, *args))


def _selecting(keep: bool) -> Callable[..., Any]:
    def select(scope: Scope, value: Any, attribute: Any, test: str | None = None, *args: Any) -> list[Any]:
        return [item for item in _each(scope, value) if _passes(scope, item, attribute, test, args) == keep]

    return select


def _from_json(scope: Scope, value: Any) -> Any:
    # An empty list is two bytes of text and sixty of memory.
    containers = _text(value).count("[") + value.count("{")
    if containers > MAX_ITEMS:
        raise ExpressionError(f"that would make more than {MAX_ITEMS:,} items.")
    scope.reserve(len(value))
    return jsontext.parse_untrusted(value)


def _url_encode(scope: Scope, value: Any) -> str:
    text = as_text(value).encode()
    scope.reserve(3 * len(text))
    return quote(text, safe="")


def _title(scope: Scope, value: Any) -> str:
    scope.reserve(50 * len(_text(value)))  # it is slow, and makes an object for each word
    return do_title(value)


FILTERS: dict[str, Callable[..., Any]] = {
    "abs": lambda scope, value: abs(require_number(value, "it", "abs")),
    "capitalize": lambda scope, value: _text(value).capitalize(),
    "count": lambda scope, value: len(_expect(list | str | dict, "a list, text or object", value)),
    "first": lambda scope, value: _end(scope, value, 0),
    "fixed": _fixed,
    "float": lambda scope, value: float(_number(value)),
    "fromjson": _from_json,
    "int": lambda scope, value: int(_number(value)),
    "items": lambda scope, value: [list(pair) for pair in _object(value).items()],
    "join": _join,
    "keys": lambda scope, value: list(_object(value)),
    "last": lambda scope, value: _end(scope, value, -1),
    "list": lambda scope, value: list(_expect(list | dict, "a list or an object", value)),
    "lower": lambda scope, value: _text(value).lower(),
    "map": _map,
    "max": _extreme(max),
    "min": _extreme(min),
    "reject": lambda scope, value, *test: _selecting(False)(scope, value, None, *test),
    "rejectattr": _selecting(False),
    "replace": _replace,
    "reverse": lambda scope, value: _sequence(value)[::-1],
    "round": _round,
    "select": lambda scope, value, *test: _selecting(True)(scope, value, None, *test),
    "selectattr": _selecting(True),
    "sort": _sort,
    "split": _split,
    "string": lambda scope, value: as_text(value),
    "sum": _sum,
    "title": _title,
    "tojson": lambda scope, value: jsontext.dump(value),
    "trim": lambda scope, value: _text(value).strip(),
    "truncate": _truncate,
    "unique": _unique,
    "upper": lambda scope, value: _text(value).upper(),
    "urlencode": _url_encode,
    "values": lambda scope, value: list(_object(value).values()),
}
FILTERS["length"] = FILTERS["count"]


def apply_filter(scope: Scope, name: str, value: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    result = FILTERS[name](scope, value, *args, **kwargs)
    scope.reserve(len(result) if isinstance(result, str | list) else 0)
    return result


def _comparing(name: str) -> Callable[[Scope, Any, Any], bool]:
    return lambda scope, value, other: compare(scope, name, value, other, Operands("the value", "the other value"))


PRESENCE_TESTS = ("defined", "undefined")
TESTS: dict[str, Callable[..., bool]] = {
    "none": lambda scope, value: value is None,
    "null": lambda scope, value: value is None,
    "true": lambda scope, value: value is True,
    "false": lambda scope, value: value is False,
    "boolean": lambda scope, value: type(value) is bool,
    "number": lambda scope, value: is_number(value),
    "integer": lambda scope, value: type(value) is int,
    "string": lambda scope, value: isinstance(value, str),
    "list": lambda scope, value: isinstance(value, list),
    "mapping": lambda scope, value: isinstance(value, dict),
    "even": lambda scope, value: require_number(value, "it", "even") % 2 == 0,
    "odd": lambda scope, value: require_number(value, "it", "odd") % 2 == 1,
    "divisibleby": lambda scope, value, divisor: require_number(value, "it", "divisibleby") % divisor == 0,
    "startingwith": lambda scope, value, prefix: _text(value).startswith(_text(prefix)),
    "endingwith": lambda scope, value, suffix: _text(value).endswith(_text(suffix)),
    **{
        spelling: _comparing(name)
        for name, spellings in {
            "eq": ("eq", "equalto", "=="),
            "ne": ("ne", "!="),
            "gt": ("gt", ">"),
            "gteq": ("ge", ">="),
            "lt": ("lt", "<"),
            "lteq": ("le", "<="),
            "in": ("in",),
        }.items()
        for spelling in spellings
    },
}
