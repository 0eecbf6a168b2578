"""Recorded calls for code that may or may not be inside a run, such as an agent."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from runtime.events import FRAMEWORK, WorkflowEvent
from runtime.replay.identity import OPAQUE, canonical, digest
from runtime.replay.scope import active_scope

T = TypeVar("T")


async def recorded(
    name: str,
    arguments: Any,
    work: Callable[[], Awaitable[T]],
    report: Callable[[T], tuple[str, Any]] | None = None,
    *,
    setting: Any = None,
    replayed: Callable[[T], None] | None = None,
) -> T:
    """Inside a run, `work` finishes once: a replay or a retry is given its result. Outside, it just runs.

    `name` and `arguments` identify the call. `report` gives the type and data of an event that is
    stored together with the result. `setting` is what else the result depends on but may differ on
    replay: a call never takes the result that another branch had in another setting. `replayed` is
    given a result that comes from the record.
    """
    scope = active_scope()
    if scope is None:
        return await work()
    execution, described = scope.execution, canonical(arguments)
    call = await execution.begin(
        scope,
        name,
        described,
        interchangeable=OPAQUE not in described,
        setting="" if setting is None else digest(canonical(setting)),
    )
    result: T
    if call.record is not None and call.record.result is not None:
        result = call.record.result.get(execution.journal.ledger.codec)
        if replayed is not None:
            replayed(result)
        return result

    def finished(seen: T) -> None:
        if report is not None:
            execution.stage.run.announce(WorkflowEvent(*report(seen), execution.stage.name, FRAMEWORK))

    result = await execution.perform(call, work, finished)
    return result


def get_call_number() -> int | None:
    """A number for the current step, model call or tool call, to put in an idempotency key.

    It differs between the calls of a run, and is the same on every attempt, replay and recovery.
    None outside a recorded call.
    """
    scope = active_scope()
    if scope is None or not scope.call.key:
        return None
    return int(digest(scope.execution.stage.id_prefix + scope.call.key)[:15], 16)
