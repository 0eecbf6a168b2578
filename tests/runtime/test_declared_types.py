"""Users' types, however they are written, as messages and as answers."""

import multiprocessing
from collections.abc import Collection, MutableMapping
from dataclasses import InitVar, dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Final, Generic, Literal, Never, TypeVar

import pytest
from pydantic import BaseModel
from typing_extensions import TypedDict

from runtime import FunctionExecutor, WorkflowContext, register_checkpoint_type, step, workflow
from runtime.checkpoints.codec import Codec
from tests.runtime.helpers import answer_after_restart, answering_yes, chain, confirm

if TYPE_CHECKING:
    from sqlite3 import Connection

T = TypeVar("T")


@dataclass
class Item:
    n: int


@dataclass
class Box(Generic[T]):
    content: T


@dataclass
class Crate(Box[list[T]], Generic[T]):
    sample: T


class Page(TypedDict, Generic[T]):
    rows: list[T]


@dataclass
class Order:
    @dataclass
    class Note:
        text: str

    item: "Item"
    note: "Note | None" = None
    connection: "Connection | None" = None


@dataclass
class Sealed:
    item: Final[Item]
    spare: InitVar[Item]

    def __post_init__(self, spare):
        assert isinstance(spare, Item)


ONE = {"n": 1}


@pytest.mark.parametrize(
    ("declared", "given", "expected"),
    [
        (Box[Item], {"content": ONE}, Box(Item(1))),
        (Crate[Item], {"content": [ONE], "sample": ONE}, Crate([Item(1)], Item(1))),
        (Page[Item], {"rows": [ONE]}, {"rows": [Item(1)]}),
        (Order, {"item": ONE, "note": {"text": "a"}}, Order(Item(1), Order.Note("a"))),
        (Sealed, {"item": ONE, "spare": ONE}, Sealed(Item(1), Item(1))),
        (Path, Path("a"), Path("a")),
        (Collection[Item], [ONE], [Item(1)]),
        (MutableMapping[str, Item], {"a": ONE}, {"a": Item(1)}),
        (list[T], [1], [1]),
    ],
)
async def test_answer_takes_the_declared_type(declared, given, expected):
    assert await answer_after_restart(declared, given) == expected


@pytest.mark.parametrize(
    ("declared", "given", "reason"),
    [
        (Box[int], {"content": "1"}, "At 'content': Expected int, got str"),
        (list[Item], [ONE, {"n": "1"}], "At 1: At 'n': Expected int, got str"),
        (Item | None, {}, "missing 1 required positional argument: 'n'"),
        (Literal["yes", "no"], "maybe", "got 'maybe'"),
    ],
)
async def test_wrong_answer_is_told_what_is_wrong(declared, given, reason):
    with pytest.raises(ValueError, match=reason):
        await answer_after_restart(declared, given)


async def scale(factor, item: "Item", ctx: "WorkflowContext[Never, int]") -> None:
    await ctx.yield_output(item.n * factor)


class Double:
    async def __call__(self, item: "Item", ctx: "WorkflowContext[Never, int]") -> None:
        await scale(2, item, ctx)


@pytest.mark.parametrize("function", [partial(scale, 2), Double()])
async def test_text_annotations_of_any_callable_are_read(function):
    assert (await chain(FunctionExecutor(function, "double")).run(Item(2))).get_outputs() == [4]


async def test_step_may_have_an_annotation_that_only_type_checkers_can_evaluate():
    @step
    async def size(queue: "multiprocessing.Queue[int] | None") -> int:
        return 0

    @workflow
    async def job():
        return await size(None)

    assert (await job.build().run()).get_outputs() == [0]


@register_checkpoint_type
@dataclass
class Parcel:
    label: "Label"


@dataclass
class Label:
    text: str


def test_registered_class_may_name_one_that_is_defined_after_it():
    assert Codec().decode(Codec().encode(Parcel(Label("a")))) == Parcel(Label("a"))


class Basket(BaseModel):
    prices: list[int]

    @cached_property
    def total(self):
        return sum(self.prices)


async def test_cached_property_is_no_part_of_a_call_or_a_question():
    packed = []

    @step
    async def fill() -> Basket:
        basket = Basket(prices=[1, 2])
        assert basket.total == 3
        return basket

    @step
    async def pack(basket: Basket) -> None:
        packed.append(basket)

    @workflow
    async def job(_):
        basket = await fill()
        await pack(basket)
        return await confirm(basket)

    assert (await answering_yes(job)).outputs == [True]
    assert len(packed) == 1


@pytest.mark.parametrize(
    ("declared", "given"),
    [(tuple[Item, ...], [ONE]), (Box[Item], {"content": ONE}), (dict[str, set[float]], {"a": [], "b": [1]})],
)
async def test_answer_may_be_resent_as_it_was_first_sent(declared, given, storage):
    @workflow
    async def job(ctx):
        await ctx.request_info("First?", declared, "first")
        return await ctx.request_info("Second?", bool, "second")

    run = job.build(storage)
    await run.run()
    await run.run(responses={"first": given})
    both = {"first": given, "second": True}
    result = await job.build(storage).run(checkpoint_id=run.get_last_checkpoint_id(), responses=both)
    assert result.get_outputs() == [True]
