"""The agent and classify nodes, against a scripted model and an MCP server."""

import json
import threading
import time
from email.utils import formatdate

import pytest

from tests.nodes.helpers import connect, connect_model, logs, open_reviews, problems, whole
from tests.runtime.scripted_model import Reply, calls, fails, says
from tests.support.documents import approval, document, node, through
from tests.support.processes import eventually

SCORE = {"type": "object", "properties": {"score": {"type": "integer"}}, "required": ["score"]}


def agent(deployment, model, **config):
    return node("agent", connection=connect_model(deployment, model), **{"prompt": "Hello", **config})


def tools(deployment, shop, **needs_approval):
    connection = connect(deployment, "mcp", url=shop.url)
    return [{"connection": connection, "tool": name, "needs_approval": flag} for name, flag in needs_approval.items()]


def tool_results(request):
    return [message["content"] for message in request["messages"] if message["role"] == "tool"]


def test_tokens_stream_before_the_reply_ends_and_are_counted(stepwell, model):
    gate = threading.Event()
    model.script(says("one two three", gate=gate))
    step = agent(stepwell, model, instructions="Be {{ input.mood }}", prompt="{{ input.text }}", max_tokens=9)
    graph = document("start > hold:approve > step > done", hold=node("review"), step=step)
    run = stepwell.designer.run(graph, {"mood": "brief", "text": "{{ 7 * 7 }}"})
    with stepwell.designer.socket(f"/ws/runs/{run['id']}/") as socket:
        socket.recv(20)
        stepwell.reviewer.decide(open_reviews(stepwell, run)[0])
        while '"text":"one"' not in json.dumps(json.loads(socket.recv(30)), separators=(",", ":")):
            pass
        assert stepwell.designer.reload(run)["status"] == "running"
        gate.set()
    run = stepwell.designer.until(run, "succeeded")
    assert (run["outputs"], run["input_tokens"], run["output_tokens"]) == (["one two three"], 10, 5)
    (usage,) = stepwell.designer.events(run, "usage")
    assert (usage["node"], usage["data"]["model"]) == ("step", "small")
    (request,) = model.requests
    assert [message["content"] for message in request["messages"]] == ["Be brief", "{{ 7 * 7 }}"]
    assert (request["max_tokens"], "temperature" in request, "authorization" in model.headers[0]) == (9, False, False)


@pytest.mark.parametrize(
    "config", [{"output_schema": SCORE}, {"output_fields": [{"name": "score", "type": "integer"}]}]
)
def test_structured_output_is_checked_and_sent_back_twice_at_most(single, model, config):
    workflow = single.designer.publish(through(agent(single, model, **config)))
    model.script(says({"score": "high"}), says('```json\n{"score": 3}\n```'), *[says("no")] * 3)
    assert single.designer.start(workflow)["outputs"] == [{"score": 3}]
    assert all(word in model.requests[1]["messages"][-1]["content"] for word in ("score", "'high'"))
    failed = single.designer.start(workflow)
    assert "does not fit the schema" in failed["error"]
    assert (len(model.requests), failed["output_tokens"]) == (5, 15)


def test_output_fields_are_checked_and_filled_in_as_a_forms_are(single, model):
    fields = [
        {"name": "due", "type": "date"},
        {"name": "count", "type": "integer"},
        *({"name": name, "required": False} for name in ("order", "remark")),
    ]
    model.script(
        says({"due": "next Tuesday", "count": 3}),
        says({"due": "2027-02-30", "count": 3}),
        says({"due": "2027-02-28", "count": 3.0, "order": None, "unasked": 1}),
    )
    run = single.designer.run(through(agent(single, model, output_fields=fields)))
    assert json.dumps(run["outputs"]) == json.dumps([{"due": "2027-02-28", "count": 3, "order": None, "remark": None}])
    assert "due: This must be a date" in model.requests[1]["messages"][-1]["content"]


def test_a_list_field_leaves_the_type_of_its_items_open(single, model):
    """OpenAI refuses a list without `items`, and llama.cpp reads an empty one as "objects only"."""
    model.script(says({"tags": ["a", 1]}))
    run = single.designer.run(through(agent(single, model, output_fields=[{"name": "tags", "type": "list"}])))
    schema = model.requests[0]["response_format"]["json_schema"]["schema"]
    assert (run["outputs"], list(schema["properties"]["tags"]["items"])) == ([{"tags": ["a", 1]}], ["description"])


def test_a_schema_is_not_enforced_until_the_model_has_done_with_its_tools(single, model, shop):
    """A server that enforces it leaves the model no way to call one, so the answer would be made up."""
    model.script(calls(("find_order", {"number": 7})), says("It is 40."), says({"score": 40}))
    step = agent(single, model, output_schema=SCORE, mcp_tools=tools(single, shop, find_order=False))
    assert single.designer.run(through(step))["outputs"] == [{"score": 40}]
    assert ["response_format" in request for request in model.requests] == [False, False, True]
    assert '"score"' in model.requests[0]["messages"][0]["content"]


def test_a_faulty_schema_is_a_problem_before_any_run(single, model):
    (problem,) = problems(single, through(agent(single, model, output_schema={"type": "thing"})))
    assert (problem["setting"], "Not a valid JSON schema" in problem["message"]) == ("output_schema", True)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(refusal="I will not"), "The model refused: I will not"),
        (says("Once upon", finish_reason="length"), "cut off at the token limit"),
        (says("Once upon", breaks="cut"), "broke off"),
        (says("Once upon", breaks="end"), "broke off"),
        (says("Once upon", breaks="error"), "the model crashed"),
        (says("Once upon", finish_reason="model_length"), "cut off at the token limit"),
        (says("Once upon", finish_reason="abort"), "broke off: the server gave the reason 'abort'"),
        (says("Once upon", finish_reason="error"), "broke off"),
        (says("Once upon", finish_reason="insufficient_system_resource"), "broke off"),
        (Reply(body={"error": "No such endpoint"}), "answered with application/json, not with a stream"),
        (fails(401, "bad key"), "answered 401: bad key"),
    ],
)
def test_an_unusable_reply_is_a_clear_failure_and_is_not_retried(single, model, reply, cause):
    model.script(reply)
    with single.expecting_no_traceback():
        assert cause in single.designer.run(through(agent(single, model)))["error"]
    assert len(model.requests) == 1


def test_overload_is_retried_and_a_long_retry_after_holds_no_worker(single, model):
    in_an_hour = formatdate(time.time() + 3600, usegmt=True)
    model.script(fails(500), fails(429, Retry_After=1), says("Hi"), fails(503, Retry_After=in_an_hour))
    workflow = single.designer.publish(through(agent(single, model, retry_delay=0.01)))

    def delays(run):
        return [event["data"]["delay"] for event in single.designer.events(run, "executor_retrying")]

    run = single.designer.start(workflow)
    assert (run["outputs"], delays(run)) == (["Hi"], [0.01, 1])
    run = single.designer.start(workflow)
    assert (run["status"], delays(run)) == ("waiting", [pytest.approx(3600, abs=300)])
    single.designer.expect(200, "POST", f"/api/runs/{run['id']}/cancel/")


def test_approval_survives_a_kill_takes_edits_and_repeats_no_call(own_single, model, shop):
    step = agent(own_single, model, mcp_tools=tools(own_single, shop, find_order=False, refund=True))
    wanted = [("find_order", {"number": 7}), *(("refund", {"number": n, "amount": 40}) for n in (7, 8))]
    model.script(calls(*wanted), says("Done"))
    run = own_single.designer.run(through(step))
    reviews = {whole(own_single, each)["data"]["number"]: each for each in open_reviews(own_single, run, 2)}
    assert (reviews[7]["title"], shop.calls) == ("Let the agent use refund?", [("find_order", 7)])
    own_single.reviewer.decide(reviews[7], data={"number": 7, "amount": 25})
    eventually(lambda: len(logs(own_single, run)) == 2 and own_single.designer.reload(run)["status"] == "waiting")
    own_single.kill()
    own_single.start()
    own_single.reviewer.decide(reviews[8], "reject", comment="Not ours")
    run = own_single.designer.until(run, "succeeded", timeout=60)
    assert (run["outputs"], run["input_tokens"], len(model.requests)) == (["Done"], 20, 2)
    assert shop.calls == [("find_order", 7), ("refund", 7, 25)]
    found, refunded, refused = tool_results(model.requests[1])
    assert (json.loads(found)["total"], "Refunded 25" in refunded, "Not ours" in refused) == (40, True, True)


def test_an_approval_that_nobody_can_give_fails_the_node_and_retry_asks_again(single, model, shop):
    model.script(calls(("refund", {"number": 1, "amount": 2})), says("Done"))
    step = agent(single, model, mcp_tools=tools(single, shop, refund=True), people="{{ input }}")
    run = single.designer.until(single.designer.run(through(step), "newcomer"), "failed")
    assert "assigned to nobody" in run["error"]
    newcomer = single.add_users({"newcomer": "reviewer"})["newcomer"]
    single.designer.expect(200, "POST", f"/api/runs/{run['id']}/retry/")
    newcomer.decide(eventually(lambda: newcomer.reviews(run))[0])
    assert (single.designer.until(run, "succeeded")["outputs"], len(model.requests)) == (["Done"], 2)


def test_a_retry_repeats_neither_the_tool_nor_the_model_call_that_had_finished(stepwell, model, shop):
    model.script(calls(("refund", {"number": 1, "amount": 2})), fails(503), fails(400), says("Done"))
    step = agent(stepwell, model, mcp_tools=tools(stepwell, shop, refund=False), retry_delay=0)
    run = stepwell.designer.run(through(step))
    assert "answered 400" in run["error"]
    stepwell.designer.expect(200, "POST", f"/api/runs/{run['id']}/retry/")
    assert stepwell.designer.until(run, "succeeded")["outputs"] == ["Done"]
    assert (len(shop.calls), [len(request["messages"]) for request in model.requests]) == (1, [1, 3, 3, 3])


def test_each_call_is_committed_as_in_flight_after_all_that_came_before_it(single, model, shop):
    gate = threading.Event()
    model.script(calls(("find_order", {"number": 1})), says("one two", gate=gate))
    step = agent(single, model, mcp_tools=tools(single, shop, find_order=False))
    run = single.designer.run(through(step), wait=0)
    eventually(lambda: len(model.requests) == 2)
    single.designer.expect(200, "POST", f"/api/runs/{run['id']}/cancel/")
    gate.set()
    told = [event for event in single.designer.events(run) if event["node"] == "step"]
    assert [event["type"] for event in told] == ["executor_invoked", "usage", "log", "executor_failed"]
    assert told[-1]["data"]["outcome"] == "unknown"


def test_a_variable_that_changes_during_the_pause_repeats_no_call(single, model, shop):
    model.script(calls(("refund", {"number": 1, "amount": 2})), says("Done"))
    step = agent(single, model, prompt="n={{ vars.n | default(0) }}", mcp_tools=tools(single, shop, refund=True))
    change = node("variables", changes=[{"name": "n", "value": 5}])
    run = single.designer.run(document("start > step > done; start > change", step=step, change=change))
    single.reviewer.decide(open_reviews(single, run)[0])
    assert single.designer.until(run, "succeeded")["outputs"] == ["Done"]
    assert [request["messages"][0]["content"] for request in model.requests] == ["n=0", "n=0"]


def test_the_model_is_told_of_its_mistakes_and_of_a_tools_own_error(single, model, shop):
    model.script(calls(("refund", {"number": "x"}), ("delete_all", {}), ("broken", {})), says("Sorry"))
    run = single.designer.run(through(agent(single, model, mcp_tools=tools(single, shop, refund=True, broken=False))))
    assert (run["outputs"], shop.calls) == (["Sorry"], [])
    wrong, unknown, broken = tool_results(model.requests[1])
    assert ("wrong arguments" in wrong, "no tool 'delete_all'" in unknown, "No stock" in broken) == (True,) * 3
    assert [tool["function"]["name"] for tool in model.requests[0]["tools"]] == ["refund", "broken"]


def test_a_missing_tool_and_an_endless_conversation_fail_the_node(single, model, shop):
    run = single.designer.run(through(agent(single, model, mcp_tools=tools(single, shop, gone=False))))
    assert ("no tool 'gone'. Its tools are: find_order" in run["error"], model.requests) == (True, [])
    model.otherwise = lambda _: calls(("find_order", {"number": 1}))
    step = agent(single, model, mcp_tools=tools(single, shop, find_order=False), max_turns=2)
    assert "still calling tools after 2" in single.designer.run(through(step))["error"]


def test_a_workflow_is_a_tool_and_may_itself_wait_for_a_person(stepwell, model):
    called = {**approval(), "name": "Ask finance!", "description": "Asks about an amount."}
    called["nodes"][0]["config"] = {"fields": [{"name": "amount", "type": "number"}]}
    failing = document("start > stop", stop=node("fail", message="Closed today"))
    listed = [{"workflow": stepwell.designer.publish(each)} for each in (called, failing)]
    model.script(calls(*[("ask_finance", {"amount": 5})] * 2, ("test", {})), says("Done"))
    run = stepwell.designer.run(through(agent(stepwell, model, workflow_tools=listed)))
    for child in stepwell.designer.read(f"/api/runs/?parent={run['id']}")["results"]:
        if child["workflow"] == listed[0]["workflow"]:
            stepwell.reviewer.decide(open_reviews(stepwell, child)[0])
    assert stepwell.designer.until(run, "succeeded")["outputs"] == ["Done"]
    described = model.requests[0]["tools"][0]["function"]
    assert (described["description"], described["parameters"]["required"]) == ("Asks about an amount.", ["amount"])
    first, second, failed = tool_results(model.requests[1])
    assert (json.loads(first), json.loads(second), "Closed today" in failed) == ({"amount": 5}, {"amount": 5}, True)


def test_no_two_tools_get_one_name(single, model):
    called = [single.designer.publish({**approval(), "name": name}) for name in ("Look", "Look 3", "Look")]
    model.script(says("Done"))
    single.designer.run(through(agent(single, model, workflow_tools=[{"workflow": id} for id in called])))
    assert [tool["function"]["name"] for tool in model.requests[0]["tools"]] == ["look", "look_3", "look_4"]


def test_leaving_by_the_error_port_closes_the_approvals_that_are_still_open(stepwell, model, shop):
    model.script(calls(*(("refund", {"number": n, "amount": 1}) for n in (1, 2))))
    step = agent(stepwell, model, mcp_tools=tools(stepwell, shop, refund=True))
    run = stepwell.designer.run(document("start > step:error > done", step=step))
    first, _ = open_reviews(stepwell, run, 2)
    shop.refuses_with = 503, b"{}"
    stepwell.reviewer.decide(first)
    (output,) = stepwell.designer.until(run, "succeeded")["outputs"]
    assert ("answered 503" in output["error"]["message"], stepwell.reviewer.reviews(run)) == (True, [])


def test_classify_leaves_by_the_chosen_port_and_takes_no_other_answer(single, model):
    categories = [{"name": "bug", "description": "It is broken"}, {"name": "wish"}]
    step = node("classify", connection=connect_model(single, model), categories=categories)
    done = node("output", value=["{{ input }}", "{{ nodes.step.category }}"])
    workflow = single.designer.publish(document("start > step:wish > done", step=step, done=done))
    model.script(says({"category": "praise"}), says({"category": "wish"}), says({"category": "bug"}))
    model.otherwise = lambda _: says({"category": "error"})
    assert single.designer.start(workflow, "More colours")["outputs"] == [["More colours", "wish"]]
    assert single.designer.start(workflow, "It crashed")["outputs"] == []
    assert "does not fit the schema" in single.designer.start(workflow, "Hm")["error"]
    assert "- bug: It is broken\n- wish\n" in model.requests[0]["messages"][0]["content"]


def test_a_nul_character_in_a_reply_is_kept_and_one_in_an_error_is_replaced(stepwell, model):
    replies = {"say": says("a\0b"), "fail": fails(400, "no\0model")}
    model.otherwise = lambda request: replies[request["messages"][0]["content"]]
    agent = node("agent", connection=connect_model(stepwell, model))
    graph = document("start > agent > check:approve > done", agent=agent, check=node("review", title="{{ input }}"))
    workflow = stepwell.designer.publish(graph)
    run = stepwell.designer.start(workflow, "say")
    stepwell.reviewer.decide(open_reviews(stepwell, run)[0])
    assert stepwell.designer.until(run, "succeeded")["outputs"] == ["a\0b"]
    assert "no\ufffdmodel" in stepwell.designer.until(stepwell.designer.start(workflow, "fail"), "failed")["error"]


def test_a_reasoning_models_thinking_is_no_part_of_the_output(single, model):
    model.script(says("<think>They greet me.</think>\n\nHello."))
    assert single.designer.run(through(agent(single, model)))["outputs"] == ["Hello."]


def test_the_node_takes_the_schemas_that_the_engine_takes(single, model):
    model.script(says('"7"'), says('"Müller"'))
    step = agent(single, model, output_schema={"type": "string", "pattern": r"^\p{L}+$"})
    assert single.designer.run(through(step))["outputs"] == ["Müller"]
    for schema in ({"pattern": "("}, {"$schema": []}, {"$schema": 5}):
        (problem,) = problems(single, through(agent(single, model, output_schema=schema)))
        assert problem["setting"] == "output_schema"
