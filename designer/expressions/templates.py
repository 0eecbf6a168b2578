"""The kinds of setting that hold expressions. Each is parsed once and evaluated many times."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, TemplateSyntaxError, nodes

from designer.common.jsontext import kind_of
from designer.expressions.compiler import Compiler, Evaluate
from designer.expressions.scope import ExpressionError
from designer.expressions.statements import block
from designer.expressions.values import as_text

MAX_SOURCE_LENGTH = 100_000

# Only its parser is used. Comments are off, because "{#" is common in ordinary text.
syntax = Environment(keep_trailing_newline=True, comment_start_string="\0#", comment_end_string="#\0")


class Expression:
    """A compiled setting. Values met while evaluating it are data and are never evaluated themselves."""

    evaluate: Evaluate

    def __init__(self, source: Any) -> None:
        self.source = source
        compiler = Compiler()
        try:
            self.evaluate = self._compile(source, compiler)
        except TemplateSyntaxError as error:
            raise ExpressionError(f"Cannot read the expression: {str(error.message).rstrip('.')}.") from None
        except RecursionError:
            raise ExpressionError("The expression is nested too deeply.") from None
        self.references = frozenset(compiler.references)
        self.ports = frozenset(compiler.ports)
        self.roots = frozenset(compiler.roots)
        self.variables = None if compiler.reads_all_variables else frozenset(compiler.variables)
        self.loops = compiler.loops

    def _compile(self, source: Any, compiler: Compiler) -> Evaluate:
        raise NotImplementedError


def parse(source: Any) -> list[nodes.Node]:
    if not isinstance(source, str):
        raise ExpressionError(f"This must be text, not {kind_of(source)}.")
    if "{{" not in source and "{%" not in source:
        return [nodes.Output([nodes.TemplateData(source)])]
    if len(source) > MAX_SOURCE_LENGTH:
        raise ExpressionError(f"A text with expressions may have at most {MAX_SOURCE_LENGTH:,} characters.")
    return syntax.parse(source).body


def lone_expression(body: list[nodes.Node]) -> nodes.Node | None:
    parts = body[0].nodes if len(body) == 1 and isinstance(body[0], nodes.Output) else []
    return parts[0] if len(parts) == 1 and not isinstance(parts[0], nodes.TemplateData) else None


def _text_of(body: list[nodes.Node], compiler: Compiler) -> Evaluate:
    write = block(compiler, body)
    return lambda scope: "".join(scope.gather(as_text(piece) for piece, _ in write(scope)))


class Template(Expression):
    """Text with expressions in it. Always gives text."""

    def _compile(self, source: Any, compiler: Compiler) -> Evaluate:
        return _text_of(parse(source), compiler)


class ValueTemplate(Expression):
    """Any JSON, whose strings are templates. A string that is exactly one `{{ }}` keeps the value's type."""

    def _compile(self, source: Any, compiler: Compiler) -> Evaluate:
        if isinstance(source, str):
            body = parse(source)
            lone = lone_expression(body)
            return _text_of(body, compiler) if lone is None else compiler.expression(lone)
        if not isinstance(source, list | dict):
            return lambda scope: source
        parts = [self._compile(part, compiler) for part in (source.values() if isinstance(source, dict) else source)]
        if isinstance(source, list):
            return lambda scope: scope.gather(part(scope) for part in parts)
        return lambda scope: dict(zip(source, scope.gather(part(scope) for part in parts), strict=True))


class Condition(Expression):
    """A yes-or-no expression, with or without its braces."""

    def _compile(self, source: Any, compiler: Compiler) -> Evaluate:
        if isinstance(source, bool):
            return lambda scope: source
        if not isinstance(source, str) or not source.strip():
            raise ExpressionError("Write a condition, such as input.total > 100.")
        text = source.strip()
        lone = lone_expression(parse(text if text.startswith("{{") else f"{{{{ {text} }}}}"))
        if lone is None:
            raise ExpressionError("Write the condition as one expression, such as input.total > 100.")
        return compiler.condition(lone)


class UrlTemplate(Expression):
    """An address. A value cannot add a path segment or a parameter, unless it opens the address."""

    def _compile(self, source: Any, compiler: Compiler) -> Evaluate:
        body = parse(source.strip() if isinstance(source, str) else source)
        if not source.strip().lower().startswith(("http://", "https://", "{{", "{%")):
            raise ExpressionError("The address must start with http:// or https://.")
        for output in (each for node in body for each in (node, *node.find_all(nodes.Output))):
            if isinstance(output, nodes.Output):
                output.nodes = [_without_urlencode(part) for part in output.nodes]
        write = block(compiler, body)
        return lambda scope: "".join(scope.gather(_url_pieces(write(scope))))


def _without_urlencode(node: Any) -> Any:
    """Those who escape by hand must not get it twice."""
    return node.node if isinstance(node, nodes.Filter) and node.name == "urlencode" else node


def _url_pieces(pieces: Iterator[tuple[Any, bool]]) -> Iterator[str]:
    opened = in_query = False
    for piece, is_value in pieces:
        text = as_text(piece)
        if is_value and opened:
            if not in_query and text in ("", ".", ".."):
                raise ExpressionError(f"A value in the address is {text!r}, which would point it at another path.")
            if len(text) > MAX_SOURCE_LENGTH:
                raise ExpressionError(f"A value in the address is longer than {MAX_SOURCE_LENGTH:,} characters.")
            text = quote(text, safe="")
        opened = opened or bool(text)
        in_query = in_query or "?" in text
        yield text
