"""A workflow of either kind behind the agent interface."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from runtime.agents.base import BaseAgent, OnUpdate, SessionContext
from runtime.agents.executor import AgentExecutorResponse
from runtime.agents.messages import (
    AgentResponse,
    AgentResponseUpdate,
    AgentSession,
    Content,
    Message,
    ToolApproval,
    as_messages,
)
from runtime.child import Child
from runtime.events import WorkflowEvent
from runtime.replay.recording import get_call_number
from runtime.replay.scope import active_scope
from runtime.runnable import Runnable
from runtime.typecheck import fits, matcher


class _WorkflowAsAgent(BaseAgent):
    """Alone, it advances its workflow's own run. Inside another run it is a child, whose requests pause that run."""

    _request_type: str

    def __init__(
        self,
        workflow: Runnable,
        name: str | None = None,
        description: str | None = None,
        context_providers: Sequence[Any] | None = None,
    ) -> None:
        super().__init__(name or workflow.name, description or workflow.description, context_providers)
        self._check(workflow)
        self.workflow = workflow

    def _check(self, workflow: Runnable) -> None:
        """Raise if the workflow cannot take what an agent is given."""

    @property
    def pending_requests(self) -> dict[str, WorkflowEvent]:
        run = self.workflow._run
        return {} if run is None else {id: request.as_event() for id, request in run.requests.items()}

    def _input(self, given: Any, context: SessionContext, session: AgentSession) -> Any:
        instructions = [Message("system", text) for text in context.instructions]
        return [*instructions, *context.messages, *session.messages, *context.input_messages]

    async def _respond(
        self, messages: Any, on_update: OnUpdate | None, *, session: AgentSession | None = None, **options: Any
    ) -> AgentResponse:
        try:
            asked = as_messages(messages)
        except TypeError:
            if self.workflow._continues_run:
                raise
            asked = [Message("user", str(messages))]
        inside_run = active_scope() is not None

        async def respond(context: SessionContext, conversation: AgentSession) -> AgentResponse:
            reply = _Reply(self.name, on_update)
            if inside_run:
                await self._run_as_child(self._input(messages, context, conversation), reply)
            elif answers := self._answers_in(asked):
                await self._run_alone(None, reply, {**options, "responses": answers})
            else:
                resuming = messages is None and (options.get("responses") is not None or options.get("checkpoint_id"))
                await self._run_alone(
                    None if resuming else self._input(messages, context, conversation), reply, options
                )
            return reply.response

        return await self._exchange(asked, session, respond, on_update, identity=(self.name, messages))

    def _answers_in(self, asked: list[Message]) -> dict[str, Any]:
        pending, answers = self.pending_requests, {}
        parts = [part for message in asked for part in message.contents]
        for part in parts:
            if isinstance(part, ToolApproval):
                event = pending.get(part.call_id or "")
                answers[part.call_id or ""] = part.approved if event and event.response_type is bool else part
            elif part.type == "function_result":
                answers[part.call_id or ""] = part.result
        if len(answers) < len(parts) and (answers or (pending and self.workflow._continues_run)):
            raise ValueError(f"The workflow is waiting. Send only results or approvals for: {', '.join(pending)}.")
        return answers

    async def _run_alone(self, message: Any, reply: "_Reply", options: Mapping[str, Any]) -> None:
        if reply.on_update is None:
            for event in await self.workflow.run(message, **options):
                reply.add(event.type, event.data)
        else:
            async for event in self.workflow.run(message, stream=True, **options):
                reply.add(event.type, event.data)
        for request_id, event in self.pending_requests.items():
            if isinstance(event.data, Content) and event.data.type == "function_approval_request":
                reply.ask(replace(event.data, call_id=request_id))
            else:
                arguments = {"request_id": request_id, "data": event.data}
                reply.ask(Content(self._request_type, None, request_id, "request_info", arguments))

    async def _run_as_child(self, message: Any, reply: "_Reply") -> None:
        scope = active_scope()
        assert scope is not None
        execution = scope.execution
        section, prefix = (
            execution.journal.ledger.section(f"child:{scope.call.key}"),
            f"{self.name}:{get_call_number()}:",
        )
        child = await Child.open(self.workflow, section, execution.stage.run, prefix)
        execution.calls.pin(scope.call)
        child.take(0, lambda run: run.start(message))

        async def relay(asked: WorkflowEvent) -> Any:
            id = asked.request_id
            return await execution.ask(
                scope, asked.data, asked.response_type, id if id.startswith(prefix) else prefix + id
            )

        await child.run.until_idle()
        while requests := dict(child.run.requests):
            answers = await asyncio.gather(*(relay(request.event) for request in requests.values()))
            child.run.answer(dict(zip(requests, answers, strict=True)))
            await child.run.until_idle()
        for kind, data in child.outbox():
            reply.add(kind, data)
        section.discard()


class WorkflowAgent(_WorkflowAsAgent):
    """A graph that takes a conversation. Its requests appear as calls of the function `request_info`."""

    _request_type = "function_call"

    def _check(self, workflow: Runnable) -> None:
        if not any(fits(list[Message], accepted) for accepted in workflow.input_types):
            raise ValueError(f"To act as an agent, the start executor of '{workflow.name}' must accept list[Message].")


class FunctionalWorkflowAgent(_WorkflowAsAgent):
    """A workflow function as an agent. Its requests appear as approval requests named `request_info`."""

    _request_type = "function_approval_request"

    def _input(self, given: Any, context: SessionContext, session: AgentSession) -> Any:
        """Unchanged, except that a function which takes text is given the last text of a conversation."""
        wants_text = any(matcher(each)("") and not matcher(each)(given) for each in self.workflow.input_types)
        if wants_text and given and matcher(Message | list[Message])(given):
            return as_messages(given)[-1].text
        return given


class _Reply:
    """Gathers a workflow's outputs as the assistant's messages."""

    def __init__(self, author: str | None, on_update: OnUpdate | None) -> None:
        self.response = AgentResponse()
        self.on_update = on_update
        self._author = author
        self._streamed: Message | None = None

    def add(self, kind: str, data: Any) -> None:
        if kind not in ("output", "intermediate"):
            return
        if isinstance(data, AgentExecutorResponse):
            data = data.agent_response
        if isinstance(data, AgentResponseUpdate):
            if data.role == "assistant":
                self._extend(data)
        elif isinstance(data, AgentResponse):
            self.response.usage += data.usage
            for message in data.messages:
                if message.text:  # without its tool calls, which are finished and are not the caller's to make
                    self._say(Message(message.role, message.text, author_name=message.author_name))
        elif data and matcher(Message | list[Message])(data):
            for message in as_messages(data):
                self._say(message)
        else:
            self._say(Message("assistant", str(data), author_name=self._author))

    def ask(self, request: Content) -> None:
        self.response.user_input_requests.append(request)
        self._say(Message("assistant", [request], author_name=self._author))

    def _say(self, message: Message) -> None:
        if message.role == "assistant":
            self._streamed = None
            self.response.messages.append(message)
            if self.on_update is not None:
                contents = [each for each in message.contents if isinstance(each, Content)]
                self.on_update(AgentResponseUpdate(contents, author_name=message.author_name))

    def _extend(self, update: AgentResponseUpdate) -> None:
        if self._streamed is None or self._streamed.author_name != update.author_name:
            self._streamed = Message("assistant", author_name=update.author_name)
            self.response.messages.append(self._streamed)
        self._streamed.contents += update.contents
        if self.on_update is not None:
            self.on_update(update)
