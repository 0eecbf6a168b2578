from pydantic import Field, field_validator

from designer.nodes.fields import DeclaredField
from designer.nodes.kind import NodeKind, pass_on
from designer.nodes.settings import Settings, Text, default, require_distinct


class StartSettings(Settings):
    fields: list[DeclaredField] = Field(
        [],
        max_length=200,
        title="Input fields",
        description="Checked and converted before a run starts. With none, any input is accepted.",
    )
    title: Text = default(
        "", title="Run title", description="Names each run in lists and searches.", examples=["Order {{ input.id }}"]
    )

    @field_validator("fields")
    @classmethod
    def _distinct(cls, fields: list[DeclaredField]) -> list[DeclaredField]:
        require_distinct([field.name for field in fields], "field")
        return fields


KIND = NodeKind(
    name="start",
    label="Start",
    description="Where a run begins. Sends the run's input on.",
    group="Flow",
    icon="play",
    settings=StartSettings,
    run=pass_on,
    inlet="none",
    summary=("fields",),
)
