"""Change a name in an expression's source, by its tokens. Every other character stays as it was typed."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from jinja2 import TemplateSyntaxError

from designer.expressions.compiler import ROOT_NAMES
from designer.expressions.templates import syntax

Path = tuple[str, ...]  # nodes.price.output is ("nodes", "price", "output")
Renames = Mapping[Path, Mapping[str, str]]


class _Token(NamedTuple):
    type: str  # for an operator, its own text
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def meaning(self) -> str:
        if self.type != "string":
            return self.text
        try:
            return self.text[1:-1].encode("ascii", "backslashreplace").decode("unicode-escape")
        except UnicodeError:
            return self.text


_NONE = _Token("", "", 0)
_Replacement = tuple[int, int, str]


def _tokens(source: str) -> Iterator[_Token]:
    """As far as the source can be read."""
    plain, at = source.replace("\r", "\n"), 0  # the lexer would shorten \r\n, and so shift the offsets
    with suppress(TemplateSyntaxError):
        for _, type, text in syntax.lex(plain):
            start = plain.index(text, at)
            at = start + len(text)
            if type != "whitespace":
                yield _Token(text if type == "operator" else type, text, start)


def _quoted(text: str, like: _Token) -> str:
    quoted = json.dumps(text, ensure_ascii=False)
    return f"'{quoted[1:-1]}'" if like.text.startswith("'") and "'" not in text else quoted


def _replacements(source: str, keys: Renames, values: Renames) -> Iterator[_Replacement]:
    tokens = list(_tokens(source))

    def at(index: int) -> _Token:
        return tokens[index] if 0 <= index < len(tokens) else _NONE

    def compared(first: int, last: int) -> Iterator[_Token]:
        """The texts that the tokens from `first` to `last` are compared with."""
        for step, operator in ((-1, first - 1), (1, last + 1)):
            if at(operator).type in ("==", "!=") and at(operator + step).type == "string":
                yield at(operator + step)
        index = last + 1 + (at(last + 1).text == "not")
        if at(index).text == "in" and at(index + 1).type in ("[", "("):
            index += 2
            while at(index).type in ("string", ","):
                yield at(index)
                index += 1

    for first, root in enumerate(tokens):
        if root.type != "name" or root.text not in ROOT_NAMES or at(first - 1).type in (".", "|"):
            continue
        path: Path = (root.text,)
        last = first
        while True:
            opener, key = at(last + 1), at(last + 2)
            dotted = opener.type == "." and key.type in ("name", "integer")
            if not dotted and not (
                opener.type == "[" and key.type in ("string", "integer") and at(last + 3).type == "]"
            ):
                break
            if (new := keys.get(path, {}).get(key.meaning)) is not None:
                if not dotted:
                    yield key.start, key.end, _quoted(new, key)
                elif new.isidentifier():
                    yield key.start, key.end, new
                else:
                    yield opener.start, key.end, f"[{_quoted(new, key)}]"
            path, last = (*path, key.meaning), last + (2 if dotted else 3)
        for text in compared(first, last):
            if text.type == "string" and (new := values.get(path, {}).get(text.meaning)) is not None:
                yield text.start, text.end, _quoted(new, text)


def rewriter(keys: Renames, values: Renames) -> Callable[[str, bool], str]:
    """`keys` renames the keys under a path; `values` renames the texts that a path is compared with."""

    def rewrite(source: str, is_condition: bool) -> str:
        if is_condition and not re.match(r"\s*\{\{", source):
            return rewrite(f"{{{{ {source} }}}}", False)[3:-3]
        for start, end, text in sorted(set(_replacements(source, keys, values)), reverse=True):
            source = source[:start] + text + source[end:]
        return source

    return rewrite
