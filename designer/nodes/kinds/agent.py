from dataclasses import asdict
from typing import Any, Self
from uuid import UUID, uuid4

from pydantic import Field, field_validator, model_validator

from designer.common.jsontext import Json, storable_text
from designer.connections.chat import Chat
from designer.expressions import as_text
from designer.nodes import agent_tools, inner, tool_approvals
from designer.nodes.agent_tools import McpTool, WorkflowTool
from designer.nodes.children import value_of
from designer.nodes.context import NodeContext
from designer.nodes.errors import NodeError
from designer.nodes.fields import DeclaredField
from designer.nodes.kind import NodeKind, Result, Send
from designer.nodes.model_settings import ModelSettings
from designer.nodes.payload import Payload
from designer.nodes.review_settings import Groups, People, assignees
from designer.nodes.schemas import type_from
from designer.nodes.settings import LongText, default, require_distinct
from designer.nodes.waits import ChildRunsRequest, WaitRequest, Waits
from runtime import Agent, Content, FunctionalWorkflow, RunContext, Workflow, WorkflowEvent, check_json_schema, workflow

_TOOLS: dict[str, Any] = {"section": "Tools"}
_SHOWN = 1000  # characters of a tool's arguments or result, in the log


class AgentSettings(ModelSettings):
    instructions: LongText = default("", title="Instructions", examples=["You answer customers, briefly and kindly."])
    prompt: LongText = default("{{ input }}", title="Prompt")
    output_fields: list[DeclaredField] = Field(
        [], max_length=200, title="Output fields", description="With none, and no schema, the output is text."
    )
    output_schema: dict[str, Any] | None = Field(
        None,
        title="Output schema",
        description="A JSON Schema, instead of fields. A reply that does not fit is sent back twice.",
        json_schema_extra={"widget": "value"},
    )
    mcp_tools: list[McpTool] = Field([], max_length=100, title="MCP tools", json_schema_extra=_TOOLS)
    workflow_tools: list[WorkflowTool] = Field([], max_length=28, title="Workflows as tools", json_schema_extra=_TOOLS)
    groups: Groups = default([], title="Groups that approve tool calls", json_schema_extra=_TOOLS)
    people: People = default(
        [], title="People who approve them", description="With neither, any reviewer.", json_schema_extra=_TOOLS
    )
    max_turns: int = Field(20, ge=1, le=200, title="Most model calls", json_schema_extra=_TOOLS)

    @field_validator("output_schema")
    @classmethod
    def _is_a_schema(cls, schema: dict[str, Any] | None) -> dict[str, Any] | None:
        if schema is not None:
            check_json_schema(schema)
        return schema

    @model_validator(mode="after")
    def _one_form_of_output(self) -> Self:
        require_distinct([field.name for field in self.output_fields], "output field")
        if self.output_fields and self.output_schema is not None:
            raise ValueError("Give the output fields or an output schema, not both.")
        return self

    @property
    def response_format(self) -> Any:
        return type_from(self.output_fields) if self.output_fields else self.output_schema


@workflow
async def _converse(plan: dict[str, Any], run: RunContext) -> dict[str, Any]:
    """Runs again from the top after a pause or a failure; the engine supplies the calls that had finished."""
    conversation: _Conversation = run.services
    settings, ctx = conversation.settings, conversation.ctx
    chat = await conversation.chat()
    chat.model, chat.before_call = plan["model"], ctx.begin_outside_call
    response_format = settings.response_format
    agent = Agent(
        chat,
        plan["instructions"],
        tools=[conversation.toolbox.tool(tool) for tool in plan["tools"]],
        response_format=response_format,
        default_options=settings.request_options(chat),
        max_turns=settings.max_turns,
        raise_tool_errors=True,
    )
    response = await agent.run(plan["prompt"], on_update=lambda update: ctx.stream(update.text))
    value = response.text if response_format is None else response.value
    return {"value": value, "details": {"model": chat.model, "usage": asdict(response.usage)}}


class _Conversation:
    def __init__(self, settings: AgentSettings, ctx: NodeContext) -> None:
        self.workflow: Workflow | FunctionalWorkflow = _converse.build()
        self.services: Any = self
        self.settings, self.ctx = settings, ctx
        self.toolbox = agent_tools.Toolbox(ctx)
        self._chat: Chat | None = None

    async def chat(self) -> Chat:
        self._chat = self._chat or await self.settings.chat(self.ctx)
        return self._chat

    async def message(self) -> Any:
        """Worked out once, so that a variable or a connection that changes during a pause repeats no call."""
        settings, ctx = self.settings, self.ctx
        instructions, prompt = await ctx.evaluate(settings.instructions), await ctx.evaluate(settings.prompt)
        if not prompt.strip():
            raise NodeError("The prompt is empty.")
        model = (await self.chat()).model
        tools = await agent_tools.describe(ctx, settings.mcp_tools, settings.workflow_tools)
        return {"model": model, "instructions": instructions, "prompt": prompt, "tools": tools}

    def observe(self, event: WorkflowEvent) -> None:
        if event.type == "tool_called":
            arguments, result = (storable_text(as_text(event.data[key]), _SHOWN) for key in ("arguments", "result"))
            self.ctx.log(f"Called {event.data['tool']} with {arguments}\nResult: {result}", tool=event.data["tool"])

    def before_pause(self) -> None:
        # The engine would first wait for the other calls' approvals, and then make the failed one again.
        if self.toolbox.failure is not None:
            raise self.toolbox.failure

    async def wait_for(self, question: WorkflowEvent, complaint: str | None) -> WaitRequest:
        asked, settings = question.data, self.settings
        if not isinstance(asked, Content):
            inputs = Payload.of([asked["input"]])
            return ChildRunsRequest(inputs=inputs, workflow=UUID(asked["workflow"]), key=uuid4().hex)
        people, groups = await assignees(self.ctx, settings.people, settings.groups)
        return tool_approvals.review_of(asked, groups, people)

    def response_to(self, question: WorkflowEvent, answer: Json) -> Any:
        if isinstance(question.data, Content):
            return tool_approvals.approval_in(answer)
        return {
            "result": f"Error: {answer['error']}" if "error" in answer else value_of(answer["results"][0]["outputs"])
        }


async def run(settings: AgentSettings, ctx: NodeContext, answer: Json = None) -> Result:
    outcome = await inner.advance(ctx, _Conversation(settings, ctx), answer, announces_calls=True)
    return outcome if isinstance(outcome, Waits) else Send(outcome[0]["value"], details=outcome[0]["details"])


KIND = NodeKind(
    name="agent",
    label="Agent",
    description="Asks a model, which may use tools, and sends its answer on as text or as fields.",
    group="Services",
    icon="bot",
    settings=AgentSettings,
    run=run,
    resume=run,
    finish=inner.finish,
    can_fail=True,
    summary=("instructions",),
)
