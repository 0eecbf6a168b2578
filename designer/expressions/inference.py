"""What declared types say about an expression before it runs. It reports only what could never work."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from jinja2 import nodes

from designer.common.jsontext import Json, kind_of
from designer.expressions.compiler import written
from designer.expressions.templates import Condition, Expression, lone_expression, parse

NUMBER, TEXT, BOOLEAN, LIST, OBJECT = kind_of(0), kind_of(""), kind_of(True), kind_of([]), kind_of({})

# Gives the type, in the words of `kind_of`, of a path such as "input.total".
Known = Callable[[str], str | None]

_LONGEST_KEPT = 500  # characters of a source


def _path(node: nodes.Node) -> str:
    if isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Const):
        return f"{_path(node.node)}.{node.arg.value}"
    if isinstance(node, nodes.Getattr):
        return f"{_path(node.node)}.{node.attr}"
    return node.name if isinstance(node, nodes.Name) else "?"


def _is_arithmetic(node: nodes.Node) -> bool:
    return isinstance(node, nodes.BinExpr) and not isinstance(node, nodes.And | nodes.Or)


def _type(node: nodes.Node, known: Known) -> str | None:
    if isinstance(node, nodes.Const):
        return None if node.value is None else kind_of(node.value)
    if isinstance(node, nodes.BinExpr) and _is_arithmetic(node):
        return _type(node.left, known) if node.operator == "+" else NUMBER
    fixed: dict[type, str] = {nodes.Compare: BOOLEAN, nodes.Concat: TEXT, nodes.List: LIST, nodes.Dict: OBJECT}
    return fixed.get(type(node)) or known(_path(node))


def result_type(source: Json, known: Known) -> str | None:
    """Of a valid `ValueTemplate`. None when only a run can tell."""
    if not isinstance(source, str):
        return None if source is None else kind_of(source)
    lone = _parsed(source).lone
    return TEXT if lone is None else _type(lone, known)


def _strings_in(value: Json) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(part)


def _operations(tree: nodes.Node) -> Iterator[tuple[nodes.Node, str, nodes.Node]]:
    for node in tree.find_all((nodes.BinExpr, nodes.Compare)):
        if isinstance(node, nodes.Compare):
            yield node.expr, node.ops[0].op, node.ops[0].expr
        elif isinstance(node, nodes.BinExpr) and _is_arithmetic(node):
            yield node.left, node.operator, node.right


class _Parsed(NamedTuple):
    lone: nodes.Node | None
    operations: list[tuple[nodes.Node, str, nodes.Node]]


def _parse(source: str) -> _Parsed:
    body = parse(source)
    return _Parsed(lone_expression(body), list(_operations(nodes.Template(body))))


_kept = lru_cache(maxsize=8192)(_parse)


def _parsed(source: str) -> _Parsed:
    """Kept, because each save checks every expression of the draft."""
    return (_kept if len(source) <= _LONGEST_KEPT else _parse)(source)


def mismatches(expression: Expression, known: Known) -> Iterator[str]:
    for source in _strings_in(expression.source):
        is_bare = isinstance(expression, Condition) and not source.strip().startswith("{{")
        for left, operator, right in _parsed(f"{{{{ {source} }}}}" if is_bare else source).operations:
            for side, other in ((left, right), (right, left)):
                declared, given = known(_path(side)), _type(other, known)
                if declared is None or operator in ("in", "notin"):
                    continue
                if operator in ("-", "*", "/", "//", "%", "**") and declared != NUMBER:
                    fault = f"{operator} needs a number"
                elif given not in (None, declared):
                    fault = f"it is {'compared' if operator.isalpha() else 'combined'} with {given}"
                else:
                    continue
                yield f"{written(side)} is {declared}, but {fault}. Change its type, or convert it."
                break
