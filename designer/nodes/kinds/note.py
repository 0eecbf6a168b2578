from pydantic import Field

from designer.nodes.kind import NodeKind, Ports, pass_on
from designer.nodes.settings import Settings


class NoteSettings(Settings):
    text: str = Field("", max_length=10_000, title="Text", json_schema_extra={"widget": "plain-text"})


KIND = NodeKind(
    name="note",
    label="Note",
    description="Words on the canvas, for whoever reads the workflow. It never runs.",
    group="Data",
    icon="sticky-note",
    settings=NoteSettings,
    run=pass_on,
    ports=Ports(fixed=()),
    inlet="none",
    shape="note",
    summary=("text",),
)
