"""An agent: instructions, a model and tools."""

from collections.abc import Mapping, Sequence
from typing import Any

from runtime.agents.base import BaseAgent, OnUpdate, SessionContext
from runtime.agents.client import ChatClient
from runtime.agents.loop import Approver, ToolLoop
from runtime.agents.messages import AgentResponse, AgentSession, Message, as_messages
from runtime.agents.schemas import Schema, as_text, without_fence
from runtime.agents.tools import Tool, as_tool
from runtime.replay.scope import active_scope


class Agent(BaseAgent):
    """It keeps nothing between runs, so one agent can serve any number at once.

    `response_format` is a pydantic model, another type or a JSON schema; a reply that does not fit is
    sent back `output_retries` times. `default_options` are fields of the request, such as `temperature`.
    """

    def __init__(
        self,
        client: ChatClient,
        instructions: str | None = None,
        *,
        name: str | None = None,
        id: str | None = None,
        description: str | None = None,
        tools: Any = None,
        response_format: Any = None,
        default_options: Mapping[str, Any] | None = None,
        context_providers: Sequence[Any] | None = None,
        max_turns: int = 20,
        output_retries: int = 2,
        raise_tool_errors: bool = False,
    ) -> None:
        if max_turns < 1 or output_retries < 0:
            raise ValueError("An agent needs max_turns >= 1 and output_retries >= 0.")
        super().__init__(name, description, context_providers, id)
        self.client = client
        self.instructions = instructions
        self.tools = list(_by_name(tools).values())
        self.default_options = dict(default_options or {})
        self.response_format = self.default_options.pop("response_format", response_format)
        self._schema = _schema(self.response_format)
        self._max_turns = max_turns
        self._output_retries = output_retries
        self._raise_tool_errors = raise_tool_errors

    def _named_types(self) -> list[Any]:
        return [self.response_format]

    async def _respond(
        self,
        messages: Any,
        on_update: OnUpdate | None,
        *,
        session: AgentSession | None = None,
        tools: Any = None,
        response_format: Any = None,
        options: Mapping[str, Any] | None = None,
        approve: Approver | None = None,
        function_invocation_kwargs: Mapping[str, Any] | None = None,
        client_kwargs: Mapping[str, Any] | None = None,
    ) -> AgentResponse:
        asked = as_messages(messages)
        if not asked and not (session and session.messages) and not self.instructions:
            raise ValueError("Give the agent a message.")
        scope = active_scope()
        from_run = {} if scope is None else scope.execution.stage.run.agent_options
        request = {
            **self.default_options,
            **from_run.get("client_kwargs", {}),
            **(client_kwargs or {}),
            **(options or {}),
        }
        schema = _schema(request.pop("response_format", response_format)) or self._schema
        toolbox = list(_by_name(self.tools, from_run.get("tools"), tools).values())
        extras = {**from_run.get("function_invocation_kwargs", {}), **(function_invocation_kwargs or {})}

        async def converse(context: SessionContext, conversation: AgentSession) -> AgentResponse:
            # Some servers enforce a schema without showing it to the model.
            form = f"Answer only with JSON that fits this schema: {as_text(schema.json)}" if schema else ""
            instructions = "\n\n".join(filter(None, [self.instructions, *context.instructions, form]))
            opening = [Message("system", instructions)] if instructions else []
            return await ToolLoop(
                name=self.name,
                client=self.client,
                tools=_by_name(toolbox, context.tools),
                schema=schema,
                options=request,
                tool_extras=extras,
                max_turns=self._max_turns,
                output_retries=self._output_retries,
                raise_tool_errors=self._raise_tool_errors,
                approve=approve,
                on_update=on_update,
                earlier=[*opening, *context.messages, *conversation.messages, *context.input_messages],
            ).run()

        identity = (self.name, self.instructions, getattr(self.client, "model", None), asked, schema and schema.json)
        setting = request, extras, [tool.distinction() for tool in toolbox]
        response = await self._exchange(asked, session, converse, on_update, identity=identity, setting=setting)
        if schema is not None and not response.user_input_requests:
            response.value = schema.parse(without_fence(response.text))
        return response


def _schema(described: Any) -> Schema | None:
    return None if described is None else Schema(described)


def _by_name(*groups: Any) -> dict[str, Tool]:
    tools: dict[str, Tool] = {}
    for group in filter(None, groups):
        for tool in map(as_tool, group if isinstance(group, list | tuple) else [group]):
            known = tools.setdefault(tool.name, tool)
            if getattr(known, "func", known) != getattr(tool, "func", tool):
                raise ValueError(f"Two different tools have the name '{tool.name}'.")
    return tools
