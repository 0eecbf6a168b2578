"""Find where an expression asks by which port a node was left, so that a name that no port has can be reported."""

from collections.abc import Iterator
from itertools import pairwise

from jinja2 import nodes

PORT_PATHS = (("port",), ("decision", "outcome"))  # under nodes.ID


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


def ports_named_in(comparison: nodes.Compare) -> Iterator[tuple[str, str]]:
    """Pairs of a node's id and a name."""
    for subject, name in _sides(comparison):
        if isinstance(name, nodes.Const) and isinstance(name.value, str):
            path = _path(subject)
            if path[0] == "nodes" and path[2:] in PORT_PATHS:
                yield path[1], name.value
