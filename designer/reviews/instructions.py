"""A review's instructions as HTML that is safe to put in a page: no raw HTML, no images, links to the web only."""

from functools import cache, partial
from html import escape
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from designer.expressions.markdown import with_literals

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


def _address(written: str) -> str:
    """A value may be the whole address. Inside one, it cannot add a path segment or a parameter."""
    head, mark, tail = written.partition("\ue001") if written.startswith("\ue000") else ("", "", written)
    return with_literals(head + mark) + with_literals(tail, partial(quote, safe=""))


def _open_link(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> Any:
    tokens[index].attrs.update(target="_blank", rel="noopener noreferrer")
    return renderer.renderToken(tokens, index, options, env)


def _open_cell(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> Any:
    """The pages' content security policy forbids style attributes."""
    if style := tokens[index].attrs.pop("style", None):
        tokens[index].attrs["align"] = style.removeprefix("text-align:")
    return renderer.renderToken(tokens, index, options, env)


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    class Instructions(MarkdownIt):
        def normalizeLink(self, url: str) -> str:
            return super().normalizeLink(_address(url))

        def validateLink(self, url: str) -> bool:
            return url.lower().startswith(("http://", "https://", "mailto:"))

    markdown = Instructions("js-default", {"breaks": True}).disable("image")
    for name, rule in {"link_open": _open_link, "th_open": _open_cell, "td_open": _open_cell}.items():
        markdown.add_render_rule(name, rule)
    return markdown


def as_html(instructions: str) -> str:
    return with_literals(_markdown().render(instructions), escape) if instructions else ""
