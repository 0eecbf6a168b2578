"""A setting that lists e-mail addresses."""

import re
from collections.abc import Iterator
from email.utils import quote
from typing import Any

from designer.expressions import Scope, ValueTemplate, as_text
from designer.expressions.compiler import Compiler, Evaluate
from designer.expressions.statements import block
from designer.expressions.templates import lone_expression, parse


class RecipientsTemplate(ValueTemplate):
    """In "{{ name }} <{{ address }}>", a comma or an address in the name adds no recipient."""

    def _compile(self, source: Any, compiler: Compiler) -> Evaluate:
        if not isinstance(source, str) or lone_expression(body := parse(source)) is not None:
            return super()._compile(source, compiler)
        write = block(compiler, body)

        def evaluate(scope: Scope) -> str:
            pieces = scope.gather([as_text(piece), is_value] for piece, is_value in write(scope))
            return "".join(reversed(list(_last_first(pieces))))

        return evaluate


def _last_first(pieces: list[tuple[str, bool]]) -> Iterator[str]:
    """Backwards, because only the "<" that follows shows that a value is a name."""
    in_name = in_quotes = False
    for text, is_value in reversed(pieces):
        if is_value:
            yield quote(text) if in_quotes else f'"{quote(text)}"' if in_name else text
            continue
        for mark in reversed(re.findall(r'[",<]', text)):
            if mark == '"':
                in_quotes = not in_quotes
            elif not in_quotes:
                in_name = mark == "<"
        yield text
