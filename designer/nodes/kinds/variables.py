from pydantic import Field

from designer.common.jsontext import kind_of
from designer.nodes.context import NodeContext
from designer.nodes.errors import NodeError
from designer.nodes.kind import NodeKind, Send
from designer.nodes.settings import Settings, Value, VariableName
from designer.nodes.variables import Operation


class VariableChange(Settings):
    name: VariableName = Field(title="Name", description="Later nodes read it as vars.NAME.")
    operation: Operation = Field("set", title="Operation", description="Append starts from an empty list, add from 0.")
    value: Value = Field(title="Value")


class VariablesSettings(Settings):
    changes: list[VariableChange] = Field(min_length=1, max_length=100, title="Changes")


async def run(settings: VariablesSettings, ctx: NodeContext) -> Send:
    for change in settings.changes:
        value = await ctx.evaluate(change.value)
        if change.operation == "add" and type(value) not in (int, float):
            raise NodeError(f"Only a number can be added to vars.{change.name}, not {kind_of(value)}.")
        ctx.change_variable(change.name, change.operation, value)
    return Send(ctx.input)


KIND = NodeKind(
    name="variables",
    label="Variables",
    description="Sets, appends to or adds to variables that every branch of the run can read.",
    group="Data",
    icon="variable",
    settings=VariablesSettings,
    run=run,
    can_fail=True,
    summary=("changes",),
    initial={"changes": [{"name": "count", "operation": "add", "value": 1}]},
)
