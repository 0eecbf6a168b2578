"""The workflows offered under "New workflow": the documents in examples/templates."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from django.conf import settings

from designer.common import jsontext
from designer.common.jsontext import Json
from designer.nodes.registry import node_kinds
from designer.nodes.schemas import Schema, resolved


class Template(NamedTuple):
    name: str
    title: str
    description: str
    document: Json
    needs: list[str]


def _needs(config: Json, schema: Schema, root: Schema) -> Iterator[str]:
    """A template names no connection, so each that its settings require is for the designer to choose."""
    for name, part in schema["properties"].items():
        if name in schema.get("required", ()) and "need" in part:
            yield part["need"]
        if "$ref" in part.get("items", ()):
            for item in config.get(name, ()):
                yield from _needs(item if isinstance(item, dict) else {}, resolved(part["items"], root), root)


def _template(name: str, document: Json) -> Template:
    needs: list[str] = []
    for node in document["nodes"]:
        schema = node_kinds()[node["kind"]].settings.model_json_schema()
        needs += _needs(node.get("config", {}), schema, schema)
    return Template(name, document["name"], document["description"], document, list(dict.fromkeys(needs)))


@cache
def templates() -> list[Template]:
    """The simplest first."""
    files = sorted((settings.BASE_DIR / "examples" / "templates").glob("*.json"))
    found = [_template(file.stem, jsontext.load(file.read_text(encoding="utf-8"))) for file in files]
    return sorted(found, key=lambda template: (len(template.needs), len(template.document["nodes"])))
