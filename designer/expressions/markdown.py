"""Markdown in which only the designer's own words are markup. Values from a run stay text."""

import re
from collections.abc import Callable
from typing import Any

from designer.expressions.compiler import Compiler, Evaluate
from designer.expressions.statements import block
from designer.expressions.templates import Template, parse
from designer.expressions.values import as_text

# The end may be missing where a long text was cut short.
_LITERAL = re.compile("\ue000((?:[0-9a-f]{2})*)[0-9a-f]?\ue001?")


def literal(text: str) -> str:
    """`text` as a piece of Markdown that holds no markup, until `with_literals` puts it back.

    Backslashes would not do: inside a code span they are shown, and a backtick in the text would end the span.
    """
    return f"\ue000{text.encode().hex()}\ue001"


def with_literals(text: str, escape: Callable[[str], str] = str) -> str:
    return _LITERAL.sub(lambda found: escape(bytes.fromhex(found[1]).decode(errors="replace")), text)


class MarkdownTemplate(Template):
    def _compile(self, source: Any, compiler: Compiler) -> Evaluate:
        write = block(compiler, parse(source))
        return lambda scope: "".join(
            scope.gather(literal(as_text(piece)) if is_value else piece for piece, is_value in write(scope))
        )
