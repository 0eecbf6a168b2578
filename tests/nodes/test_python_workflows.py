"""The operator's Python workflows, and node kinds from another package."""

import sys

import pytest
from django.core.exceptions import ImproperlyConfigured

from designer.catalog.discovery import discover
from tests.nodes.helpers import logs, open_reviews, whole
from tests.support.deployments import Cluster, SingleProcess
from tests.support.documents import document, node, through
from tests.support.processes import eventually
from tests.support.services import Redis

MODULE = "tests.nodes.operator_module"

_KIND = """
from designer.nodes.kind import NodeKind, Send
from designer.nodes.settings import Settings, Text

class GreetSettings(Settings):
    name: Text

async def run(settings, ctx):
    return Send(f"Hello, {await ctx.evaluate(settings.name)}")

KIND = NodeKind(
    name="greet", label="Greet", description="Greets.", group="Data", icon="box", settings=GreetSettings, run=run
)
"""


@pytest.fixture(scope="module")
def operated(tmp_path_factory, postgres):
    """A cluster with the operator's module, and a package that adds a kind."""
    folder = tmp_path_factory.mktemp("operated")
    (metadata := folder / "greeter-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: greeter\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[stepwell.node_kinds]\ngreet = greeter:KIND\n")
    (folder / "greeter.py").write_text(_KIND)
    environment = {"STEPWELL_PYTHON_WORKFLOWS": MODULE, "PYTHONPATH": str(folder), "STEPWELL_LEASE_SECONDS": "4"}
    with Redis() as redis, Cluster(folder, postgres, redis, **environment) as cluster, cluster.expecting_no_traceback():
        yield cluster


def listed(deployment, name):
    (found,) = eventually(lambda: deployment.designer.read(f"/api/workflows/?search={name}")["results"])
    return found


def start(deployment, name, input=None):
    return deployment.designer.start(listed(deployment, name)["id"], input)


def steps(deployment, run):
    return [(entry["step"], entry["state"]) for entry in logs(deployment, run)]


def test_a_question_becomes_a_form_and_no_step_is_repeated_after_a_kill(tmp_path):
    diary = tmp_path / "diary"
    with SingleProcess(tmp_path, STEPWELL_PYTHON_WORKFLOWS=MODULE) as server:
        run = start(server, "Quote", {"diary": str(diary), "amount": "50"})
        server.kill()
        server.start()
        review = whole(server, open_reviews(server, run)[0])
        assert (review["title"], review["data"]) == ("Which terms?", {"total": 100})
        assert [(field["name"], field["type"], field["required"]) for field in review["asks"]] == [
            ("discount", "integer", True),
            ("due", "date", True),
            ("speed", "choice", False),
        ]
        server.reviewer.decide(review, "submit", answers={"discount": 90, "due": "2027-03-01"})
        (again,) = open_reviews(server, run)
        assert "discount: Input should be less than or equal to 50" in str(whole(server, again))
        server.reviewer.decide(again, "submit", answers={"discount": 10, "due": "2027-03-01"})
        (output,) = server.designer.until(run, "succeeded")["outputs"]
        assert output == {"stock": 3, "total": 90, "due": "2027-03-01", "speed": "normal", "in": "EUR"}
        assert diary.read_text().split() == ["check_stock", "price"]
        assert steps(server, run)[:6] == [
            *((step, state) for step in ("check_stock", "price") for state in ("started", "finished")),
            ("check_stock", "bypassed"),
            ("price", "bypassed"),
        ]
        assert listed(server, "Quote")["published"]["number"] == 1


def test_a_step_shows_while_it_runs_and_a_killed_workers_finished_steps_are_bypassed(operated, tmp_path):
    diary = tmp_path / "diary"
    run = operated.designer.start(listed(operated, "Load lorry")["id"], str(diary), wait=0)
    eventually(lambda: ("wait_for_lorry", "started") in steps(operated, run))
    operated.worker.kill()
    (tmp_path / "diary.arrived").touch()
    operated.worker = operated.start_worker()
    assert operated.designer.until(run, "succeeded", timeout=60)["outputs"] == [3]
    assert (diary.read_text(), ("check_stock", "bypassed") in steps(operated, run)) == ("check_stock\n", True)


def test_a_question_that_is_no_longer_wanted_leaves_the_inbox(operated):
    run = start(operated, "First answer")
    operated.reviewer.decide(open_reviews(operated, run, 2)[0], "submit", answers={"answer": "Here"})
    assert operated.designer.until(run, "succeeded")["outputs"] == ["Here"]
    (withdrawn,) = operated.reviewer.reviews(run, "withdrawn")
    assert whole(operated, withdrawn)["status"] == operated.reviewer.decide(withdrawn, "submit", 409)["status"]
    assert operated.reviewer.reviews(run) == []


def test_questions_are_open_together_and_each_type_has_its_form(operated):
    run = start(operated, "Three questions")
    reviews = {review["title"]: review for review in open_reviews(operated, run, 3)}
    operated.reviewer.decide(reviews["How many?"], "submit", answers={"answer": "4"})
    operated.reviewer.decide(reviews["Go?"], "no")
    operated.reviewer.decide(reviews["Size?"], "large")
    assert operated.designer.until(run, "succeeded")["outputs"] == [[False, "large", 4]]
    assert len(operated.designer.events(run, "request_info")) == 3


def test_an_answer_that_only_the_engine_can_fault_is_asked_for_again(operated):
    run = start(operated, "Measure")
    operated.reviewer.decide(open_reviews(operated, run)[0], "submit", answers={"answer": {"height": 1}})
    (again,) = open_reviews(operated, run)
    assert "is missing" in str(whole(operated, again))
    operated.reviewer.decide(again, "submit", answers={"answer": {"width": 2}})
    assert operated.designer.until(run, "succeeded")["outputs"] == [2]


def test_a_failed_step_shows_its_line_and_retry_repeats_only_it_with_the_same_key(operated, tmp_path):
    diary = tmp_path / "diary"
    run = start(operated, "Ship", str(diary))
    assert run["error"] == "python: ConnectionError: The warehouse is away"
    assert 'raise ConnectionError("The warehouse is away")' in logs(operated, run)[-1]["text"]
    (tmp_path / "diary.mended").touch()
    operated.designer.expect(200, "POST", f"/api/runs/{run['id']}/retry/")
    assert operated.designer.until(run, "succeeded")["outputs"] == ["sent"]
    first, key, key_again = diary.read_text().split()
    assert (first, key) == ("check_stock", key_again)


def test_they_are_nodes_in_the_palette_and_graphs_work_too(operated):
    kinds = {kind["name"]: kind for kind in operated.designer.read("/api/node-kinds/")}
    assert kinds[f"python:{MODULE}.quote"]["description"] == "Prices an order and asks for its terms."
    graph = document(
        "start > ask > shout > done", ask=node(f"python:{MODULE}.asking"), shout=node(f"python:{MODULE}.shouting")
    )
    run = operated.designer.run(graph, "good")
    operated.reviewer.decide(open_reviews(operated, run)[0], "submit", answers={"text": "morning"})
    assert operated.designer.until(run, "succeeded")["outputs"] == ["GOOD MORNING"]
    assert ("shout", "finished") in steps(operated, run)


def test_a_wrong_input_and_an_unstorable_result_fail_the_node(operated):
    assert "does not fit the workflow's type" in start(operated, "Shouting", 5)["error"]
    assert "Lock" in start(operated, "Unstorable")["error"]


def test_a_result_that_json_cannot_hold_is_neither_stored_nor_turned_into_its_repr(operated):
    assert start(operated, "Average", "empty")["outputs"] == [["NaN", "-Infinity"]]
    assert "<class 'object'>" in start(operated, "Average", "other")["error"]


def test_an_input_that_no_form_could_ask_for_arrives_unchanged(operated):
    for parcel in ({"reference": 5, "tags": ["a"], "extra": {"b": 1}}, {"reference": "5", "tags": "a", "extra": 5}):
        assert start(operated, "Post parcel", parcel)["outputs"] == [parcel]


def test_a_union_has_its_members_field_and_a_cleared_answer_takes_the_default(operated):
    given = {"to": {"diary": "x", "amount": 1, "currency": "EUR"}, "weight": 2, "price": "1.10"}
    run = start(operated, "Deliver", given)
    (review,) = open_reviews(operated, run)
    assert [field["type"] for field in whole(operated, review)["asks"]] == ["object", "number", "text", "text", "text"]
    operated.reviewer.decide(review, "submit", answers={**given, "at": "", "note": ""})
    assert operated.designer.until(run, "succeeded")["outputs"] == [[{**given, "at": None, "note": "usual"}] * 2]


def test_another_package_adds_a_kind(operated):
    assert operated.designer.run(through(node("greet", name="{{ input }}")), "world")["outputs"] == ["Hello, world"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import nothing_of_the_kind", "lists faulty, which cannot be loaded: ModuleNotFoundError"),
        ("x = 1", "has no @workflow function"),
        (f"from {MODULE} import asking\nshared = asking()", "would share the fields of its executor 'asker'"),
    ],
)
def test_a_faulty_module_is_named(tmp_path, monkeypatch, source, cause):
    (tmp_path / "faulty.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "faulty", raising=False)
    with pytest.raises(ImproperlyConfigured, match=cause):
        discover(["faulty"])


def test_null_is_none_where_the_type_allows_it_unless_it_is_a_field_left_empty(operated):
    usual = {"limit": 10, "order": "name", "page": 1}
    nulls, step = dict.fromkeys(usual), node(f"python:{MODULE}.look_up")
    form = node("start", fields=[{"name": "limit", "type": "integer", "required": False}])
    for run, received in [
        (operated.designer.run(through(step), nulls), {**nulls, "page": 1}),
        (operated.designer.run(document("start > step > done", start=form, step=step), nulls), usual | {"order": None}),
        (start(operated, "Look up", nulls), usual),  # as its form sends them
    ]:
        operated.reviewer.decide(open_reviews(operated, run)[0], "submit")
        assert operated.designer.until(run, "succeeded")["outputs"] == [[received, usual]]
    blank = {"text": None, "size": None}
    assert start(operated, "Print label", blank)["outputs"] == [blank]
    assert start(operated, "Print label", {})["outputs"] == [{"text": "none", "size": "small"}]
