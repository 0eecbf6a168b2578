"""A document as a file: the text that export writes, and the checks on what import reads."""

import json
from collections import Counter
from typing import Any

from django.utils.text import slugify
from pydantic import BaseModel

from designer.common import jsontext
from designer.common.errors import Refusal
from designer.common.jsontext import Json
from designer.workflows.document import Document, Edge, Node, Position, Size, read_document

MAX_BYTES = 10_000_000


def _in_order(given: dict[str, Json], shape: type[BaseModel]) -> dict[str, Json]:
    keys = (field.alias or name for name, field in shape.model_fields.items())
    return {key: given[key] for key in keys if key in given}


def _node_in_order(given: dict[str, Json]) -> dict[str, Json]:
    node = _in_order(given, Node)
    for key, shape in (("position", Position), ("size", Size)):
        if node.get(key):
            node[key] = _in_order(node[key], shape)
    if "config" in node:
        node["config"] = dict(sorted(node["config"].items()))  # deeper down, the order is the designer's own
    return node


def _document_in_order(document: Json) -> Json:
    ordered = _in_order({"format": 1, "edges": [], **document}, Document)
    ordered["nodes"] = [_node_in_order(node) for node in ordered["nodes"]]
    ordered["edges"] = [_in_order(edge, Edge) for edge in ordered["edges"]]
    return ordered


def text_of(document: Json) -> str:
    """The same text for the same document, whichever client saved it."""
    return json.dumps(_document_in_order(document), indent=2, ensure_ascii=False) + "\n"


def are_same(one: Json, other: Json) -> bool:
    """Whether their files would be. Not by `text_of`, whose indenting is too slow for every save."""
    return jsontext.dump(_document_in_order(one)) == jsontext.dump(_document_in_order(other))


def stem_of(document: Json) -> str:
    return slugify(read_document(document).name)[:60] or "workflow"


def _refuse_repeats(pairs: list[tuple[str, Any]]) -> None:
    if repeated := [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]:
        raise ValueError(f"the key {repeated[0]!r} is given twice in one object")


def document_in(content: bytes) -> Json:
    """Give it a byte more than `MAX_BYTES`, if the file has that many."""
    if len(content) > MAX_BYTES:
        raise Refusal(f"It is larger than {MAX_BYTES // 10**6} MB.")
    try:
        text = content.decode("utf-8-sig")
        json.loads(text, object_pairs_hook=_refuse_repeats)
        document = jsontext.parse_untrusted(text)
    except UnicodeError as error:
        raise Refusal("It is not UTF-8 text. Save it again as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise Refusal(f"It is not valid JSON: {error}.") from error
    read_document(document)
    return document
