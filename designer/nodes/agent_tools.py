"""An agent's tools: those of MCP servers, and other workflows."""

import asyncio
import re
from collections.abc import Awaitable
from functools import partial
from itertools import chain, count
from typing import Any, Literal, TypeVar
from uuid import UUID

from pydantic import ConfigDict, Field

from designer.common.jsontext import Json
from designer.connections import mcp_client
from designer.connections.outbound import OutboundError
from designer.nodes.context import NodeContext
from designer.nodes.errors import NodeError
from designer.nodes.schemas import schema_from
from designer.nodes.settings import McpConnection, NeedsConnection, Settings, WorkflowId
from runtime import Tool, get_call_number, get_run_context

T = TypeVar("T")

# A tool as the model is told of it. It is stored, so that a conversation keeps its tools across a pause.
Described = dict[str, Any]


class McpTool(NeedsConnection):
    model_config = ConfigDict(json_schema_extra={"widget": "agent-mcp-tool"})

    connection: McpConnection = Field(title="MCP connection")
    tool: str = Field(min_length=1, max_length=200, title="Tool")
    needs_approval: bool = Field(False, title="Needs approval")


class WorkflowTool(Settings):
    workflow: WorkflowId = Field(title="Workflow", description="Its input fields are the tool's arguments.")
    description: str = Field("", max_length=2000, title="When to use it", description="Instead of its description.")
    needs_approval: bool = Field(False, title="Needs approval")


async def _within_limit(work: Awaitable[T]) -> T:
    try:
        async with asyncio.timeout(mcp_client.CALL_SECONDS):
            return await work
    except TimeoutError:
        raise OutboundError(f"The MCP server did not answer within {mcp_client.CALL_SECONDS} s.") from None


async def describe(ctx: NodeContext, mcp_tools: list[McpTool], workflow_tools: list[WorkflowTool]) -> list[Described]:
    described: list[Described] = []
    listings: dict[UUID, list[mcp_client.ToolListing]] = {}
    for chosen in mcp_tools:
        if chosen.connection not in listings:
            link = await ctx.connection(chosen.connection)
            await ctx.begin_outside_call()
            listings[chosen.connection] = await _within_limit(mcp_client.list_tools(link))
        found = next((tool for tool in listings[chosen.connection] if tool.name == chosen.tool), None)
        if found is None:
            known = ", ".join(tool.name for tool in listings[chosen.connection][:50]) or "none"
            raise NodeError(f"The MCP server has no tool {chosen.tool!r}. Its tools are: {known}.")
        described.append({**chosen.model_dump(mode="json"), **found._asdict()})
    for called in workflow_tools:
        name, description, fields = await ctx.services.callee(called.workflow)
        schema = schema_from(fields) if fields else {"type": "object", "properties": {}}
        about = {"name": name.lower(), "description": called.description or description or name, "schema": schema}
        described.append({**called.model_dump(mode="json"), **about})
    taken: set[str] = set()
    for tool in described:
        stem = re.sub(r"[^\w-]+", "_", tool["name"], flags=re.ASCII).strip("_")[:60] or "tool"
        names = chain([stem], (f"{stem}_{number}" for number in count(len(taken) + 1)))
        tool["name"] = next(name for name in names if name not in taken)
        taken.add(tool["name"])
    return described


async def _call_workflow(tool: Described, arguments: dict[str, Json]) -> Json:
    run = get_run_context()
    assert run is not None
    return (await run.request_info({"workflow": tool["workflow"], "input": arguments}, dict))["result"]


class Toolbox:
    def __init__(self, ctx: NodeContext) -> None:
        self._ctx = ctx
        self.failure: NodeError | None = None

    async def _call_mcp(self, tool: Described, arguments: dict[str, Json]) -> Json:
        key = self._ctx.idempotency_key(get_call_number())
        try:
            link = await self._ctx.connection(UUID(tool["connection"]))
            await self._ctx.begin_outside_call()
            result = await _within_limit(mcp_client.call_tool(link, tool["tool"], arguments, key))
        except OutboundError as error:
            # It may have taken effect, so neither the node nor the model may repeat it unasked.
            self.failure = NodeError(f"The tool {tool['tool']!r} failed. {error}")
            raise self.failure from error
        return f"Error: {result.text}" if result.failed else result.value

    def tool(self, tool: Described) -> Tool:
        call = partial(_call_workflow if "workflow" in tool else self._call_mcp, tool)
        mode: Literal["always_require", "never_require"] = (
            "always_require" if tool["needs_approval"] else "never_require"
        )
        try:
            return Tool(tool["name"], tool["description"], tool["schema"], call, approval_mode=mode)
        except ValueError as error:
            raise NodeError(f"The tool {tool['name']!r} cannot be used. {error}") from error
