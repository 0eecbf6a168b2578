from pydantic import Field

from designer.common.jsontext import Json
from designer.nodes.children import ChildSettings, results_of, value_of
from designer.nodes.context import NodeContext
from designer.nodes.kind import NodeKind, Send
from designer.nodes.payload import Payload
from designer.nodes.settings import Value, WorkflowId, default
from designer.nodes.waits import ChildRunsRequest


class SubworkflowSettings(ChildSettings):
    workflow: WorkflowId = Field(title="Workflow", description="The version that was published when this run started.")
    input: Value = default("{{ input }}", title="Input")


async def run(settings: SubworkflowSettings, ctx: NodeContext) -> ChildRunsRequest:
    given = Payload.of([await ctx.evaluate(settings.input)])
    return ChildRunsRequest(inputs=given, workflow=settings.workflow, due_in=settings.time_limit)


async def resume(settings: SubworkflowSettings, ctx: NodeContext, answer: Json) -> Send:
    (result,) = results_of(answer)
    return Send(value_of(result["outputs"]), details={"run": result["run"]})


KIND = NodeKind(
    name="subworkflow",
    label="Sub-workflow",
    description="Runs another workflow and sends its output on.",
    group="Flow",
    icon="workflow",
    settings=SubworkflowSettings,
    run=run,
    resume=resume,
    can_fail=True,
)
