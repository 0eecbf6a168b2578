from designer.common.jsontext import Json
from designer.nodes.context import NodeContext
from designer.nodes.errors import WaitFailed
from designer.nodes.kind import DEFAULT_PORT, NodeKind, Ports, Send
from designer.nodes.settings import Seconds, Settings, default
from designer.nodes.waits import CallbackRequest

_TIMEOUT = "timeout"


class CallbackSettings(Settings):
    timeout: Seconds = default(
        24 * 3600,
        title="Wait at most",
        description="An earlier node sends out the address, {{ run.callbacks.ID }}, where ID is this node's id. "
        "If nothing is posted in time, the input leaves by the timeout port or, with no edge, the run fails.",
    )


async def run(settings: CallbackSettings, ctx: NodeContext) -> CallbackRequest:
    callback = ctx.callback(ctx.node_id)
    # Whoever has the address can answer, so those who may only watch a real run are not shown it.
    shown = callback.url if ctx.services.facts["is_test"] else None
    return CallbackRequest(lap=callback.lap, url=shown, due_in=await ctx.seconds(settings.timeout))


async def resume(settings: CallbackSettings, ctx: NodeContext, answer: Json) -> Send:
    if answer is None:
        return Send(ctx.input, _TIMEOUT)
    if "error" in answer:
        raise WaitFailed(answer["error"])
    return Send(answer["body"])


KIND = NodeKind(
    name="callback",
    label="Wait for callback",
    description="Waits until another system posts to a one-time address, and sends the body on.",
    group="Flow",
    icon="webhook",
    settings=CallbackSettings,
    run=run,
    resume=resume,
    takes_callbacks=True,
    ports=Ports(fixed=(DEFAULT_PORT, _TIMEOUT)),
    if_unconnected={_TIMEOUT: "No callback came in time, and the timeout port leads nowhere."},
)
