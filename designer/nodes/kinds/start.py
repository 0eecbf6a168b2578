from pydantic import Field, field_validator

from designer.nodes.context import NodeContext
from designer.nodes.fields import DeclaredField
from designer.nodes.kind import NodeKind, Send
from designer.nodes.settings import Settings, require_distinct


class StartSettings(Settings):
    fields: list[DeclaredField] = Field(
        [],
        max_length=200,
        title="Input fields",
        description="Checked and converted before a run starts. With none, any input is accepted.",
    )

    @field_validator("fields")
    @classmethod
    def _distinct(cls, fields: list[DeclaredField]) -> list[DeclaredField]:
        require_distinct([field.name for field in fields], "field")
        return fields


async def run(settings: StartSettings, ctx: NodeContext) -> Send:
    return Send(ctx.input)


KIND = NodeKind(
    name="start",
    label="Start",
    description="Where a run begins. Sends the run's input on.",
    group="Flow",
    icon="play",
    settings=StartSettings,
    run=run,
    inlet="none",
    summary=("fields",),
)
