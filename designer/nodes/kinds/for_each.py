from typing import Literal

from pydantic import Field

from designer.common.jsontext import Json, kind_of
from designer.nodes.children import ChildSettings, results_of, value_of
from designer.nodes.context import NodeContext
from designer.nodes.errors import NodeError
from designer.nodes.kind import DEFAULT_PORT, ITEM_PORT, NodeKind, Ports, Result, Send
from designer.nodes.payload import Payload
from designer.nodes.settings import Value, default
from designer.nodes.waits import ChildRunsRequest

MAX_ITEMS = 10_000


class ForEachSettings(ChildSettings):
    items: Value = default("{{ input }}", title="Items", description="A list. The nodes inside run once for each.")
    concurrency: int = Field(
        10, ge=1, le=100, title="At a time", description="Items that are waiting, as for a review, are not counted."
    )
    on_failure: Literal["stop", "collect"] = Field(
        "stop",
        title="When an item fails",
        description="Stop the others, or go on: its result is then null, and nodes.ID.failures lists it.",
    )


async def run(settings: ForEachSettings, ctx: NodeContext) -> Result:
    items = await ctx.evaluate(settings.items)
    if not isinstance(items, list):
        raise NodeError(f"The items must be a list, not {kind_of(items)}.")
    if len(items) > MAX_ITEMS:
        raise NodeError(f"There are {len(items):,} items; a For each takes at most {MAX_ITEMS:,}.")
    # Even with none: on Retry, the items of an earlier attempt must go on.
    return ChildRunsRequest(
        inputs=Payload.of(items),
        ancestry=ctx.ancestry,
        variables=ctx.variables,
        concurrency=settings.concurrency,
        stop_on_failure=settings.on_failure == "stop",
        due_in=settings.time_limit,
    )


async def resume(settings: ForEachSettings, ctx: NodeContext, answer: Json) -> Send:
    results = results_of(answer)
    failures = [
        {"index": index, "error": result["error"], "run": result["run"]}
        for index, result in enumerate(results)
        if result["error"] is not None
    ]
    values = [value_of(result["outputs"]) if result["error"] is None else None for result in results]
    return Send(values, details={"failures": failures})


KIND = NodeKind(
    name="for_each",
    label="For each",
    description="Runs the nodes inside it for each item, and sends their outputs on as a list in the same order.",
    group="Flow",
    icon="repeat",
    settings=ForEachSettings,
    run=run,
    resume=resume,
    ports=Ports(fixed=(ITEM_PORT, DEFAULT_PORT)),
    can_fail=True,
    shape="container",
    summary=("items",),
)
