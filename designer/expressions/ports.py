"""Find where an expression asks by which port a node was left, so that a name that no port has can be reported."""

from collections.abc import Iterator
from itertools import pairwise

from jinja2 import nodes

Compared = tuple[str, tuple[str, ...], str]  # a node's id, a path under nodes.ID, and the text


def _path(node: nodes.Node) -> tuple[str, ...]:
    if isinstance(node, nodes.Name):
        return (node.name,)
    if isinstance(node, nodes.Getattr):
        return (*_path(node.node), node.attr)
    if isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Const):
        return (*_path(node.node), str(node.arg.value))
    return ("",)


def _sides(comparison: nodes.Compare) -> Iterator[tuple[nodes.Node, nodes.Node]]:
    terms = [comparison.expr, *(operand.expr for operand in comparison.ops)]
    for (left, right), operand in zip(pairwise(terms), comparison.ops, strict=True):
        if operand.op in ("eq", "ne"):
            yield from ((left, right), (right, left))
        elif operand.op in ("in", "notin") and isinstance(right, nodes.List | nodes.Tuple):
            yield from ((left, item) for item in right.items)


def ports_named_in(comparison: nodes.Compare) -> Iterator[Compared]:
    """All that may be ports. Only the node's kind knows which of its details give one."""
    for subject, name in _sides(comparison):
        if isinstance(name, nodes.Const) and isinstance(name.value, str):
            path = _path(subject)
            if path[0] == "nodes" and len(path) > 2:
                yield path[1], path[2:], name.value
