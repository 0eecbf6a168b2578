"""The shape of a workflow document. Whatever has this shape can be saved, finished or not."""

import re
from collections import Counter
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, ValidationError, field_validator

from designer.common.errors import InvalidFields, field_errors
from designer.common.jsontext import Json
from designer.nodes.kind import DEFAULT_PORT

MAX_NODES = 2000
MAX_EDGES = 10_000
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f]")


def _one_line(text: str) -> str:
    if _CONTROL_CHARACTER.search(text):
        raise ValueError("This must be one line, with no tabs or other control characters.")
    return text


Line = Annotated[str, StringConstraints(max_length=200), AfterValidator(_one_line)]
NodeId = Annotated[str, StringConstraints(min_length=1, max_length=64, pattern=r"^[\w-]+$")]


class _Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class Position(_Shape):
    x: float
    y: float


class Size(_Shape):
    width: float
    height: float


class Pin(_Shape):
    """What a node gives in tests of the draft, instead of running."""

    value: Any
    port: Line = DEFAULT_PORT
    details: dict[str, Any] = {}


class Node(_Shape):
    id: NodeId
    kind: Line
    name: Line | None = None
    position: Position | None = None
    config: dict[str, Any] = {}
    parent: NodeId | None = None
    size: Size | None = None  # of a container or a note
    pin: Pin | None = None


class Edge(_Shape):
    source: Line = Field(alias="from")
    port: Line = DEFAULT_PORT
    target: Line = Field(alias="to")

    def as_json(self) -> dict[str, str]:
        return self.model_dump(by_alias=True)


class Document(_Shape):
    format: Literal[1] = 1
    name: Line = "Untitled workflow"
    description: str = Field("", max_length=2000)
    max_supersteps: int = Field(25_000, ge=1, le=10_000_000)
    nodes: list[Node] = Field(max_length=MAX_NODES)
    edges: list[Edge] = Field([], max_length=MAX_EDGES)

    @field_validator("nodes")
    @classmethod
    def _ids_are_unique(cls, nodes: list[Node]) -> list[Node]:
        if repeated := [id for id, count in Counter(node.id for node in nodes).items() if count > 1]:
            raise ValueError(f"More than one node has the id {', '.join(map(repr, repeated))}.")
        return nodes


def read_document(raw: Json) -> Document:
    try:
        return Document.model_validate(raw)
    except ValidationError as error:
        faults = list(field_errors(error).items())[:20]
        raise InvalidFields({f"document.{path}".rstrip("."): message for path, message in faults}) from error
