"""One run of a graph: everything that changes, and the superstep loop that changes it."""

import asyncio
import logging
from collections.abc import Iterable, Mapping
from typing import Any

from runtime.checkpoints.codec import Codec, Json
from runtime.checkpoints.ledger import Ledger, Value
from runtime.checkpoints.record import REQUEST, STATE
from runtime.checkpoints.storage_host import PROGRESS
from runtime.coercion import coerce
from runtime.copying import snapshot
from runtime.errors import JoinDeadlockError, WorkflowCheckpointException, WorkflowConvergenceException
from runtime.events import FRAMEWORK, WorkflowEvent, WorkflowRunState
from runtime.graph.edges import FanInEdgeGroup, JoinEdgeGroup
from runtime.graph.executor import Executor, Handler
from runtime.graph.graph import Graph
from runtime.graph.invocation import Invocation, Request
from runtime.graph.invoke import invoke, invoke_all
from runtime.graph.joins import Joins
from runtime.graph.routing import Delivery, route
from runtime.graph.state import ABSENT, SharedState
from runtime.host import Host
from runtime.lifecycle import Call
from runtime.typecheck import type_name

logger = logging.getLogger("runtime")

EXECUTOR_STATE = "executor:"

# Handlers that never suspend would otherwise starve the event loop, and could not be cancelled.
_SUPERSTEPS_BETWEEN_YIELDS = 64


class GraphRun:
    call: Call

    def __init__(self, graph: Graph, ledger: Ledger) -> None:
        self.graph = graph
        self.ledger = ledger
        ledger.codec = graph.codec
        self.host: Host | None = None
        self.services: Any = None
        self.state = SharedState(graph.reducers)
        self.joins = Joins(graph, ledger)
        self.requests: dict[str, Request] = {}
        self.invocations: list[Invocation] = []  # of the superstep that is running or comes next
        self.iteration = 0
        self.input_iteration = 0  # `iteration` when the last outside input arrived
        self.last_number = 0

    def to_entry(self, codec: Codec) -> Json:
        return {"iteration": self.iteration, "input_iteration": self.input_iteration, "last_number": self.last_number}

    def show(self, event: WorkflowEvent) -> None:
        """Tell the caller only. The host hears of an invocation's events when it has finished."""
        self.call.emit(event)
        if event.type == "request_info":
            self.call.note_request()

    def announce(self, event: WorkflowEvent) -> None:
        self.call.emit(event)
        if self.host is not None:
            self.host.record((event,))

    async def save_executor(self, executor: Executor) -> None:
        self.ledger.put(EXECUTOR_STATE + executor.id, Value(snapshot(await executor.on_checkpoint_save())))

    def _schedule(
        self, executor: Executor, handler: Handler, data: Any, seen: Any, sources: tuple[str, ...]
    ) -> Invocation:
        self.last_number += 1
        invocation = Invocation(self.last_number, executor, handler, data, seen, sources)
        self.invocations.append(invocation)
        self.ledger.put(invocation.key, invocation)
        return invocation

    def _note_input(self) -> None:
        self.input_iteration = self.iteration
        self.ledger.put(PROGRESS, self)

    def start(self, message: Any) -> None:
        start = self.graph.start
        handler = start._handler_for(message)
        if handler is None:
            accepted = " or ".join(map(type_name, start.input_types))
            raise RuntimeError(f"The start executor '{start.id}' accepts {accepted}, not {type(message).__name__}.")
        if self.invocations or (self.joins.waiting and not self.requests):
            self._discard_unfinished()
        self.iteration = 0
        self._note_input()
        self._schedule(start, handler, message, snapshot(message), (f"internal:{start.id}",))

    def _discard_unfinished(self) -> None:
        """What a failed or cancelled call left must not mix with a new message."""
        for invocation in self.invocations:
            self.ledger.drop(invocation.key)
        self.invocations = []
        self.state.discard_writes()
        self.joins.discard(self.joins.waiting)

    def _pending(self, request_id: str) -> WorkflowEvent:
        if not self.requests:
            raise RuntimeError("The workflow has no pending requests.")
        if request_id not in self.requests:
            raise ValueError(f"No pending request has the id '{request_id}'. Pending: {', '.join(self.requests)}.")
        return self.requests[request_id].event

    def answer(self, responses: Mapping[str, Any]) -> None:
        """Queue answers for their response handlers: all of them or, if one is wrong, none."""
        accepted = []
        for request_id, response in responses.items():
            asked = self._pending(request_id)
            try:
                response = coerce(response, asked.response_type)
            except ValueError as error:
                raise ValueError(f"The response to request '{request_id}' is wrong. {error}") from error
            executor = self.graph.executors[asked.source_executor_id]
            handler = executor._response_handler_for(asked.data, response)
            if handler is None:
                raise ValueError(
                    f"'{executor.id}' has no @response_handler for a {type(asked.data).__name__} request and a "
                    f"{type(response).__name__} response. Add one, or withdraw it with cancel_pending_requests()."
                )
            accepted.append((asked, executor, handler, response))
        self.withdraw(responses)
        for asked, executor, handler, response in accepted:
            invocation = self._schedule(executor, handler, response, snapshot(response), (f"internal:{executor.id}",))
            invocation.answers = (asked.request_id, asked.data)

    def withdraw(self, request_ids: Iterable[str]) -> None:
        for request_id in {self._pending(id).request_id for id in request_ids}:
            del self.requests[request_id]
            self.ledger.drop(REQUEST + request_id)
        self._note_input()

    async def until_idle(self) -> WorkflowRunState:
        try:
            await self._supersteps()
        except WorkflowCheckpointException:
            raise
        except Exception:
            if self.host is not None:
                await self.host.commit()  # keeps what the failed superstep did finish
            raise
        return WorkflowRunState.IDLE_WITH_PENDING_REQUESTS if self.requests else WorkflowRunState.IDLE

    async def _supersteps(self) -> None:
        graph, host, call = self.graph, self.host, self.call
        emit = call.emit
        if self.joins.waiting and not self.invocations:
            self._release_joins()  # a withdrawn request may have been all that a join was waiting for
        if host is not None:
            for executor in graph.stateful.values():
                await self.save_executor(executor)
            await self._meet_host(host)
        while invocations := self.invocations:
            iteration = self.iteration + 1
            if iteration - self.input_iteration > graph.max_iterations:
                raise WorkflowConvergenceException(
                    f"The workflow still had messages after {graph.max_iterations} supersteps. "
                    "Look for a loop that never ends, or raise max_iterations."
                )
            self.announce(WorkflowEvent("superstep_started", None, None, FRAMEWORK, iteration))
            if len(invocations) == 1 and not invocations[0].finished:
                await invoke(self, invocations[0])
            else:
                await invoke_all(self, invocations)
            self._cross_barrier(*await route(graph, invocations))
            completed = WorkflowEvent("superstep_completed", None, None, FRAMEWORK, iteration)
            if host is not None:
                host.record((completed,))
                await self._meet_host(host)
            emit(completed)
            if call.streaming or not iteration % _SUPERSTEPS_BETWEEN_YIELDS:
                await asyncio.sleep(0)
        if self.joins.waiting and not self.requests:
            names = " and ".join(sorted(f"'{join.target_id}'" for join in self.joins.waiting))
            raise JoinDeadlockError(f"The joins {names} each wait for a message that another of them holds.")

    async def _meet_host(self, host: Host) -> None:
        answers = await host.barrier()
        if answers:
            self.answer(answers)

    def _cross_barrier(self, deliveries: list[Delivery], warnings: list[WorkflowEvent]) -> None:
        ledger, finished = self.ledger, self.invocations
        if self.state.has_writes:
            merged = self.state.merged(finished)  # the last thing that can fail
            self.state.commit(merged)
            for key, value in merged.items():
                if value is ABSENT:
                    ledger.drop(STATE + key)
                else:
                    ledger.put(STATE + key, Value(value))
        for invocation in finished:
            ledger.drop(invocation.key)
        self.invocations = []
        self.iteration += 1
        ledger.put(PROGRESS, self)
        for target, way, data, seen, source in deliveries:
            if isinstance(way, FanInEdgeGroup):
                self.last_number += 1
                self.joins.hold(way, self.last_number, source, data, seen)
            else:
                self._schedule(target, way, data, seen, (source,))
        for warning in warnings:
            self.announce(warning)
        if self.joins.waiting:
            self._release_joins()

    def _release_joins(self) -> None:
        active = {invocation.executor.id for invocation in self.invocations}
        active.update(request.event.source_executor_id for request in self.requests.values())
        for group, held in self.joins.release(active):
            target = self.graph.executors[group.target_id]
            parts = [message.data for message in held]
            handler = target._handler_for(parts)
            if handler is None:
                kinds = ", ".join(sorted({type(part).__name__ for part in parts}))
                message = f"'{target.id}' has no one handler for the list of {kinds} that its sources sent."
                self.announce(WorkflowEvent.warning(message, code="UndeliveredMessage", executor_id=target.id))
                continue
            sources = tuple(dict.fromkeys(message.source for message in held))
            self._schedule(target, handler, parts, [message.seen for message in held], sources)
        if not self.invocations and not self.requests:
            self._give_up_fan_ins()

    def _give_up_fan_ins(self) -> None:
        """Nothing else can happen, so a fan-in that is half full will stay so."""
        stranded = [group for group in self.joins.waiting if not isinstance(group, JoinEdgeGroup)]
        for group in stranded:
            missing = ", ".join(f"'{source}'" for source in self.joins.missing(group))
            message = (
                f"The fan-in to '{group.target_id}' never ran: {missing} sent nothing more. "
                "add_join_edges() waits only for the branches that were taken."
            )
            logger.warning(message)
            self.announce(WorkflowEvent.warning(message, code="UnfinishedJoin", executor_id=group.target_id))
        self.joins.discard(stranded)
        if stranded and self.joins.waiting:
            self._release_joins()
