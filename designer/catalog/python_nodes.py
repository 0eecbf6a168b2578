"""One of the operator's Python workflows, as a kind of node."""

from typing import Any, NamedTuple

from designer.catalog.discovery import Found
from designer.catalog.questions import Form, Shape
from designer.common.jsontext import Json, storable_text
from designer.expressions import as_text
from designer.nodes import inner, tool_approvals
from designer.nodes.children import ChildSettings, value_of
from designer.nodes.context import NodeContext
from designer.nodes.errors import NodeError
from designer.nodes.kind import NodeKind, Result, Send
from designer.nodes.settings import Value, default
from designer.nodes.waits import WaitRequest, Waits
from runtime import Content, FunctionalWorkflow, ToolApproval, Workflow, WorkflowEvent, get_call_number

_SHOWN = 500  # characters of a step's result, in the log
_STATES = {
    "executor_invoked": "started",
    "executor_completed": "finished",
    "executor_bypassed": "bypassed",
    "executor_retrying": "retrying",
    "executor_failed": "failed",
}


class PythonWorkflowSettings(ChildSettings):
    input: Value = default("{{ input }}", title="Input")


class Services(NamedTuple):
    """`ctx.services`, for the operator's code."""

    run: dict[str, Json]  # as `run` in expressions
    node: NodeContext

    def idempotency_key(self) -> str:
        """Inside a step: differs between calls, and is the same when one is repeated after a crash."""
        if (number := get_call_number()) is None:
            raise RuntimeError("idempotency_key() works only inside a @step.")
        return self.node.idempotency_key(number)

    def log(self, text: str) -> None:
        self.node.log(text)


def input_shapes(workflow: Workflow | FunctionalWorkflow) -> list[Shape]:
    return [Shape(annotation) for annotation in workflow.input_types]


def _brief(value: Any) -> str:
    try:
        return storable_text(as_text(inner.as_json(value, str)), _SHOWN)
    except ValueError:
        return type(value).__name__


def _is_tool_call(question: WorkflowEvent) -> bool:
    return question.response_type is ToolApproval and isinstance(question.data, Content)


class _Guest:
    def __init__(self, found: Found, settings: PythonWorkflowSettings, ctx: NodeContext) -> None:
        self.workflow = found.build()
        self.services = Services(dict(ctx.services.facts), ctx)
        self._label, self._settings, self._ctx = found.label, settings, ctx

    async def message(self) -> Any:
        faults = []
        for shape in input_shapes(self.workflow):
            try:
                return shape.read(await self._ctx.evaluate(self._settings.input), self._ctx.optional_inputs)
            except ValueError as error:
                faults.append(str(error))
        if faults:
            raise NodeError(f"The input does not fit the workflow's type. {faults[0]}")
        return None

    def observe(self, event: WorkflowEvent) -> None:
        step, ctx = storable_text(event.executor_id or "", 200), self._ctx
        if event.type == "model_called":
            ctx.count_tokens(event.data["agent"] or "agent", **event.data["usage"])
        elif state := _STATES.get(event.type):
            text = f"{step} {state}"
            if event.details is not None:
                text += f": {(event.details.traceback or event.details.message)[-4000:]}"
            elif state == "finished" and event.data is not None:
                text += f": {_brief(event.data)}"
            ctx.log(text, step=step, state=state)
        elif event.type not in ("output", "request_info", "request_withdrawn") and event.iteration is None:
            ctx.log(f"{event.type}: {_brief(event.data)}")

    def before_pause(self) -> None:
        pass

    async def wait_for(self, question: WorkflowEvent, complaint: str | None) -> WaitRequest:
        if _is_tool_call(question):
            return tool_approvals.review_of(question.data)
        return Form(question.response_type).review(question.data, self._label, complaint)

    def response_to(self, question: WorkflowEvent, answer: Json) -> Any:
        if _is_tool_call(question):
            return tool_approvals.approval_in(answer)
        return Form(question.response_type).response(answer)


def kind_for(found: Found) -> NodeKind[PythonWorkflowSettings]:
    async def run(settings: PythonWorkflowSettings, ctx: NodeContext, answer: Json = None) -> Result:
        outcome = await inner.advance(ctx, _Guest(found, settings, ctx), answer)
        return outcome if isinstance(outcome, Waits) else Send(value_of(outcome))

    return NodeKind(
        name=found.kind,
        label=found.label,
        description=found.description,
        group="Python workflows",
        icon="braces",
        settings=PythonWorkflowSettings,
        run=run,
        resume=run,
        finish=inner.finish,
        can_fail=True,
    )
