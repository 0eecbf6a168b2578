"""Turn a template's text, `if` and `for` into closures."""

from collections.abc import Callable, Iterator
from typing import Any

from jinja2 import nodes

from designer.expressions.compiler import ROOT_NAMES, Compiler, unsupported, written
from designer.expressions.scope import ExpressionError, Scope
from designer.expressions.values import described

# Gives pieces of text, each with whether it is a value (True) or the template's own text.
Write = Callable[[Scope], Iterator[tuple[Any, bool]]]


def block(compiler: Compiler, body: list[nodes.Node]) -> Write:
    statements = [_statement(compiler, node) for node in body]
    return lambda scope: (piece for statement in statements for piece in statement(scope))


def _statement(compiler: Compiler, node: nodes.Node) -> Write:
    if isinstance(node, nodes.If):
        return _branches(compiler, node)
    if isinstance(node, nodes.For) and not node.recursive:
        return _loop(compiler, node)
    if not isinstance(node, nodes.Output):
        raise unsupported(node)
    parts = [part.data if isinstance(part, nodes.TemplateData) else compiler.expression(part) for part in node.nodes]
    return lambda scope: ((part, False) if isinstance(part, str) else (part(scope), True) for part in parts)


def _branches(compiler: Compiler, node: nodes.If) -> Write:
    branches = [(compiler.condition(branch.test), block(compiler, branch.body)) for branch in (node, *node.elif_)]
    otherwise = block(compiler, node.else_)
    return lambda scope: next((body for test, body in branches if test(scope)), otherwise)(scope)


def _loop(compiler: Compiler, node: nodes.For) -> Write:
    compiler.loops = True
    unpacks = isinstance(node.target, nodes.Tuple)
    targets: list[Any] = node.target.items if isinstance(node.target, nodes.Tuple) else [node.target]
    if not all(isinstance(target, nodes.Name) and target.name not in ROOT_NAMES for target in targets):
        raise ExpressionError(f"A loop's variables must be plain names other than {', '.join(ROOT_NAMES)}.")
    names = [target.name for target in targets]
    source, label, when_empty = compiler.expression(node.iter), written(node.iter), block(compiler, node.else_)
    outer = compiler.locals
    compiler.locals = [*outer, *names]
    keep = compiler.condition(node.test) if node.test else None
    compiler.locals.append("loop")
    body = block(compiler, node.body)
    compiler.locals = outer

    def bound(scope: Scope, item: Any) -> Scope:
        scope.tick()
        if unpacks and not (isinstance(item, list) and len(item) == len(names)):
            raise ExpressionError(f"Each item of {label} must be a list of {len(names)} values.")
        scope.names.update(zip(names, item if unpacks else [item], strict=True))
        return scope

    def write(scope: Scope) -> Iterator[tuple[Any, bool]]:
        items = source(scope)
        if not isinstance(items, list | dict):
            raise ExpressionError(f"{described(label, items)}, so there is nothing to loop over.")
        before, scope.names = scope.names, dict(scope.names)
        items = [item for item in items if keep(bound(scope, item))] if keep else items
        for index, item in enumerate(items):
            place = {"index": index + 1, "index0": index, "first": not index, "last": index == len(items) - 1}
            scope.names["loop"] = {**place, "length": len(items)}
            yield from body(bound(scope, item))
        scope.names = before
        if not items:
            yield from when_empty(scope)

    return write
