"""Annotations that Python 3.14 evaluates on demand. Only that release and later ones collect this file."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Never, NotRequired, TypedDict

import pytest

from runtime import Executor, RunContext, WorkflowContext, executor, handler, step, tool, workflow
from tests.runtime.helpers import answer_after_restart, chain

if TYPE_CHECKING:
    from sqlite3 import Connection


@dataclass
class Item:
    n: int


@dataclass
class Order:
    item: Item
    connection: Connection | None = None


class Form(TypedDict):
    item: Item
    connection: NotRequired[Connection]


def count(connection: Connection, item: Item) -> int:
    return item.n


@step
async def load(connection: Connection, item: Item, run: RunContext) -> Later:
    return Later(count(connection, item))


@workflow
async def job(item: Item) -> Later:
    return await load(None, item)


@dataclass
class Later:
    n: int


async def test_function_may_name_what_is_missing_or_comes_later(storage):
    assert (await job.build(storage).run(Item(1))).get_outputs() == [Later(1)]


async def test_annotations_that_nothing_needs_may_be_missing(storage):
    class Counter(Executor):
        @handler
        async def take(self, item: Item, ctx: WorkflowContext[Never, int]) -> Connection:
            await ctx.yield_output(count(None, item))

    @tool
    def connect(port: int) -> Connection: ...

    assert (await chain(Counter("counter"), checkpoint_storage=storage).run(Item(1))).get_outputs() == [1]
    assert list(connect.parameters["properties"]) == ["port"]


def test_missing_message_type_is_named():
    async def take(connections: list[Connection]) -> None: ...

    with pytest.raises(ValueError, match=r"take: cannot resolve .*'Connection' is not defined"):
        executor(take)


@pytest.mark.parametrize(("declared", "expected"), [(Order, Order(Item(1))), (Form, {"item": Item(1)})])
async def test_missing_field_type_leaves_the_others_coerced(declared, expected):
    assert await answer_after_restart(declared, {"item": {"n": 1}}) == expected
