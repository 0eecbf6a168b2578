from pydantic import Field

from designer.common.jsontext import kind_of
from designer.nodes.context import NodeContext
from designer.nodes.errors import NodeError
from designer.nodes.kind import NodeKind, Send
from designer.nodes.settings import Fields, Settings, default


class SetSettings(Settings):
    fields: Fields = default({}, title="Fields", description="Each is worked out from the input as it arrived.")
    keep_input: bool = Field(True, title="Keep the input's other fields")


async def run(settings: SetSettings, ctx: NodeContext) -> Send:
    fields = await ctx.evaluate(settings.fields)
    if not settings.keep_input or ctx.input is None:
        return Send(fields)
    if not isinstance(ctx.input, dict):
        raise NodeError(
            f"The input is {kind_of(ctx.input)}, so fields cannot be added to it. "
            'Turn off "Keep the input\'s other fields" (keep_input), and put {{ input }} in a field.'
        )
    return Send({**ctx.input, **fields})


KIND = NodeKind(
    name="set",
    label="Set fields",
    description="Adds fields to the input, or replaces them.",
    group="Data",
    icon="pencil",
    settings=SetSettings,
    run=run,
    can_fail=True,
    summary=("fields",),
)
