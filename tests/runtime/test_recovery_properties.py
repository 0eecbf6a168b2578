"""On random workflows, stopping anywhere and resuming changes no output and repeats nothing that finished."""

import asyncio
import operator
import random
from collections import Counter
from typing import Any
from zlib import crc32

import pytest

from runtime import (
    Case,
    Default,
    Executor,
    InMemoryCheckpointStorage,
    JoinDeadlockError,
    WorkflowBuilder,
    WorkflowCheckpoint,
    WorkflowContext,
    WorkflowExecutor,
    WorkflowRunState,
    handler,
    response_handler,
    step,
    workflow,
)
from tests.runtime.helpers import JsonHost, of_type, turns


def mix(*parts):
    return crc32(repr(parts).encode())


class Worker(Executor):
    """Messages are (laps left, checksum of everything on the way), so any slip shows in the outputs."""

    def __init__(self, id, style, log, jitter):
        super().__init__(id)
        self.style, self.log, self.jitter = style, log, jitter

    @handler
    async def take(self, message: tuple | list, ctx: WorkflowContext[tuple, Any]) -> None:
        laps = min(part[0] for part in message) if isinstance(message, list) else message[0]
        message = laps - (self.style == "lap"), mix(self.id, message)
        await turns(self.jitter.randrange(4))
        if self.style == "request":
            await ctx.request_info(message, int, request_id=f"{self.id}-{ctx.invocation_id}")
        elif self.style == "ask":
            await self.finish((message[0], mix(message, await ctx.ask(message, int))), ctx)
        else:
            await self.finish(message, ctx)
        self.log.append((self.id, ctx.invocation_id))

    @response_handler
    async def answered(self, message: tuple, answer: int, ctx: WorkflowContext[tuple, Any]) -> None:
        await self.finish((message[0], mix(message, answer)), ctx)
        self.log.append((self.id, ctx.invocation_id))

    async def finish(self, message, ctx):
        await ctx.yield_output((message[0], mix(message, ctx.get_state("sum"))))
        ctx.set_state("sum", message[1] % 100)
        await ctx.send_message(message)


def random_graph(seed, log, jitter, prefix="n", size=8):
    rng, nodes = random.Random(seed), []
    for index in range(rng.randint(3, size)):
        style = rng.choice(["plain", "plain", "plain", "request", "ask", "child" if prefix == "n" else "plain"])
        if style == "child" and index:
            child = random_graph(rng.random(), log, jitter, f"c{index}-", 3)
            nodes.append(WorkflowExecutor(child, f"n{index}", propagate_request=True))
        else:
            nodes.append(Worker(f"{prefix}{index}", style, log, jitter))
    builder = WorkflowBuilder(500, "random", start_executor=nodes[0], reducers={"sum": operator.add})
    targets = {node.id: [] for node in nodes}
    for index, node in enumerate(nodes[1:], 1):
        sources = rng.sample(nodes[:index], min(index, rng.choice([1, 2, 2, 3])))
        if len(sources) > 1 and rng.random() < 0.8:
            rng.choice([builder.add_join_edges, builder.add_join_edges, builder.add_fan_in_edges])(sources, node)
        else:
            for source in sources:
                targets[source.id].append(node)
    for node in nodes:
        if len(after := targets[node.id]) > 1 and rng.random() < 0.4:
            builder.add_switch_case_edge_group(
                node, [Case(lambda message: message[1] % 2, after.pop()), Default(after.pop())]
            )
        for target in after:
            builder.add_edge(node, target, rng.choice([None, None, lambda message: message[1] % 5]))
    if prefix == "n" and rng.random() < 0.6:
        lap = Worker("lap", "lap", log, jitter)
        builder.add_edge(rng.choice(nodes), lap).add_edge(lap, nodes[0], lambda message: message[0] > 0)
    return builder.build()


def answers_to(events):
    """Sorted, because response handlers run in the order in which the caller gives the answers."""
    return dict(sorted((event.request_id, mix(event.data)) for event in events))


async def drive_to_the_end(build, host, message, limit=None):
    """A new instance for each pause. Gives the host that it ended with."""
    try:
        while await build().drive(host, message) is not WorkflowRunState.IDLE:
            host = host.restarted(answers_to(host.requests[:limit]))
    except JoinDeadlockError:
        pass
    return host


class LoggingHost(JsonHost):
    """Commits whenever the run is suspended, as a server may, and notes how much work had ended by then."""

    def __init__(self, commits, answers, log, marks):
        super().__init__(commits, answers)
        self.log, self.marks = log, marks

    def record(self, events):
        super().record(events)
        asyncio.get_running_loop().call_soon(self.store)

    def store(self):
        super().store()
        self.marks += [len(self.log)] * (len(self.commits) - len(self.marks))

    def restarted(self, answers=None):
        return LoggingHost(self.commits, answers, self.log, self.marks)


@pytest.mark.parametrize("seed", range(40))
async def test_graph_recovers_from_any_commit(seed):
    jitter, log, marks = random.Random(seed), [], []
    whole = await drive_to_the_end(
        lambda: random_graph(seed, log, jitter), LoggingHost([], None, log, marks), (2, seed)
    )
    assert whole.outputs
    for kept in jitter.sample(range(1, len(whole.commits) + 1), min(len(whole.commits), 6)):
        rest = []
        host = await drive_to_the_end(
            lambda rest=rest: random_graph(seed, rest, jitter), JsonHost(whole.commits[:kept]), None
        )
        assert Counter(host.outputs) == Counter(whole.outputs)
        assert Counter(rest) == Counter(log[marks[kept - 1] :])


class LoggingStorage(InMemoryCheckpointStorage):
    """Stores through JSON, and notes how much work and how many outputs came before each checkpoint."""

    def __init__(self, log):
        super().__init__()
        self.log, self.marks = log, {}

    async def save(self, checkpoint):
        self.marks[checkpoint.checkpoint_id] = len(self.log)
        return await super().save(WorkflowCheckpoint.from_dict(checkpoint.to_dict()))


async def run_to_the_end(graph, storage, **start):
    outputs = []
    while True:
        events = []
        try:
            async for event in graph.run(stream=True, checkpoint_storage=storage, **start):
                events.append(event)
        except JoinDeadlockError:
            pass
        outputs += [event.data for event in of_type(events, "output")]
        start = {"responses": answers_to(of_type(events, "request_info"))}
        if not start["responses"]:
            return outputs


@pytest.mark.parametrize("seed", range(100, 112))
async def test_graph_resumes_from_every_checkpoint_in_a_new_instance(seed):
    jitter, log = random.Random(seed), []
    storage = LoggingStorage(log)
    outputs = await run_to_the_end(random_graph(seed, log, jitter, size=6), storage, message=(2, seed))
    counts = []
    for checkpoint_id, done in list(storage.marks.items()):
        rest = []
        later = await run_to_the_end(random_graph(seed, rest, jitter, size=6), storage, checkpoint_id=checkpoint_id)
        assert Counter(rest) == Counter(log[done:])
        assert Counter(later) == Counter(outputs[len(outputs) - len(later) :])
        counts.append(len(later))
    assert (counts[0], counts[-1]) == (len(outputs), 0)


def random_plan(rng, depth=0):
    kind = rng.choice(["step", "ask"] if depth == 3 else ["sequence", "parallel", "inside"] + ["step", "ask"] * depth)
    return kind, [] if kind in ("step", "ask") else [random_plan(rng, depth + 1) for _ in range(rng.randint(2, 3))]


def random_function(seed, log, jitter):
    @step
    async def work(path, value):
        await turns(jitter.randrange(4))
        log.append(path)
        return mix(path, value)

    @step
    async def inside(plans, path, value, ctx):
        return await follow(("parallel", plans), path, value, ctx)

    async def follow(plan, path, value, ctx):
        kind, plans = plan
        await turns(jitter.randrange(4))
        if kind == "step":
            return await work(path, value)
        if kind == "ask":
            return await ctx.request_info((path, value), int)
        if kind == "inside":
            return await inside(plans, path, value, ctx)
        if kind == "parallel":
            return mix(await asyncio.gather(*(follow(each, f"{path}{n}", value, ctx) for n, each in enumerate(plans))))
        for n, each in enumerate(plans):
            value = await follow(each, f"{path}{n}", value, ctx)
        return value

    @workflow
    async def function(value, ctx):
        return await follow(random_plan(random.Random(seed)), "", value, ctx)

    return function.build()


@pytest.mark.parametrize("seed", range(15))
async def test_function_recovers_from_any_commit_whatever_the_timing(seed):
    jitter, log, marks = random.Random(seed), [], []
    whole = await drive_to_the_end(lambda: random_function(seed, log, jitter), LoggingHost([], None, log, marks), seed)
    assert (len(whole.outputs), len(set(log))) == (1, len(log))
    questions = Counter(event.data for event in of_type(whole.events, "request_info"))
    assert set(questions.values()) <= {1}
    for kept in jitter.sample(range(1, len(whole.commits) + 1), min(len(whole.commits), 5)):
        rest = []
        host = await drive_to_the_end(
            lambda rest=rest: random_function(seed, rest, jitter), JsonHost(whole.commits[:kept]), None, limit=2
        )
        assert host.outputs == whole.outputs
        assert Counter(rest) == Counter(log[marks[kept - 1] :])
        assert Counter(event.data for event in of_type(host.events, "request_info")) == questions
