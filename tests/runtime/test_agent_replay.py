"""On replay, an agent's caller sees what it saw the first time, and never another conversation's reply."""

import asyncio

import pytest
from pydantic import BaseModel

from runtime import Agent, ContextProvider, Message, Tool, step, workflow
from tests.runtime.helpers import answering_yes, confirm, turns
from tests.runtime.scripted_model import calls, says

PAY = Tool("pay", "", {}, lambda arguments: asyncio.sleep(0, "ok"), approval_mode="always_require")


async def test_streamed_text_is_the_same_on_every_replay(model, client):
    model.script(calls(("pay", {}), text="One moment. "), says("It is paid."))
    shown = []

    @workflow
    async def job(_):
        stream = Agent(client, tools=[PAY]).run("Pay", stream=True, on_update=shown.append)
        text = "".join([update.text async for update in stream])
        await confirm(text)
        return text

    assert (await answering_yes(job)).outputs == ["One moment. It is paid."]
    assert "".join(map(str, shown)) == "One moment. It is paid."
    assert len(model.requests) == 2


def by_session(client, customer):
    agent = Agent(client)
    session = agent.create_session()
    session.messages += [Message("user", customer)]
    return agent.run("Sum up", session=session)


def by_options(client, customer):
    return Agent(client).run("Sum up", options={"user": customer})


def by_tools(client, customer):
    async def look_up(arguments):
        return customer

    return Agent(client, tools=[Tool("look_up", customer, {}, look_up)]).run("Sum up")


@pytest.mark.parametrize("sum_up", [by_session, by_options, by_tools])
async def test_same_prompt_for_another_customer_gets_its_own_reply(model, client, sum_up):
    model.otherwise = lambda request: says("late" if "late" in str(request) else "early")

    @workflow
    async def job(_):
        async def serve(customer):
            await (confirm() if customer == "late" else turns(200))
            return (await sum_up(client, customer)).text

        return await asyncio.gather(serve("late"), serve("early"))

    assert (await answering_yes(job)).outputs == [["late", "early"]]
    assert len(model.requests) == 2


async def test_replay_restores_what_providers_kept_in_the_session(model, client):
    model.script(says("Hello"))

    class Memory(ContextProvider):
        async def after_run(self, *, agent, session, context, state):
            state["heard"] = context.response.text

    @workflow
    async def job(_):
        agent = Agent(client, context_providers=[Memory()])
        session = agent.create_session()
        await agent.run("Hi", session=session)
        await confirm()
        return session.state

    assert (await answering_yes(job)).outputs == [{"heard": "Hello"}]


async def test_step_may_return_a_structured_response(model, client):
    class Triage(BaseModel):
        urgent: bool

    model.script(says({"urgent": True}))
    agent = Agent(client, response_format=Triage)

    @step
    async def triage():
        return await agent.run("The site is down")

    @workflow
    async def job(_):
        response = await triage()
        await confirm()
        return response.value

    assert (await answering_yes(job)).outputs == [Triage(urgent=True)]


async def test_repeated_prompt_replays_in_order_when_the_session_outlives_the_replay(model, client):
    model.script(says("first"), calls(("pay", {})), says("second"))
    agent = Agent(client, tools=[PAY])
    session = agent.create_session()

    @workflow
    async def job(_):
        return [(await agent.run("Go on", session=session)).text for _ in range(2)]

    assert (await answering_yes(job)).outputs == [["first", "second"]]
