"""One run of a graph: everything that changes, and the superstep loop that changes it."""

import asyncio
import logging
from bisect import insort
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

from runtime.checkpoints.codec import Codec, Json
from runtime.checkpoints.ledger import Ledger, Stored
from runtime.checkpoints.record import STATE
from runtime.checkpoints.storage_host import PROGRESS
from runtime.copying import Reuse, snapshot
from runtime.errors import JoinDeadlockError, WorkflowConvergenceException
from runtime.events import FRAMEWORK, WorkflowEvent
from runtime.graph.edges import FanInEdgeGroup, JoinEdgeGroup
from runtime.graph.executor import Executor, Handler
from runtime.graph.graph import Graph
from runtime.graph.invocation import Invocation
from runtime.graph.invoke import invoke, invoke_all
from runtime.graph.joins import Joins
from runtime.graph.routing import Delivery, route
from runtime.graph.state import ABSENT, SharedState
from runtime.graph.suspension import InvocationStage
from runtime.host import Host
from runtime.replay.scope import track_branches
from runtime.run import Request, Run, stored_requests
from runtime.typecheck import type_name, value_type_name

logger = logging.getLogger("runtime")

EXECUTOR_STATE, RELAYED = "executor:", "relayed:"


class GraphRun(Run):
    loop: asyncio.AbstractEventLoop

    def __init__(self, graph: Graph, ledger: Ledger) -> None:
        super().__init__(ledger, graph.codec)
        self.graph = graph
        self.state = SharedState(graph.reducers)
        self.reuse = Reuse()
        self.joins = Joins(graph, ledger)
        self.invocations: list[Invocation] = []  # of the superstep that is running or comes next
        self.suspended: dict[int, Invocation] = {}
        self.relayed = stored_requests(ledger, RELAYED)  # children's requests, sent on as messages
        self.iteration = 0
        self.input_iteration = 0  # `iteration` when the last outside input arrived
        self.last_number = 0

    def to_entry(self, codec: Codec) -> Json:
        return {"iteration": self.iteration, "input_iteration": self.input_iteration, "last_number": self.last_number}

    def rank(self, event: WorkflowEvent) -> list[int]:
        return [self.iteration, self.graph.declared_order[event.executor_id or self.graph.start.id]]

    async def save_executor(self, executor: Executor) -> None:
        self.ledger.put(EXECUTOR_STATE + executor.id, Stored.of(await executor.on_checkpoint_save()))

    def _schedule(
        self, executor: Executor, handler: Handler, data: Any, seen: Any, sources: tuple[str, ...]
    ) -> Invocation:
        self.last_number += 1
        invocation = Invocation(self.last_number, executor, handler, data, seen, sources, self.reuse.encodings)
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
            raise RuntimeError(f"The start executor '{start.id}' accepts {accepted}, not {value_type_name(message)}.")
        if self.invocations or (self.joins.waiting and not self.requests):
            self._discard_unfinished()
        self.iteration = 0
        self._note_input()
        self._schedule(start, handler, message, snapshot(message, self.reuse), (f"internal:{start.id}",))

    def _discard_unfinished(self) -> None:
        """What a failed or cancelled call left must not mix with a new message."""
        for invocation in self.invocations:
            self._abandon(invocation)
        self.invocations = []
        self.state.discard_writes()
        self.joins.discard(self.joins.waiting)

    def _abandon(self, invocation: Invocation) -> None:
        self.ledger.drop(invocation.key)
        self.suspended.pop(invocation.number, None)
        if invocation.stage is not None:
            invocation.stage.discard()

    def pending(self, request_id: str) -> Request:
        if not self.requests:
            raise RuntimeError("The workflow has no pending requests.")
        return super().pending(request_id)

    def answer(self, responses: Mapping[str, Any]) -> None:
        accepted = []
        for request_id, response in responses.items():
            request = self.pending(request_id)
            asked, response = request.event, request.coerced(response)
            executor = self.graph.executors[asked.source_executor_id]
            handler = executor._response_handler_for(asked.data, response)
            if handler is None and request.invocation is None:
                raise ValueError(
                    f"'{executor.id}' has no @response_handler for a {type(asked.data).__name__} request and a "
                    f"{type(response).__name__} response. Add one, or withdraw it with cancel_pending_requests()."
                )
            accepted.append((request_id, executor, handler, snapshot(response)))
        for request_id, executor, handler, response in accepted:
            asked, number = self.close_request(request_id)
            if number is not None:
                self._wake(number).journal.answer(request_id, response)
            elif handler is not None:
                invocation = self._schedule(
                    executor, handler, response, snapshot(response), (f"internal:{executor.id}",)
                )
                invocation.answers = (request_id, asked.data)
        self._note_input()

    def _wake(self, number: int) -> InvocationStage:
        invocation = self.suspended.pop(number, None) or next(
            each for each in self.invocations if each.number == number
        )
        if invocation.suspended:
            invocation.suspended = False
            self.ledger.put(invocation.key, invocation)
            if invocation not in self.invocations:
                insort(self.invocations, invocation, key=lambda each: each.number)  # the order of a restored run
        return InvocationStage.of(self, invocation)

    def withdraw(self, request_ids: Iterable[str]) -> None:
        for request_id in {id: self.pending(id) for id in request_ids}:
            if request_id not in self.requests:
                continue  # it went with the invocation that an earlier one ended
            asked, number = self.requests[request_id]
            if number is not None:  # a handler cannot go on without its answer
                self._wake(number)
                invocation = next(each for each in self.invocations if each.number == number)
                self.invocations.remove(invocation)
                self._abandon(invocation)
                continue
            self.close_request(request_id)
            executor = self.graph.executors[asked.source_executor_id]
            notice = executor._on_withdrawal(request_id)
            if notice is not None and (handler := executor._handler_for(notice)):
                self._schedule(executor, handler, notice, notice, (f"internal:{executor.id}",))
        self._note_input()

    def relay(self, event: WorkflowEvent) -> None:
        self.relayed[event.request_id] = request = Request(event)
        self.ledger.put(RELAYED + event.request_id, request)

    def end_relay(self, request_id: str) -> None:
        if self.relayed.pop(request_id, None) is not None:
            self.ledger.drop(RELAYED + request_id)

    def _surface_relayed(self) -> None:
        """No executor answered these, and none will: they become the caller's to answer."""
        for request_id, request in list(self.relayed.items()):
            self.end_relay(request_id)
            self.open_request(request.event)

    async def _advance(self) -> None:
        self.loop = track_branches()
        graph, host, call = self.graph, self.host, self.call
        emit = call.emit
        if not self.invocations:
            self._release_held()  # a withdrawn request may have been all that a join was waiting for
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
            started = WorkflowEvent("superstep_started", None, None, FRAMEWORK, iteration)
            emit(started)
            if host is not None:
                host.record((started,))
            if len(invocations) == 1 and not (invocations[0].finished or invocations[0].suspended):
                await invoke(self, invocations[0])
            else:
                await invoke_all(self, invocations)
            self._cross_barrier(*await route(graph, invocations))
            completed = WorkflowEvent("superstep_completed", None, None, FRAMEWORK, iteration)
            if host is not None:
                host.record((completed,))
                await self._meet_host(host)
            emit(completed)
            if call.should_yield(iteration):
                await asyncio.sleep(0)
        self.reuse.forget()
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
                    ledger.put(STATE + key, Stored(value))
        for invocation in finished:
            if invocation.finished:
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
        if self.joins.waiting or self.relayed:
            self._release_held()

    def _release_held(self) -> None:
        if not self.invocations and not self.requests:
            self._surface_relayed()
        if self.joins.waiting:
            self._release_joins()

    def _release_joins(self) -> None:
        active = chain(
            (invocation.executor.id for invocation in self.invocations),
            (request.event.source_executor_id for request in chain(self.requests.values(), self.relayed.values())),
        )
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
