from designer.nodes.context import NodeContext
from designer.nodes.kind import NodeKind, Send
from designer.nodes.settings import Settings


async def run(settings: Settings, ctx: NodeContext) -> Send:
    return Send(ctx.input)


KIND = NodeKind(
    name="join",
    label="Join",
    description="Waits for every branch that was taken, then sends one object keyed by their nodes' ids.",
    group="Flow",
    icon="merge",
    settings=Settings,
    run=run,
    inlet="join",
)
