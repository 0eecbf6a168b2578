from pydantic import Field

from designer.nodes.context import NodeContext
from designer.nodes.kind import NodeKind, Ports, Send
from designer.nodes.settings import Condition, PortName, Settings


class SwitchCase(Settings):
    port: PortName = Field(title="Port")
    when: Condition = Field(title="When", examples=["input.total > 100"])


class SwitchSettings(Settings):
    cases: list[SwitchCase] = Field(
        min_length=1,
        max_length=100,
        title="Cases",
        description="The first that holds is taken. If none does, the input leaves by the default port.",
    )


async def run(settings: SwitchSettings, ctx: NodeContext) -> Send:
    for case in settings.cases:
        if await ctx.evaluate(case.when):
            return Send(ctx.input, case.port)
    return Send(ctx.input, "default")


KIND = NodeKind(
    name="switch",
    label="Switch",
    description="Sends the input down one branch, chosen by conditions.",
    group="Flow",
    icon="split",
    settings=SwitchSettings,
    run=run,
    can_fail=True,
    ports=Ports(fixed=("default",), setting="cases", key="port"),
    initial={"cases": [{"port": "yes", "when": ""}]},
)
