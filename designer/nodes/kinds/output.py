from designer.nodes.context import NodeContext
from designer.nodes.kind import NodeKind, Ports, Yield
from designer.nodes.settings import Settings, Value, default


class OutputSettings(Settings):
    value: Value = default("{{ input }}", title="Value")


async def run(settings: OutputSettings, ctx: NodeContext) -> Yield:
    return Yield(await ctx.evaluate(settings.value))


KIND = NodeKind(
    name="output",
    label="Output",
    description="Adds a value to the run's outputs.",
    group="Data",
    icon="flag",
    settings=OutputSettings,
    run=run,
    can_fail=True,
    ports=Ports(fixed=()),
    summary=("value",),
)
