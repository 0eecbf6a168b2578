import asyncio
import json
import random
import subprocess
import sys
from typing import Never

import pytest

from runtime import (
    Case,
    CheckpointStorage,
    Default,
    Executor,
    FileCheckpointStorage,
    InMemoryCheckpointStorage,
    WorkflowBuilder,
    WorkflowCheckpoint,
    WorkflowCheckpointException,
    WorkflowContext,
    WorkflowEvent,
    handler,
)
from tests.runtime.helpers import Gate, chain, latest, node, relay, sink


@pytest.fixture
def files(tmp_path):
    return FileCheckpointStorage(tmp_path / "checkpoints")


@pytest.fixture(params=["storage", "files"])
def either(request):
    return request.getfixturevalue(request.param)


def counting(storage, length=12, ballast=2000):
    async def count(n, ctx):
        ctx.set_state("ballast" if n == 0 else f"k{n % 3}", "x" * ballast if n == 0 else n)
        if n % 4 == 3:
            ctx.state.delete(f"k{n % 3}")
        await ctx.send_message(n + 1)

    return chain(
        *(node(f"n{index}", count) for index in range(length)), sink(), name="counting", checkpoint_storage=storage
    )


async def test_checkpoints_form_a_chain_that_forks_anywhere(either):
    assert isinstance(either, CheckpointStorage)
    assert await either.get_latest(workflow_name="counting") is None
    await counting(either, 3).run(0)
    saved = await either.list_checkpoints(workflow_name="counting")
    ids = await either.list_checkpoint_ids(workflow_name="counting")
    assert [each.iteration_count for each in saved] == [0, 1, 2, 3, 4]
    assert [each.previous_checkpoint_id for each in saved] == [None, *ids[:-1]]
    assert (saved[0].messages, saved[2].messages, saved[2].state["k1"]) == ({"internal:n0": [0]}, {"n1": [2]}, 1)
    assert await latest(either, "counting") == ids[-1]
    for id in ids:
        assert (await counting(either, 3).run(checkpoint_id=id)).get_outputs() == ([] if id == ids[-1] else [3])


@pytest.mark.parametrize("seed", range(3))
async def test_deleting_one_checkpoint_never_breaks_another(either, seed):
    await counting(either).run(0)
    kept = {each.checkpoint_id: each.to_dict() for each in await either.list_checkpoints(workflow_name="counting")}
    for id in random.Random(seed).sample(list(kept), len(kept)):
        assert (await either.delete(id), await either.delete(id)) == (True, False)
        del kept[id]
        assert {id: (await either.load(id)).to_dict() for id in kept} == kept
    with pytest.raises(WorkflowCheckpointException, match=id):
        await either.load(id)


async def test_run_goes_on_when_its_last_checkpoint_is_deleted(either):
    graph = chain(Gate(request_id="x"), Gate("second"), name="gate", checkpoint_storage=either)
    await graph.run("q")
    await either.delete(graph.get_last_checkpoint_id())
    await graph.run(responses={"x": "a"})
    (event,) = (await either.get_latest(workflow_name="gate")).pending_request_info_events.values()
    assert event.data == ("q", "a")


async def test_checkpoint_made_by_hand_is_stored_apart_from_the_live_one(either):
    request = WorkflowEvent.request_info("r", "gate", {"q": 1}, list[int] | None)
    made = WorkflowCheckpoint(
        "w",
        "hash",
        messages={"a": [(1, 2)]},
        state={"k": {1}},
        pending_request_info_events={"r": request},
        metadata={"m": []},
    )
    await either.save(made)
    made.metadata["m"].append("later")
    loaded = await either.load(made.checkpoint_id)
    assert (loaded.messages, loaded.state, loaded.metadata) == ({"a": [(1, 2)]}, {"k": {1}}, {"m": []})
    assert loaded.pending_request_info_events["r"].response_type == list[int] | None
    assert WorkflowCheckpoint.from_dict(json.loads(json.dumps(loaded.to_dict()))) == loaded
    with pytest.raises(WorkflowCheckpointException, match="format '9'"):
        WorkflowCheckpoint.from_dict({**loaded.to_dict(), "version": "9"})


async def test_executor_fields_survive_through_their_hooks(storage):
    class Tally(Executor):
        total = 0

        @handler
        async def add(self, n: int, ctx: WorkflowContext[Never, int]) -> None:
            self.total += n
            await ctx.yield_output(self.total)

        async def on_checkpoint_save(self):
            return {"total": self.total}

        async def on_checkpoint_restore(self, state):
            self.total = state["total"]

    first, second = chain(Tally("t"), checkpoint_storage=storage), chain(Tally("t"), checkpoint_storage=storage)
    await first.run(5)
    await second.run(checkpoint_id=first.get_last_checkpoint_id())
    assert (await second.run(1)).get_outputs() == [6]


async def test_failed_save_fails_the_run():
    class FullDisk(InMemoryCheckpointStorage):
        async def save(self, checkpoint):
            if checkpoint.iteration_count == 1:
                raise OSError("disk full")
            return await super().save(checkpoint)

    log = []
    with pytest.raises(WorkflowCheckpointException, match="disk full"):
        await chain(relay("a", log=log), relay("b", log=log), checkpoint_storage=FullDisk()).run(1)
    assert log == ["a"]


def switching(storage, conditions=(bool, callable), selected=False, extra=False):
    start, a, b = relay("start"), sink("a"), sink("b")
    builder = WorkflowBuilder(start_executor=start, checkpoint_storage=storage, output_from=[a] if selected else None)
    builder.add_switch_case_edge_group(start, [*(Case(each, a) for each in conditions), Default(b)])
    return (builder.add_edge(start, sink("new")) if extra else builder).build()


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"extra": True}, "executor 'new' was added"),
        ({"conditions": (callable, bool)}, "callable: a, bool: a"),
        ({"selected": True}, "output selection"),
    ],
)
async def test_changed_graph_is_refused_with_what_changed(storage, change, told):
    first = switching(storage)
    await first.run(1)
    with pytest.raises(WorkflowCheckpointException, match=told):
        await switching(storage, **change).run(checkpoint_id=first.get_last_checkpoint_id())


async def test_files_hold_changes_until_they_outweigh_the_snapshot(files):
    await counting(files, length=90, ballast=20_000).run(0)
    stored = [json.loads(path.read_text()) for path in files.storage_path.glob("*.json")]
    assert len(stored) == 92
    assert 2 <= sum(each["header"]["base"] is None for each in stored) <= 4


@pytest.mark.parametrize("kept_bytes", [0, 30, -5])
async def test_unreadable_newest_file_is_an_error(files, kept_bytes):
    graph = counting(files, 2)
    await graph.run(0)
    newest = await files.get_latest(workflow_name="counting")
    path = files.storage_path / f"{newest.checkpoint_id}.json"
    path.write_bytes(path.read_bytes()[:kept_bytes])
    with pytest.raises(WorkflowCheckpointException, match=f"{path.name} cannot be read"):
        await files.get_latest(workflow_name="counting")
    await files.delete(newest.checkpoint_id)
    assert await latest(files, "counting") == newest.previous_checkpoint_id


async def test_interrupted_write_leaves_no_checkpoint(files, monkeypatch):
    def fail(descriptor):
        raise OSError("no space")

    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(WorkflowCheckpointException, match="no space"):
        await counting(files).run(0)
    assert await files.get_latest(workflow_name="counting") is None


@pytest.mark.parametrize("id", ["../outside", "/absolute", "a/b", "", ".lock"])
async def test_id_cannot_leave_the_directory(files, id):
    with pytest.raises(WorkflowCheckpointException, match="plain file name"):
        await files.load(id)


async def test_deletes_from_two_storages_in_turn_keep_the_others_whole(files):
    await counting(files, ballast=20_000).run(0)
    kept = {each.checkpoint_id: each.entries for each in await files.list_checkpoints(workflow_name="counting")}
    other, ids = FileCheckpointStorage(files.storage_path), list(kept)
    for storage, index in ((files, 9), (other, 3), (files, 2), (files, 1), (other, 8), (files, 7)):
        assert await storage.delete(ids[index])
        del kept[ids[index]]
        assert {id: (await files.load(id)).entries for id in kept} == kept


async def test_large_message_is_encoded_once_for_as_long_as_it_is_unchanged(storage):
    def edit(rows):
        rows[0]["n"] = True
        return rows

    hops = [*(relay(f"before{n}") for n in range(3)), relay("edit", edit), relay("after"), sink()]
    await chain(*hops, name="rows", checkpoint_storage=storage).run([{"n": 1} for _ in range(100)])
    saved = await storage.list_checkpoints(workflow_name="rows")
    stored = [entry["data"] for each in saved for entry in each.entries.values() if "data" in entry]
    assert [repr(rows[0]["n"]) for rows in stored] == ["1"] * 4 + ["True"] * 2
    assert stored[1] is stored[2] is stored[3]


async def test_concurrent_runs_share_a_directory(files):
    graphs = [counting(each, 4) for each in (files, files, FileCheckpointStorage(files.storage_path))]
    await asyncio.gather(*(graph.run(0) for graph in graphs))
    assert len(await files.list_checkpoints(workflow_name="counting")) == 18
    assert [(await files.load(graph.get_last_checkpoint_id())).state["k2"] for graph in graphs] == [2, 2, 2]


PROGRAM = """
import asyncio, os, sys
from dataclasses import dataclass
from runtime import FileCheckpointStorage, step, workflow

@dataclass
class Draft:
    words: frozenset

@dataclass
class Verdict:
    score: int

@step
async def write(words):
    print("wrote", flush=True)
    return Draft(words)

@workflow
async def article(_, ctx):
    draft = await write(frozenset("abcdef"))
    if sys.argv[2] == "crash":
        os._exit(0)
    print(await ctx.request_info(draft, Verdict))

async def main():
    storage = FileCheckpointStorage(sys.argv[1])
    saved = await storage.get_latest(workflow_name="article")
    if saved is None:
        await article.build(storage).run(1)
    else:
        responses = {id: {"score": 3} for id in saved.pending_request_info_events} or None
        await article.build(storage).run(checkpoint_id=saved.checkpoint_id, responses=responses)

asyncio.run(main())
"""


def test_run_survives_a_crash_and_a_pause_in_new_processes(tmp_path):
    printed = [
        subprocess.check_output([sys.executable, "-c", PROGRAM, tmp_path, mode], text=True)
        for mode in ("crash", "pause", "answer")
    ]
    assert printed == ["wrote\n", "", "Verdict(score=3)\n"]
