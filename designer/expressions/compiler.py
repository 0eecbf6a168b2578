"""Turn the expressions in Jinja's syntax tree into closures. A construct with no method here is not in the language."""

from collections.abc import Callable
from functools import cache
from inspect import signature
from typing import Any

from jinja2 import nodes

from designer.expressions.filters import FILTERS, PRESENCE_TESTS, TESTS, apply_filter
from designer.expressions.ports import Compared, ports_named_in
from designer.expressions.scope import ExpressionError, Missing, Scope
from designer.expressions.values import (
    Operands,
    as_text,
    calculate,
    checked_number,
    compare,
    described,
    keys_hint,
    look_up,
    require_number,
    truth,
)

Evaluate = Callable[[Scope], Any]

ROOT_NAMES = ("input", "nodes", "vars", "run")
_MAX_RANGE = 100_000


def written(node: nodes.Node) -> str:
    """An expression as its author would recognise it, for error messages."""
    if isinstance(node, nodes.Name):
        return node.name
    if isinstance(node, nodes.Const):
        return repr(node.value)[:40]
    if isinstance(node, nodes.Getattr):
        return f"{written(node.node)}.{node.attr}"
    if isinstance(node, nodes.Getitem):
        return f"{written(node.node)}[{written(node.arg)}]"
    if isinstance(node, nodes.Filter) and node.node is not None:
        return f"{written(node.node)} | {node.name}"
    return "(…)"


class Compiler:
    def __init__(self) -> None:
        self.references: set[str] = set()
        self.ports: set[Compared] = set()
        self.roots: set[str] = set()
        self.variables: set[str] = set()  # those read by name
        self.reads_all_variables = False
        self.loops = False
        self.locals: list[str] = []  # the variables of the loops around

    def expression(self, node: nodes.Node) -> Evaluate:
        if isinstance(node, nodes.BinExpr) and not isinstance(node, nodes.And | nodes.Or):
            return self._arithmetic(node)
        build: Callable[[Any], Evaluate] | None = getattr(self, f"_{type(node).__name__.lower()}", None)
        if build is None or not isinstance(node, nodes.Expr):
            raise unsupported(node)
        return build(node)

    def condition(self, node: nodes.Node) -> Callable[[Scope], bool]:
        evaluate, label = self.expression(node), written(node)
        return lambda scope: truth(evaluate(scope), label)

    def _const(self, node: nodes.Const) -> Evaluate:
        value = checked_number(node.value) if type(node.value) in (int, float) else node.value
        return lambda scope: value

    def _name(self, node: nodes.Name) -> Evaluate:
        name = node.name
        if name not in self.locals:
            if name == "null":
                return lambda scope: None
            if name == "nodes":
                raise ExpressionError("Name a node after 'nodes', as in nodes.price.output.")
            if name not in ROOT_NAMES:
                raise ExpressionError(
                    f"Unknown name {name!r}. Start with {', '.join(ROOT_NAMES)}: for example, input.{name}."
                )
            self.roots.add(name)
            self.reads_all_variables |= name == "vars"
        return lambda scope: scope.names[name]

    def _getattr(self, node: nodes.Getattr) -> Evaluate:
        return self._key(node.node, node.attr)

    def _key(self, parent: nodes.Node, key: Any) -> Evaluate:
        if isinstance(parent, nodes.Name) and parent.name == "nodes" and "nodes" not in self.locals:
            return self._node_reference(str(key))
        if isinstance(parent, nodes.Name) and parent.name == "vars":
            self.roots.add("vars")
            self.variables.add(str(key))
            return lambda scope: look_up(scope.names["vars"], key, "vars")
        container, label = self.expression(parent), written(parent)
        return lambda scope: look_up(container(scope), key, label)

    def _node_reference(self, node_id: str) -> Evaluate:
        self.references.add(node_id)

        def visit(scope: Scope) -> Any:
            if node_id not in scope.names["nodes"]:
                raise Missing(
                    f"The node {node_id!r} has not run on the way here. Test with: nodes.{node_id} is defined"
                )
            return scope.names["nodes"][node_id]

        return visit

    def _getitem(self, node: nodes.Getitem) -> Evaluate:
        if isinstance(node.arg, nodes.Const):
            return self._key(node.node, node.arg.value)
        container, label = self.expression(node.node), written(node.node)
        if not isinstance(node.arg, nodes.Slice):
            key = self.expression(node.arg)
            return lambda scope: look_up(container(scope), key(scope), label)
        bounds = [self.expression(b or nodes.Const(None)) for b in (node.arg.start, node.arg.stop, node.arg.step)]

        def sliced(scope: Scope) -> Any:
            value, limits = container(scope), [bound(scope) for bound in bounds]
            if not isinstance(value, list | str):
                raise ExpressionError(f"{described(label, value)}, which cannot be sliced.")
            if limits[2] == 0 or any(limit is not None and type(limit) is not int for limit in limits):
                raise ExpressionError(f"A slice of {label} needs whole numbers.")
            part = value[slice(*limits)]
            scope.reserve(len(part))
            return part

        return sliced

    def _list(self, node: nodes.List) -> Evaluate:
        items = [self.expression(item) for item in node.items]
        return lambda scope: scope.gather(item(scope) for item in items)

    _tuple = _list

    def _dict(self, node: nodes.Dict) -> Evaluate:
        sides = [self.expression(side) for pair in node.items for side in (pair.key, pair.value)]

        def build(scope: Scope) -> dict[str, Any]:
            parts = scope.gather(side(scope) for side in sides)
            return dict(zip(map(as_text, parts[::2]), parts[1::2], strict=True))

        return build

    def _concat(self, node: nodes.Concat) -> Evaluate:
        parts = [self.expression(part) for part in node.nodes]
        return lambda scope: "".join(scope.gather(as_text(part(scope)) for part in parts))

    def _condexpr(self, node: nodes.CondExpr) -> Evaluate:
        test, then = self.condition(node.test), self.expression(node.expr1)
        otherwise = self.expression(node.expr2 or nodes.Const(None))
        return lambda scope: then(scope) if test(scope) else otherwise(scope)

    def _and(self, node: nodes.BinExpr) -> Evaluate:
        left, right, label = self.expression(node.left), self.expression(node.right), written(node.left)
        decisive = isinstance(node, nodes.Or)
        return lambda scope: value if truth(value := left(scope), label) is decisive else right(scope)

    _or = _and

    def _not(self, node: nodes.Not) -> Evaluate:
        test = self.condition(node.node)
        return lambda scope: not test(scope)

    def _neg(self, node: nodes.UnaryExpr) -> Evaluate:
        operand, label, sign = self.expression(node.node), written(node.node), -1 if node.operator == "-" else 1
        return lambda scope: sign * require_number(operand(scope), label, "a sign")

    _pos = _neg

    def _arithmetic(self, node: nodes.BinExpr) -> Evaluate:
        left, right, symbol = self.expression(node.left), self.expression(node.right), node.operator
        labels = Operands(written(node.left), written(node.right))
        return lambda scope: calculate(scope, symbol, left(scope), right(scope), labels)

    def _compare(self, node: nodes.Compare) -> Evaluate:
        if "nodes" not in self.locals:
            self.ports.update(ports_named_in(node))
        sides = [node.expr, *(operand.expr for operand in node.ops)]
        first = self.expression(node.expr)
        links = [
            (operand.op, self.expression(operand.expr), Operands(written(before), written(operand.expr)))
            for before, operand in zip(sides, node.ops, strict=False)
        ]

        def holds(scope: Scope) -> bool:
            left = first(scope)
            for name, evaluate, labels in links:
                right = evaluate(scope)
                scope.tick()
                if not compare(scope, name, left, right, labels):
                    return False
                left = right
            return True

        return holds

    def _arguments(self, node: Any) -> Callable[[Scope], tuple[list[Any], dict[str, Any]]]:
        if node.dyn_args or node.dyn_kwargs:
            raise ExpressionError("Arguments cannot be unpacked with * or **.")
        args = [self.expression(arg) for arg in node.args]
        kwargs = {keyword.key: self.expression(keyword.value) for keyword in node.kwargs}
        return lambda scope: ([arg(scope) for arg in args], {key: arg(scope) for key, arg in kwargs.items()})

    def _applied(self, node: Any, apply: Callable[[Scope, Any, list[Any], dict[str, Any]], Any]) -> Evaluate:
        subject, arguments = self.expression(node.node), self._arguments(node)
        label = f"Cannot apply {node.name} to {written(node.node)}"

        def evaluate(scope: Scope) -> Any:
            value, (args, kwargs) = subject(scope), arguments(scope)
            scope.tick()
            try:
                return apply(scope, value, args, kwargs)
            except Missing as error:
                # If one item lacks a key, a `default` further on must not stand in for all the others.
                raise (ExpressionError if value else Missing)(f"{label}: {error}") from None
            except TypeError:
                raise ExpressionError(f"{label}: its arguments or its items are of the wrong kind.") from None
            except (ValueError, ArithmeticError) as error:
                raise ExpressionError(f"{label}: {error}") from None

        return evaluate

    def _filter(self, node: nodes.Filter) -> Evaluate:
        name = node.name
        if name in ("default", "d"):
            return self._default(node)
        if name not in FILTERS:
            hint = keys_hint(name, sorted(FILTERS)).partition("Its keys")[0]
            raise ExpressionError(f"There is no filter {name!r}. {hint}".strip())
        _check_arguments(node, FILTERS[name])
        return self._applied(node, lambda scope, value, args, kwargs: apply_filter(scope, name, value, args, kwargs))

    def _default(self, node: nodes.Filter) -> Evaluate:
        if node.kwargs or node.node is None or len(node.args) > 2:
            raise ExpressionError("Write default(fallback), or default(fallback, true) to replace empty values too.")
        subject = self.expression(node.node)
        given = [*node.args, *(nodes.Const(""), nodes.Const(False))[len(node.args) :]]
        fallback, when_empty = map(self.expression, given)

        def evaluate(scope: Scope) -> Any:
            try:
                value = subject(scope)
            except Missing:
                return fallback(scope)
            return fallback(scope) if not value and when_empty(scope) else value

        return evaluate

    def _test(self, node: nodes.Test) -> Evaluate:
        name = node.name
        if name in TESTS:
            _check_arguments(node, TESTS[name])
            return self._applied(node, lambda scope, value, args, kwargs: TESTS[name](scope, value, *args, **kwargs))
        if name not in PRESENCE_TESTS:
            raise ExpressionError(f"There is no test {name!r}.")
        subject = self.expression(node.node)

        def is_present(scope: Scope) -> bool:
            try:
                subject(scope)
            except Missing:
                return name == "undefined"
            return name == "defined"

        return is_present

    def _call(self, node: nodes.Call) -> Evaluate:
        if not (isinstance(node.node, nodes.Name) and node.node.name == "range"):
            raise ExpressionError(f"{written(node.node)} cannot be called. Use a filter, as in input.name | upper.")
        self.loops = True
        arguments = self._arguments(node)

        def count(scope: Scope) -> list[int]:
            args, kwargs = arguments(scope)
            if kwargs or not 1 <= len(args) <= 3 or any(type(arg) is not int for arg in args) or args[2:] == [0]:
                raise ExpressionError("range takes one to three whole numbers.")
            numbers = range(*args)
            if numbers[_MAX_RANGE:]:
                raise ExpressionError(f"range may give at most {_MAX_RANGE:,} numbers.")
            scope.reserve(8 * len(numbers))
            return list(numbers)

        return count


_signature = cache(signature)


def _check_arguments(node: nodes.Filter | nodes.Test, function: Callable[..., Any]) -> None:
    """Some of Jinja's arguments are not in this language, and a run would be late to say so."""
    takes = _signature(function)
    try:
        takes.bind("scope", "value", *node.args, **{str(keyword.key): None for keyword in node.kwargs})
    except TypeError:
        names = ", ".join(name for name in list(takes.parameters)[2:] if name != "args")
        raise ExpressionError(
            f"These arguments do not fit. {node.name} takes{f': {names}' if names else ' no arguments'}."
        ) from None


def unsupported(node: nodes.Node) -> ExpressionError:
    name = {"Assign": "set", "AssignBlock": "set", "For": "recursive"}.get(type(node).__name__, type(node).__name__)
    return ExpressionError(f"'{name.lower()}' is not part of the language. Templates have only 'if' and 'for'.")
