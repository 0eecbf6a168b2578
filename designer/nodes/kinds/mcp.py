from pydantic import Field

from designer.connections import mcp_client
from designer.nodes.attempts import AttemptSettings
from designer.nodes.context import NodeContext
from designer.nodes.errors import NodeError
from designer.nodes.kind import NodeKind, Send
from designer.nodes.settings import Fields, McpConnection, NeedsConnection, default


class McpSettings(AttemptSettings, NeedsConnection):
    connection: McpConnection = Field(title="MCP connection")
    tool: str = Field(min_length=1, max_length=200, title="Tool", json_schema_extra={"widget": "mcp-tool"})
    arguments: Fields = default({}, title="Arguments", json_schema_extra={"widget": "mcp-arguments"})

    def default_timeout(self) -> float | None:
        return mcp_client.CALL_SECONDS


async def run(settings: McpSettings, ctx: NodeContext) -> Send:
    arguments, link = await ctx.evaluate(settings.arguments), await ctx.connection(settings.connection)
    result = await mcp_client.call_tool(link, settings.tool, arguments, await ctx.begin_outside_call())
    if result.failed:
        raise NodeError(f"The tool {settings.tool!r} failed: {result.text or 'it gave no reason.'}")
    return Send(result.value)


KIND = NodeKind(
    name="mcp",
    label="MCP tool",
    description="Calls one tool of an MCP server and sends its result on.",
    group="Services",
    icon="wrench",
    settings=McpSettings,
    run=run,
    can_fail=True,
    summary=("tool",),
)
