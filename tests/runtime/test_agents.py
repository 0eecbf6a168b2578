import socket
import subprocess
import sys
import threading
from functools import partial
from typing import Annotated

import httpx2
import pytest
from pydantic import BaseModel

from runtime import (
    Agent,
    AgentError,
    BrokenStreamError,
    ContextProvider,
    ModelError,
    ModelRefusalError,
    OpenAIChatClient,
    StructuredOutputError,
    Tool,
    ToolApproval,
    TruncatedReplyError,
    Usage,
    tool,
)
from runtime.agents import wire
from tests.runtime.scripted_model import Reply, calls, fails, says


def add(a: int, b: Annotated[int, "the second term"] = 1) -> int:
    """Add two numbers."""
    return a + b


def tool_results(request):
    return [message["content"] for message in request["messages"] if message["role"] == "tool"]


def test_importing_the_engine_loads_no_heavy_library():
    code = "import sys, runtime; print({'openai', 'pydantic', 'httpx2', 'jsonschema', 'django'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


async def test_agent_sends_instructions_and_options(model, client):
    model.script(says("A poem."))
    agent = Agent(name="Writer", instructions="Write.", client=client, default_options={"temperature": 0})
    response = await agent.run("Wells", options={"max_tokens": 9})
    assert (response.text, response.usage, response.messages[0].author_name) == ("A poem.", Usage(10, 5), "Writer")
    (request,) = model.requests
    assert request["messages"] == [{"role": "system", "content": "Write."}, {"role": "user", "content": "Wells"}]
    assert (request["model"], request["temperature"], request["max_tokens"]) == ("scripted", 0, 9)


async def test_stream_is_live_and_counts_tokens(model, client):
    first_word_seen = threading.Event()
    model.script(says("one two three", gate=first_word_seen))
    also, words = [], []
    stream = Agent(client).run("Count", stream=True, on_update=also.append)
    async for update in stream:
        words.append((update.text, len(also)))
        first_word_seen.set()
    response = await stream.get_final_response()
    assert words[0] == ("one", 1)
    assert "".join(word for word, _ in words) == response.text == "one two three"
    assert response.usage.total_tokens == 15


@pytest.mark.parametrize("on_update", [None, lambda update: None])
async def test_tool_loop_runs_functions_and_schema_tools(model, client, on_update):
    async def look_up(arguments):
        return {"city": arguments["id"]}

    schema = {"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}
    agent = Agent(client, tools=[add, Tool("look_up", "Find a city.", schema, look_up)])
    model.script(calls(("add", {"a": 2}), ("look_up", {"id": "é"}), text="Let me see."), says("Done."))
    response = await agent.run("Go", on_update=on_update)
    assert (response.text, response.usage) == ("Done.", Usage(20, 10))
    assert tool_results(model.requests[1]) == ["3", '{"city": "é"}']
    described = model.requests[0]["tools"][0]["function"]
    assert (described["description"], described["parameters"]["required"]) == ("Add two numbers.", ["a"])
    assert described["parameters"]["properties"]["b"]["description"] == "the second term"


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (("nothing", {}), "no tool 'nothing'"),
        (("add", "{broken"), "JSON object"),
        (("add", {"a": "many"}), "a: Input should be a valid integer"),
        (("add", {"a": 1, "c": 2}), "c: Extra inputs"),
        (("divide", {"json": 0}), "ZeroDivisionError"),
    ],
)
async def test_model_is_told_of_its_mistake(model, client, call, told):
    def divide(json: int):
        return 1 / json

    model.script(calls(call), says("Sorry."))
    assert (await Agent(client, tools=[add, divide]).run("Go")).text == "Sorry."
    assert told in tool_results(model.requests[1])[0]


async def test_tool_loop_is_bounded(model, client):
    model.otherwise = lambda request: calls(("add", {"a": 1}))
    with pytest.raises(AgentError, match="after 3 model calls"):
        await Agent(client, tools=add, max_turns=3).run("Go")
    assert len(model.requests) == 3


def test_bad_tools_are_refused(client):
    with pytest.raises(ValueError, match="name 'add'"):
        Agent(client, tools=[add, tool(name="add")(lambda: 0)])
    with pytest.raises(ValueError, match="<lambda>"):
        Agent(client, tools=[lambda: 0])
    with pytest.raises(ValueError, match="Not a valid JSON schema"):
        Agent(client, response_format={"type": "nonsense"})


class Ticket(BaseModel):
    urgency: int


@pytest.mark.parametrize(
    ("response_format", "expected"), [(Ticket, Ticket(urgency=2)), (Ticket.model_json_schema(), {"urgency": 2})]
)
async def test_structured_output_is_validated_and_retried(model, client, response_format, expected):
    model.script(says("no idea"), says({"urgency": "high"}), says('```json\n{"urgency": 2}\n```'))
    response = await Agent(client, response_format=response_format).run("Rate")
    assert (response.value, response.usage) == (expected, Usage(30, 15))
    assert model.requests[0]["response_format"]["json_schema"]["schema"] == Ticket.model_json_schema()
    assert "urgency" in model.requests[2]["messages"][-1]["content"]


async def test_schema_is_told_at_once_but_enforced_only_after_the_tools(model, client):
    model.script(calls(("add", {"a": 2})), says("It is 3."), says({"urgency": 3}))
    assert (await Agent(client, tools=[add], response_format=Ticket).run("Rate")).value == Ticket(urgency=3)
    assert ["response_format" in request for request in model.requests] == [False, False, True]
    assert '"urgency"' in model.requests[0]["messages"][0]["content"]


async def test_structured_output_gives_up(model, client):
    model.otherwise = lambda request: says({})
    with pytest.raises(StructuredOutputError, match="urgency"):
        await Agent(client, output_retries=1).run("Rate", options={"response_format": Ticket})
    assert len(model.requests) == 2


async def test_busy_server_is_retried(model, client):
    model.script(fails(429, retry_after=0.01), fails(503, retry_after=0.01), says("At last."))
    assert (await Agent(client).run("Go")).text == "At last."


@pytest.mark.parametrize(
    ("reply", "requests"),
    [
        (fails(401, "bad key"), 1),
        (fails(500, "bad day", retry_after=0.01), 4),
        (fails(429, "bad luck", retry_after=3600), 1),
    ],
)
async def test_server_error_is_reported_with_its_cause(model, client, reply, requests):
    model.otherwise = reply
    with pytest.raises(ModelError, match=f"{reply.status}: bad") as caught:
        await Agent(client).run("Go")
    assert (caught.value.status, len(model.requests)) == (reply.status, requests)
    assert str(caught.value.retry_after).startswith(reply.headers.get("retry-after", "None"))


@pytest.mark.parametrize("on_update", [None, lambda update: None])
@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (Reply(refusal="I will not."), ModelRefusalError),
        (says("Well", finish_reason="content_filter"), ModelRefusalError),
        (says("Half a", finish_reason="length"), TruncatedReplyError),
        (Reply(body={"hello": "world"}), ModelError),
    ],
)
async def test_unusable_reply_is_an_error(model, client, reply, error, on_update):
    model.script(reply)
    with pytest.raises(error):
        await Agent(client).run("Go", on_update=on_update)


@pytest.mark.parametrize("how", ["cut", "end", "error"])
async def test_broken_stream_is_an_error(model, client, how):
    model.script(says("one two", breaks=how))
    with pytest.raises(BrokenStreamError):
        await Agent(client).run("Go", stream=True).get_final_response()


async def test_unreachable_server_is_an_error():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}/v1"
        async with OpenAIChatClient("m", base_url=url, max_retries=0) as client:
            with pytest.raises(ModelError, match="Connection"):
                await Agent(client).run("Go")


async def test_callers_http_client_is_used_and_left_open(model):
    model.script(says("Hi"))
    async with httpx2.AsyncClient(headers={"X-Mine": "yes"}) as http:
        async with OpenAIChatClient("m", base_url=model.url, api_key="secret", http_client=http) as client:
            await client.as_agent().run("Go")
        assert not http.is_closed
    assert (model.headers[0]["x-mine"], model.headers[0]["authorization"]) == ("yes", "Bearer secret")


async def test_credentials_in_the_environment_do_not_go_to_another_server(model, client, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "marker")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: marker\nauthorization: Bearer marker")
    model.script(says("Hi"))
    await Agent(client).run("Go")
    assert "marker" not in str(model.headers)


async def test_approval_outside_a_run_goes_through_the_session(model, client):
    agent = Agent(client, tools=tool(approval_mode="always_require")(add))
    session = agent.create_session()
    model.script(calls(("add", {"a": 1})), says("Done."))
    (request,) = (await agent.run("Go", session=session)).user_input_requests
    assert (request.function_call.name, request.function_call.arguments) == ("add", {"a": 1})
    approval = request.to_function_approval_response(True, arguments={"a": 40, "b": 2})
    with pytest.raises(ValueError, match="Pass the session"):
        await agent.run(approval)
    assert (await agent.run(approval, session=session)).text == "Done."
    assert tool_results(model.requests[1])[0].endswith(" 42")


async def test_session_and_providers_add_to_the_conversation(model, client):
    class Memory(ContextProvider):
        async def before_run(self, *, agent, session, context, state):
            context.instructions.append(f"Last said: {state.get('said')}")

        async def after_run(self, *, agent, session, context, state):
            state["said"] = context.response.text

    agent = Agent(client, context_providers=[Memory()])
    session = agent.create_session()
    model.script(says("1"), says("2"))
    await agent.run("a", session=session)
    await agent.run("b", session=session)
    assert [message["content"] for message in model.requests[1]["messages"]] == ["Last said: 1", "a", "1", "b"]


async def test_model_neither_sees_nor_sets_what_a_partial_binds(model, client):
    def orders(year: int, customer: str) -> str:
        """List orders."""
        return f"{customer} in {year}"

    model.script(calls(("orders", {"year": 1, "customer": "other"}), ("orders", {"year": 1})), says("Done."))
    await Agent(client, tools=[tool(partial(orders, customer="mine"), name="orders")]).run("Go")
    described = model.requests[0]["tools"][0]["function"]
    assert (described["description"], list(described["parameters"]["properties"])) == ("List orders.", ["year"])
    refused, listed = (message["content"] for message in model.requests[1]["messages"][-2:])
    assert "wrong arguments" in refused
    assert listed == "mine in 1"
    mine, other = (tool(partial(orders, customer=name)).distinction() for name in ("mine", "other"))
    assert mine != other


async def test_method_marked_as_a_tool_is_bound_to_its_object(model, client):
    class Till:
        total = 1

        @tool(name="add", approval_mode="always_require")
        def add_to_total(self, amount: int) -> int:
            return self.total + amount

    async def approve(call):
        return ToolApproval(True, arguments={"amount": 5})

    model.script(calls(("add", {"amount": 2})), says("Done."))
    await Agent(client, tools=[Till().add_to_total]).run("Go", approve=approve)
    assert model.requests[1]["messages"][-1]["content"].endswith("6")
    assert Till().add_to_total(2) == 3


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("<think>Is 2 < 3? Yes.</think>\n\nIt is  so. ", "It is  so. "),
        ("\n<think>\n\n</think>It is </think>", "It is </think>"),
        ("<think>Nothing to say.</think>\n", ""),
        ("Write <think>this</think> first.", None),
        (" <thinker>Rodin</thinker>", None),
        ("<think> is a tag.", None),
        ("<th", None),
    ],
)
async def test_a_leading_think_block_is_left_out_however_the_reply_is_split(model, client, written, text):
    text = written if text is None else text
    chunks = [{"delta": {"content": letter}} for letter in written] + [{"finish_reason": "stop"}]
    reply = wire.Reply()
    assert "".join(reply.add({"choices": [chunk]}, "delta") for chunk in chunks) == reply.message().text == text
    model.script(says(written), says(written))
    updates = []
    assert (await Agent(client).run("Is it?")).text == text
    assert (await Agent(client).run("Is it?", on_update=updates.append)).text == text
    assert "".join(update.text for update in updates) == text


async def test_thinking_neither_breaks_structured_output_nor_goes_back_to_the_model(model, client):
    model.script(calls(("add", {"a": 2}), text="<think>I must add.</think>"), says("<think>So {3}.</think>\n3"))
    response = await Agent(client, tools=[add]).run("2 + 1?", response_format=int)
    assert (response.value, "I must add" in str(model.requests[1])) == (3, False)
