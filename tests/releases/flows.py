"""The Python workflow that is paused in the saved databases. Leave it as it is."""

from dataclasses import dataclass
from uuid import uuid4

from runtime import RunContext, step, workflow


@dataclass
class Ticket:
    number: str


@step
async def open_ticket() -> Ticket:
    return Ticket(uuid4().hex)


@workflow
async def saved_question(ctx: RunContext) -> str:
    ticket = await open_ticket()
    return ticket.number if await ctx.request_info(f"Close {ticket.number}?", bool) else "kept"
