"""`type` aliases and `class Box[T]`. Only Python 3.12 and later collect this file."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Never

import pytest

from runtime import TypeCompatibilityError, WorkflowContext, executor, step, workflow
from tests.runtime.helpers import answer_after_restart, chain

if TYPE_CHECKING:
    from sqlite3 import Connection


@dataclass
class Item:
    n: int


@dataclass
class Box[T]:
    content: "T"


type Json = int | str | list[Json] | dict[str, Json] | None
type Numbers = int | list[Numbers]
type Tree[T] = T | list[Tree[T]]
type Index[V, K] = dict[K, V]
type Key = int | str
type Link = Connection
type Sender[T] = WorkflowContext[T]


@dataclass
class Row:
    cells: Json
    link: Link = None


@pytest.mark.parametrize(
    ("declared", "given", "expected", "wrong"),
    [
        (Json, {"a": [1]}, {"a": [1]}, {"a": [[b""]]}),
        (Tree[Item], [[{"n": 1}]], [[Item(1)]], [[[1]]]),
        (Index[Item, str], {"a": {"n": 1}}, {"a": Item(1)}, "a"),
        (Box[Item], {"content": {"n": 1}}, Box(Item(1)), {"content": 1}),
        (Row, {"cells": [1], "link": "db"}, Row([1], "db"), {"cells": [b""]}),
    ],
)
async def test_answer_is_coerced_and_checked(declared, given, expected, wrong):
    assert await answer_after_restart(declared, given) == expected
    with pytest.raises(ValueError, match="is wrong"):
        await answer_after_restart(declared, wrong)


async def test_aliases_that_contain_themselves_route_messages(storage):
    @executor
    async def numbers(message: Numbers, ctx: WorkflowContext[Numbers]) -> None:
        await ctx.send_message([message])

    @executor
    async def show(message: Json, ctx: WorkflowContext[Never, Json]) -> None:
        await ctx.yield_output(message)

    graph = chain(numbers, show, checkpoint_storage=storage)
    assert (await graph.run([1, [2]])).get_outputs() == [[[1, [2]]]]
    with pytest.raises(RuntimeError, match="accepts Numbers"):
        await graph.run([1, ["2"]])


def test_edges_are_checked_through_aliases():
    @executor
    async def source(message: int, ctx: Sender[Key | Tree[bytes]]) -> None: ...

    def target(accepted):
        return executor(id="target", input=accepted)(lambda message: None)

    chain(source, target(int))
    chain(source, target(Tree[bytes | float]))
    with pytest.raises(TypeCompatibilityError):
        chain(source, target(Tree[float]))


async def test_alias_for_type_checkers_is_refused_only_as_a_message_type(storage):
    @step
    async def load(link: Link, item: Item) -> Item:
        return item

    @workflow
    async def job(item: Item) -> Link:
        return await load(None, item)

    async def take(links: list[Link]) -> None: ...

    assert (await job.build(storage).run(Item(1))).get_outputs() == [Item(1)]
    with pytest.raises(ValueError, match=r"take: cannot resolve .*'Connection' is not defined"):
        executor(take)
