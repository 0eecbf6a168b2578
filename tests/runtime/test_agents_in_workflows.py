from typing import Annotated, Optional

import pytest
from typing_extensions import TypeAliasType

from runtime import (
    Agent,
    AgentExecutor,
    AgentExecutorRequest,
    AgentResponse,
    AgentSession,
    Content,
    ContextProvider,
    Message,
    ModelError,
    RetryPolicy,
    StructuredOutputError,
    Tool,
    ToolApproval,
    WorkflowBuilder,
    WorkflowContext,
    WorkflowRunState,
    executor,
    get_call_number,
    tool,
    workflow,
)
from tests.runtime.helpers import Gate, JsonHost, answering_yes, asked, chain, node, of_type, sink
from tests.runtime.scripted_model import calls, fails, says


@pytest.fixture
def paid():
    return []


@pytest.fixture
def clerk(client, paid):
    @tool(approval_mode="always_require")
    async def pay(amount: int) -> str:
        paid.append(amount)
        return "paid"

    async def look() -> str:
        paid.append("looked")
        return "seen"

    return Agent(client, name="clerk", tools=[pay, look])


def in_function(agent):
    @workflow
    async def job(text):
        return (await agent.run(text)).text

    return job.build()


def in_handler(agent, **options):
    async def body(text, ctx):
        await ctx.yield_output((await agent.run(text, stream=True).get_final_response()).text)

    return chain(node("custom", body, **options))


def as_executor(agent):
    return chain(agent)


def as_child(agent):
    return chain(in_function(agent), sink())


def as_inner_agent(agent):
    return in_function(chain(agent).as_agent("inner"))


everywhere = pytest.mark.parametrize("place", [in_function, in_handler, as_executor, as_child, as_inner_agent])


def said(request):
    return [message["content"] for message in request["messages"]]


@everywhere
async def test_approvals_pause_the_run_and_resuming_repeats_no_call(model, clerk, paid, place):
    model.script(calls(("look", {}), ("pay", {"amount": 5}), ("pay", {"amount": 900})), says("Settled."))
    host = JsonHost()
    assert await place(clerk).drive(host, "Pay") is WorkflowRunState.IDLE_WITH_PENDING_REQUESTS
    small, large = host.requests
    assert (small.data.name, small.data.arguments, small.response_type) == ("pay", {"amount": 5}, ToolApproval)
    host = host.restarted({small.request_id: {"approved": True, "arguments": {"amount": 4}}})
    await place(clerk).drive(host)
    assert (host.requests, len(model.requests)) == ([large], 1)
    host = host.restarted({large.request_id: ToolApproval(False, reason="Too much.")})
    assert await place(clerk).drive(host) is WorkflowRunState.IDLE
    assert (list(map(str, host.outputs)), paid, len(model.requests)) == (["Settled."], ["looked", 4], 2)
    assert said(model.requests[1])[-1] == "The call was not approved. Too much."
    assert not [key for key in host.ledger.entries if key.startswith(("journal:", "request:"))]


@everywhere
async def test_recovery_from_any_commit_repeats_no_finished_call(model, clerk, paid, place):
    model.otherwise = lambda request: says("Done.") if len(request["messages"]) > 1 else calls(("look", {}))
    whole = JsonHost()
    await place(clerk).drive(whole, "Look")
    repeated = []
    for kept in range(1, len(whole.commits) + 1):
        before = len(model.requests) + len(paid)
        host = JsonHost(whole.commits[:kept])
        await place(clerk).drive(host)
        assert list(map(str, host.outputs)) == ["Done."]
        repeated.append(len(model.requests) + len(paid) - before)
    assert repeated == sorted(repeated, reverse=True)
    assert set(repeated) == {3, 2, 1, 0}


async def test_retry_repeats_only_the_call_that_failed(model, clerk, paid):
    model.script(calls(("look", {})), fails(400), says("Done."))
    result = await in_handler(clerk, retry=RetryPolicy(delay=0, retry_on=ModelError)).run("Look")
    assert (result.text, paid, len(model.requests)) == ("Done.", ["looked"], 3)
    assert [event.data["usage"]["input_tokens"] for event in of_type(result, "model_called")] == [10, 10]
    assert [(event.executor_id, event.data["result"]) for event in of_type(result, "tool_called")] == [
        ("custom", "seen")
    ]


async def test_retry_after_a_misfit_asks_the_model_again(model, client):
    model.script(says("nonsense"), says("7"))
    agent = Agent(client, response_format=int, output_retries=0)
    assert (await in_handler(agent, retry=RetryPolicy(delay=0, retry_on=StructuredOutputError)).run("?")).text == "7"


async def test_call_number_is_kept_by_retries_and_differs_between_calls(model, client):
    numbers = []

    async def post(n: int):
        numbers.append(get_call_number())
        if len(numbers) == 1:
            raise OSError("down")

    model.script(calls(("post", {"n": 1})), calls(("post", {"n": 1})), says("Done."))
    await in_handler(Agent(client, tools=post, raise_tool_errors=True), retry=RetryPolicy(delay=0)).run("Go")
    assert numbers[0] == numbers[1] != numbers[2]


async def test_custom_executor_turns_approvals_and_tools_into_its_own_requests(model, client):
    async def body(text, ctx):
        async def delegate(arguments):
            return await ctx.ask({"start": arguments}, str)

        async def approve(call):
            return ToolApproval(True, await ctx.ask({"review": call.arguments}, dict))

        agent = Agent(client, tools=Tool("child", "", {}, delegate, approval_mode="always_require"))
        await ctx.yield_output((await agent.run(text, approve=approve)).text)

    model.script(calls(("child", {"n": 1})), says("Done."))
    graph, host = chain(node("agent", body)), JsonHost()
    await graph.drive(host, "Go")
    for question, answer in [({"review": {"n": 1}}, {"n": 2}), ({"start": {"n": 2}}, "child's output")]:
        (request,) = host.requests
        assert request.data == question
        host = host.restarted({request.request_id: answer})
        await graph.drive(host)
    assert (host.outputs, len(model.requests)) == (["Done."], 2)
    assert said(model.requests[1])[-1].endswith("child's output")


async def test_replay_does_not_add_to_a_session_twice(model, client):
    agent, session = Agent(client), AgentSession()

    @workflow
    async def chat(text, ctx):
        await agent.run(text, session=session)
        await agent.run(await ctx.request_info("and?", str), session=session)

    model.script(says("1"), says("2"))
    instance = chat.build()
    await instance.run("a")
    await instance.run(responses={"auto::0": "b"})
    assert said(model.requests[1]) == ["a", "1", "b"]


@pytest.mark.parametrize(
    ("options", "heard"),
    [
        ({}, ["topic", "draft"]),
        ({"context_mode": "last_agent"}, ["draft"]),
        ({"context_mode": "custom", "context_filter": lambda all: all[:1]}, ["topic"]),
    ],
)
async def test_context_mode_chooses_what_the_next_agent_hears(model, client, options, heard):
    model.script(says("draft"), says("review"))
    result = await chain(Agent(client, name="writer"), AgentExecutor(Agent(client, name="critic"), **options)).run(
        "topic"
    )
    assert [response.text for response in result.get_outputs()] == ["draft", "review"]
    assert said(model.requests[1]) == heard


async def test_loop_of_agents_does_not_double_the_history(model, client):
    model.script(says("d1"), says("r1"), says("d2"), says("ok"))
    writer, critic = Agent(client, name="writer"), Agent(client, name="critic")
    builder = WorkflowBuilder(start_executor=writer).add_edge(writer, critic)
    await builder.add_edge(critic, writer, lambda reply: reply.agent_response.text != "ok").build().run("topic")
    assert said(model.requests[3]) == ["topic", "d1", "r1", "d2"]


async def test_agent_executor_keeps_its_conversation_in_checkpoints(model, client, storage):
    model.script(says("1"), says("2"))
    first = chain(Agent(client, name="a"), sink(), checkpoint_storage=storage)
    reply = (await first.run("x")).get_outputs()[1]
    assert [message.text for message in reply.with_text("other").full_conversation] == ["x", "other"]
    await first.run(AgentExecutorRequest([Message("user", "y")], should_respond=False))
    second = chain(Agent(client, name="a"), sink(), checkpoint_storage=storage)
    await second.run(checkpoint_id=first.get_last_checkpoint_id())
    await second.run(["z"])
    assert said(model.requests[1]) == ["x", "1", "y", "z"]


async def test_streamed_graph_yields_updates(model, client):
    model.script(says("one two"))
    events = [event async for event in chain(Agent(client, name="a")).run("Go", stream=True)]
    assert [event.data.text for event in of_type(events, "output")] == ["one", " two"]


@everywhere
async def test_run_options_reach_nested_agents(model, client, place):
    def whoami(**kwargs):
        return kwargs["user"]

    model.script(calls(("whoami", {})), says("Hi"))
    options = {"tools": [whoami], "function_invocation_kwargs": {"user": "ann"}, "client_kwargs": {"seed": 3}}
    await place(Agent(client, name="a")).run("Go", **options)
    assert (said(model.requests[1])[-1], model.requests[1]["seed"]) == ("ann", 3)


async def test_any_object_with_the_agent_interface_is_an_executor():
    class Parrot:
        id, name, description = "parrot", None, None

        def create_session(self):
            return AgentSession()

        async def run(self, messages, *, session):
            return AgentResponse([Message("assistant", messages[-1].text)])

    (output,) = of_type(await chain(Parrot()).run("hello"), "output")
    assert (output.executor_id, output.data.text) == ("parrot", "hello")


@executor
async def last_text(messages: list[Message], ctx: WorkflowContext[str]) -> None:
    await ctx.send_message(messages[-1].text)


async def test_graph_as_agent_asks_by_function_call():
    with pytest.raises(ValueError, match=r"list\[Message\]"):
        chain(executor(id="n", input=int)(lambda n: n)).as_agent()
    agent = chain(last_text, Gate(), sink()).as_agent("Gatekeeper")
    (call,) = (await agent.run("open?")).user_input_requests
    assert (call.type, call.name, call.arguments["data"]) == ("function_call", "request_info", "open?")
    with pytest.raises(ValueError, match="waiting"):
        await agent.run("something else")
    stream = agent.run(Message("tool", [Content.from_function_result(call.call_id, result="yes")]), stream=True)
    assert [update.text async for update in stream] == ["('open?', 'yes')"]


async def test_graph_as_agent_passes_tool_approvals_through(model, clerk, paid):
    model.script(calls(("pay", {"amount": 5})), says("Settled."))
    agent = chain(clerk).as_agent()
    (request,) = (await agent.run("Pay")).user_input_requests
    assert request.function_call.name == "pay"
    assert ((await agent.run(request.to_function_approval_response(True))).text, paid) == ("Settled.", [5])


async def test_function_as_agent_pauses_and_tells_its_providers():
    heard = []

    class Listener(ContextProvider):
        async def after_run(self, *, agent, session, context, state):
            heard.append(context.response.text)

    @workflow
    async def greet(text: str, ctx) -> str:
        return text + await ctx.request_info("name?", str, "name")

    agent = greet.build().as_agent(context_providers=[Listener()])
    (request,) = (await agent.run("Hi ")).user_input_requests
    assert (agent.name, request.name, list(agent.pending_requests)) == ("greet", "request_info", ["name"])
    assert (await agent.run(responses={"name": "Ann"})).text == "Hi Ann"
    assert heard == ["", "Hi Ann"]
    graph = chain(agent)
    (id,) = asked(await graph.run("Bye "))
    assert (await graph.run(responses={id: "Bob"})).get_outputs()[0].text == "Bye Bob"


@pytest.mark.parametrize("declared", [str | None, TypeAliasType("Text", str)])
async def test_function_that_takes_text_is_given_text_however_it_says_so(declared):
    @workflow
    async def shout(text: declared):
        return text.upper()

    assert (await shout.build().as_agent().run([Message("user", "hi")])).text == "HI"


@pytest.mark.parametrize(
    "declared",
    [Optional[bool], Annotated[bool, "Go on?"], TypeAliasType("Verdict", bool)],  # noqa: UP045
)
async def test_child_question_is_recognised_after_a_restart_however_its_type_is_spelled(declared):
    @workflow
    async def child(text, ctx):
        return str(await ctx.request_info(text, declared))

    @workflow
    async def job(_):
        return (await child.build().as_agent().run("Go on?")).text

    assert (await answering_yes(job)).outputs == ["True"]
