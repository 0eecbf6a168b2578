"""What a handler hands over is neither shared by accident nor dropped quietly."""

import asyncio
import multiprocessing
from dataclasses import dataclass

import pytest
from pydantic import SecretStr

from runtime import (
    RetryPolicy,
    WorkflowBuilder,
    WorkflowCheckpointException,
    WorkflowRunState,
    executor,
    step,
    workflow,
)
from tests.runtime.helpers import chain, node, of_type, relay, sink


async def test_object_sent_twice_arrives_as_it_was_at_each_sending():
    async def deal(_, ctx):
        hand = []
        for target in "ab":
            hand.append(target)
            await ctx.send_message(hand, target_id=target)

    async def play(hand, ctx):
        hand.append("played")
        await ctx.yield_output(hand)

    dealer = node("dealer", deal)
    graph = WorkflowBuilder(start_executor=dealer).add_fan_out_edges(dealer, [node(id, play) for id in "ab"]).build()
    assert (await graph.run(1)).get_outputs() == [["a", "played"], ["a", "b", "played"]]


async def test_message_that_refuses_to_be_copied_in_its_own_way_is_handed_over():
    lock = multiprocessing.Lock()  # raises RuntimeError, where most raise TypeError
    assert (await chain(relay("first"), sink()).run(lock)).get_outputs() == [lock]


async def test_secret_is_never_saved(storage):
    @executor
    async def sign_in(password: SecretStr) -> None: ...

    with pytest.raises(WorkflowCheckpointException, match="it is a secret"):
        await chain(sign_in, checkpoint_storage=storage).run(SecretStr("marker"))


@pytest.mark.parametrize(
    "use",
    [
        lambda ctx: ctx.send_message(1),
        lambda ctx: ctx.yield_output(1),
        lambda ctx: ctx.request_info(1, int),
        lambda ctx: ctx.set_state("key", 1),
    ],
)
async def test_context_is_refused_after_its_handler_has_returned(use):
    kept = []

    async def keep(_, ctx):
        kept.append(ctx)

    await chain(node("keeper", keep)).run(1)
    with pytest.raises(RuntimeError, match="'keeper' has returned"):
        await use(kept[0])


async def test_stray_cancellation_fails_the_run_instead_of_ending_its_stream():
    async def await_cancelled(_, ctx):
        future = asyncio.Future()
        future.cancel()
        await future

    graph = chain(node("stray", await_cancelled))
    with pytest.raises(RuntimeError, match="awaited something that was"):
        _ = [event async for event in graph.run(1, stream=True)]
    assert graph.status is WorkflowRunState.FAILED


async def test_retry_has_the_message_as_it_was_sent_though_a_part_cannot_be_copied():
    attempts = []

    async def note(job, ctx):
        job["notes"].append("seen")
        attempts.append(job["lock"])
        if len(attempts) == 1:
            raise OSError
        await ctx.yield_output(job["notes"])

    lock = multiprocessing.Lock()
    graph = chain(node("note", note, retry=RetryPolicy(delay=0)))
    assert (await graph.run({"notes": [], "lock": lock})).get_outputs() == [["seen"]]
    assert attempts == [lock, lock]


async def test_replay_has_a_result_as_it_was_given_though_a_part_cannot_be_copied():
    @dataclass
    class Session:
        lock: object
        notes: list

    @step
    async def connect():
        return Session(multiprocessing.Lock(), [])

    @workflow
    async def job(ctx):
        session = await connect()
        session.notes.append("seen")
        await ctx.request_info("Go on?", bool, "go")
        return session.notes

    run = job.build()
    await run.run()
    assert (await run.run(responses={"go": True})).get_outputs() == [["seen"]]


async def test_refusal_of_a_container_names_what_it_holds():
    @executor
    async def total(numbers: list[int]) -> None: ...

    with pytest.raises(RuntimeError, match=r"accepts list\[int\], not list\[int \| str\]"):
        await chain(total).run([1, "2"])
    (warning,) = of_type(await chain(relay("first"), total).run({"a": 1.5}), "warning")
    assert "the dict[str, float] that 'first' sent" in warning.data
