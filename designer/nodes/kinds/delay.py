from pydantic import Field

from designer.common.jsontext import Json
from designer.nodes.context import NodeContext
from designer.nodes.kind import NodeKind, Send
from designer.nodes.settings import Seconds, Settings
from designer.nodes.waits import TimerRequest


class DelaySettings(Settings):
    seconds: Seconds = Field(title="Wait for", description="Up to a year. The wait survives restarts.")


async def run(settings: DelaySettings, ctx: NodeContext) -> TimerRequest:
    return TimerRequest(due_in=await ctx.seconds(settings.seconds))


async def resume(settings: DelaySettings, ctx: NodeContext, answer: Json) -> Send:
    return Send(ctx.input)


KIND = NodeKind(
    name="delay",
    label="Delay",
    description="Waits, then sends the input on. Other branches keep going.",
    group="Flow",
    icon="timer",
    settings=DelaySettings,
    run=run,
    resume=resume,
    summary=("seconds",),
    initial={"seconds": 60},
)
