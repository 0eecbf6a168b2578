from designer.nodes.context import NodeContext
from designer.nodes.errors import NodeError
from designer.nodes.kind import NodeKind, Ports, Send
from designer.nodes.settings import Settings, Text, default


class FailSettings(Settings):
    message: Text = default("The workflow stopped here.", title="Message")


async def run(settings: FailSettings, ctx: NodeContext) -> Send:
    raise NodeError(await ctx.evaluate(settings.message))


KIND = NodeKind(
    name="fail",
    label="Fail",
    description="Ends the run as failed, with a message.",
    group="Flow",
    icon="octagon-x",
    settings=FailSettings,
    run=run,
    ports=Ports(fixed=()),
    summary=("message",),
)
