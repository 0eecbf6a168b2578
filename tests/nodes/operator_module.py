"""An operator's workflows. Each step notes that it ran, in a file that its input names."""

import asyncio
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal, TypedDict

from pydantic import BaseModel, Field

from runtime import Executor, RunContext, Workflow, WorkflowBuilder, WorkflowContext, executor, handler, step, workflow


class Order(BaseModel):
    diary: str
    amount: float
    currency: str = "EUR"


class Terms(BaseModel):
    discount: int = Field(ge=0, le=50, description="In per cent")
    due: date
    speed: Literal["normal", "express"] = "normal"


def _note(diary, line):
    with Path(diary).open("a") as file:
        file.write(f"{line}\n")


@step
async def check_stock(diary: str, ctx: RunContext) -> int:
    _note(diary, "check_stock")
    return 3


@step
async def price(order: Order) -> float:
    _note(order.diary, "price")
    return order.amount * 2


@workflow
async def quote(order: Order, ctx: RunContext) -> dict:
    """Prices an order and asks for its terms."""
    stock, total = await check_stock(order.diary), await price(order)
    terms = await ctx.request_info({"question": "Which terms?", "total": total}, Terms)
    return {
        "stock": stock,
        "total": total - terms.discount,
        "due": terms.due,
        "speed": terms.speed,
        "in": order.currency,
    }


@workflow
async def three_questions(ctx: RunContext) -> list:
    asked = [("Go?", bool), ("Size?", Literal["small", "large"]), ("How many?", int)]
    return list(await asyncio.gather(*(ctx.request_info(*each) for each in asked)))


@step
async def flaky(diary: str, ctx: RunContext) -> str:
    _note(diary, ctx.services.idempotency_key())
    if not await asyncio.to_thread(Path(f"{diary}.mended").exists):
        raise ConnectionError("The warehouse is away")
    return "sent"


@workflow
async def ship(diary: str) -> str:
    await check_stock(diary)
    return await flaky(diary)


@step
async def wait_for_lorry(diary: str) -> None:
    while not await asyncio.to_thread(Path(f"{diary}.arrived").exists):  # noqa: ASYNC110
        await asyncio.sleep(0.02)


@workflow
async def load_lorry(diary: str) -> int:
    stock = await check_stock(diary)
    await wait_for_lorry(diary)
    return stock


@workflow
async def first_answer(ctx: RunContext) -> str:
    asked = [asyncio.create_task(ctx.request_info(question, str)) for question in ("North?", "South?")]
    done, _ = await asyncio.wait(asked, return_when=asyncio.FIRST_COMPLETED)
    return done.pop().result()


class Size(TypedDict):
    width: int


@workflow
async def measure(ctx: RunContext) -> int:
    return (await ctx.request_info("Which size?", Size))["width"]


@step
async def open_door() -> object:
    return asyncio.Lock()


@workflow
async def unstorable() -> None:
    await open_door()


@workflow
async def average(kind: str) -> list:
    return [float("nan"), float("-inf")] if kind == "empty" else [object()]


class Parcel(BaseModel):
    reference: int | str
    tags: list[str] | str = ""
    extra: Any = None


@workflow
async def post_parcel(parcel: Parcel) -> Parcel:
    return parcel


class Delivery(BaseModel):
    to: Order | Terms
    weight: int | float
    price: Decimal
    at: datetime | None = None
    note: str = "usual"


@workflow
async def deliver(delivery: Delivery, ctx: RunContext) -> list:
    return [delivery, await ctx.request_info("Which delivery?", Delivery)]


@executor
async def shout(text: str, ctx: WorkflowContext[str, str]) -> None:
    await ctx.yield_output(text.upper())


shouting = WorkflowBuilder(start_executor=shout).build()


@dataclass
class Word:
    text: str


class Asker(Executor):
    def __init__(self):
        super().__init__("asker")
        self.seen = 0

    @handler
    async def ask(self, text: str, ctx: WorkflowContext[str, str]) -> None:
        self.seen += 1
        word = await ctx.ask("Which word?", Word)
        await ctx.yield_output(f"{text} {word.text}")

    async def on_checkpoint_save(self):
        return {"seen": self.seen}


def asking() -> Workflow:
    return WorkflowBuilder(start_executor=Asker()).build()


class Query(BaseModel):
    limit: int | None = 10
    order: str | None = "name"
    page: int = 1


@workflow
async def look_up(query: Query, ctx: RunContext) -> list:
    return [query, await ctx.request_info("And next?", Query)]


class Label(BaseModel):
    text: Any = "none"
    size: Literal["small", None] = "small"


@workflow
async def print_label(label: Label) -> Label:
    return label
