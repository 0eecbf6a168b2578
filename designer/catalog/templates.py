"""The workflows offered under "New workflow": the documents in examples/templates."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from django.conf import settings

from designer.common import jsontext
from designer.common.jsontext import Json
from designer.nodes.registry import node_kinds


class Template(NamedTuple):
    name: str
    title: str
    description: str
    document: Json
    needs: list[str]


def _needs(document: Json) -> Iterator[str]:
    """A template names no connection, so each that its nodes require is for the designer to choose."""
    for node in document["nodes"]:
        schema = node_kinds()[node["kind"]].settings.model_json_schema()
        for name in schema.get("required", ()):
            if need := schema["properties"][name].get("need"):
                yield need


@cache
def templates() -> list[Template]:
    """The simplest first."""
    found = []
    for file in sorted((settings.BASE_DIR / "examples" / "templates").glob("*.json")):
        document = jsontext.load(file.read_text(encoding="utf-8"))
        needs = list(dict.fromkeys(_needs(document)))
        found.append(Template(file.stem, document["name"], document["description"], document, needs))
    return sorted(found, key=lambda template: (len(template.needs), len(template.document["nodes"])))
