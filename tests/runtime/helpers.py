"""Small executors, and a host that stores a run as a database would."""

import asyncio
import json
from itertools import pairwise
from typing import Any, Never

from runtime import (
    Executor,
    Ledger,
    WorkflowBuilder,
    WorkflowContext,
    executor,
    fold_changes,
    get_run_context,
    handler,
    response_handler,
    workflow,
)


def relay(name, change=lambda message: message, log=None, **options):
    @executor(id=name, **options)
    async def forward(message: Any, ctx: WorkflowContext[Any]) -> None:
        if log is not None:
            log.append(name)
        await ctx.send_message(change(message))

    return forward


def sink(name="sink"):
    @executor(id=name)
    async def give(message: Any, ctx: WorkflowContext[Never, Any]) -> None:
        await ctx.yield_output(message)

    return give


def node(name, body, **options):
    """An executor that runs `body(message, ctx)`."""
    return executor(id=name, input=Any, output=Any, workflow_output=Any, **options)(body)


class Gate(Executor):
    """Asks about each message, then sends it on with the answer."""

    def __init__(self, id="gate", response_type=str, request_id=None):
        super().__init__(id)
        self._asks = response_type, request_id

    @handler
    async def ask(self, message: Any, ctx: WorkflowContext) -> None:
        await ctx.request_info(message, self._asks[0], request_id=self._asks[1])

    @response_handler
    async def answered(self, message: Any, answer: Any, ctx: WorkflowContext[Any]) -> None:
        await ctx.send_message((message, answer))


def chain(*executors, **options):
    builder = WorkflowBuilder(start_executor=executors[0], **options)
    for source, target in pairwise(executors):
        builder.add_edge(source, target)
    return builder.build()


def of_type(events, type):
    return [event for event in events if event.type == type]


def asked(result):
    """Each pending request's id, with its data."""
    return {event.request_id: event.data for event in result.get_request_info_events()}


def warning_codes(events):
    return [event.details.error_type for event in of_type(events, "warning")]


async def latest(storage, name):
    return (await storage.get_latest(workflow_name=name)).checkpoint_id


async def turns(count):
    """Let other tasks run: a delay that no clock affects."""
    for _ in range(count):
        await asyncio.sleep(0)


class JsonHost:
    """Keeps each commit as text. A host made from a part of `commits` is the run as a crash left it."""

    def __init__(self, commits=(), answers=None):
        self.commits = list(commits)
        self.ledger = Ledger(fold_changes(json.loads(changes) for changes, _ in self.commits))
        self.answers = dict(answers or {})
        self._uncommitted = []

    def record(self, events):
        self._uncommitted += events

    async def commit(self):
        self.store()

    def store(self):
        if self.ledger.changed or self._uncommitted:
            self.commits.append((json.dumps(self.ledger.take(), sort_keys=True, allow_nan=False), self._uncommitted))
            self._uncommitted = []

    async def barrier(self):
        await self.commit()
        answers, self.answers = self.answers, {}
        return answers

    def restarted(self, answers=None):
        return JsonHost(self.commits, answers)

    @property
    def events(self):
        return [event for _, events in self.commits for event in events]

    @property
    def outputs(self):
        return [event.data for event in of_type(self.events, "output")]

    @property
    def requests(self):
        """The events of the requests that are open."""
        return [
            each for each in of_type(self.events, "request_info") if f"request:{each.request_id}" in self.ledger.entries
        ]


async def confirm(question="Go on?"):
    return await get_run_context().request_info(question, bool)


async def answering_yes(job):
    """The last host of a run that is restarted at each pause."""
    host = JsonHost()
    await job.build().drive(host, 1)
    while host.requests:
        host = host.restarted({host.requests[0].request_id: True})
        await job.build().drive(host)
    return host


async def answer_after_restart(response_type, response):
    """What a function is given for `response`, when its request was read back from JSON."""

    @workflow
    async def job(ctx):
        return [await ctx.request_info("?", response_type, "id")]

    host = JsonHost()
    await job.build().drive(host)
    host = host.restarted({"id": response})
    await job.build().drive(host)
    return host.outputs[0][0]
