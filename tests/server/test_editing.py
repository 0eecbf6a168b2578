"""The server's side of the editor: comparing, renaming, files, the archive and declared types."""

import copy

import pytest

from designer.workflows.document import read_document
from designer.workflows.renaming import renamed
from designer.workflows.validation import Analysis
from tests.support.documents import approval, document, node, setting, switch, through


def edit(client, workflow, change):
    stored = client.read(f"/api/workflows/{workflow}/")
    change(stored["document"])
    body = {"revision": stored["revision"], "document": stored["document"]}
    return client.expect(200, "PUT", f"/api/workflows/{workflow}/draft/", body)


def differences(client, workflow, query=""):
    found = client.read(f"/api/workflows/{workflow}/comparison/{query}")["changes"]
    return [(c["type"], c["node"] or c["edge"], c["setting"], [a["username"] for a in c["authors"]]) for c in found]


def test_each_unpublished_change_names_everyone_who_made_it(stepwell):
    designer, admin = stepwell.designer, stepwell.admin
    workflow = designer.publish(approval(title="Pay?"))
    edge = {"from": "check", "port": "reject", "to": "half"}
    edit(admin, workflow, lambda d: (d["nodes"].append({"id": "half", **setting()}), d["edges"].append(edge)))
    edit(admin, workflow, lambda d: d["nodes"][1]["config"].update(instructions="Look closely."))
    edit(designer, workflow, lambda d: d["nodes"][1]["config"].update(title="Pay now?"))
    edit(designer, workflow, lambda d: d["nodes"][3].update(name="Half made"))
    assert differences(designer, workflow) == [
        ("changed", "check", "config.title", ["designer"]),
        ("changed", "check", "config.instructions", ["admin"]),
        ("added", "half", None, ["admin", "designer"]),
        ("added", edge, None, ["admin"]),
    ]
    designer.expect(201, "POST", f"/api/workflows/{workflow}/publish/")
    assert differences(designer, workflow) == []
    edit(designer, workflow, lambda d: d["nodes"][1]["config"].pop("instructions"))
    assert differences(designer, workflow) == [("changed", "check", "config.instructions", ["designer"])]
    assert ("removed", "half", None, []) in differences(designer, workflow, "?before=2&after=1")
    assert [each["number"] for each in designer.read(f"/api/workflows/{workflow}/versions/")["results"]] == [2, 1]


def test_a_waiting_run_stays_on_its_version(single):
    designer = single.designer
    workflow = designer.publish(approval())
    run = designer.start(workflow, {"n": 1})
    edit(designer, workflow, lambda d: d["nodes"][2]["config"].update(value="changed"))
    designer.expect(201, "POST", f"/api/workflows/{workflow}/publish/")
    single.reviewer.decide(single.reviewer.reviews(run)[0])
    assert designer.until(run, "succeeded")["outputs"] == [{"n": 1}]


def test_an_archived_workflow_starts_nothing_until_it_is_back(single):
    designer = single.designer
    workflow = designer.publish({**through(setting()), "name": "To be archived"})
    path = f"/api/workflows/{workflow}/"
    designer.expect(200, "PUT", f"{path}archived/", {"archived": True})
    for refused, body in [
        ("runs/", {}),
        ("runs/", {"test": True}),
        ("publish/", {}),
        ("nodes/step/runs/", {"input": 1}),
    ]:
        assert "archived" in designer.expect(409, "POST", path + refused, body)["detail"]
    listed = {
        flag: designer.read(f"/api/workflows/?search=To be archived&archived={flag}")["results"] for flag in (0, 1)
    }
    assert [len(listed[0]), len(listed[1])] == [0, 1]
    designer.expect(200, "PUT", f"{path}archived/", {"archived": False})
    assert designer.start(workflow)["status"] == "succeeded"


def test_an_export_imports_to_the_same_bytes(single):
    designer = single.designer
    workflow = designer.create({**through(setting(whole=10.0, big=2**53 + 1, word="Grüße")), "name": "Größe"})
    exported = designer.get(f"/api/workflows/{workflow}/export/")
    imported = designer.post("/api/workflows/import/", content=b"\xef\xbb\xbf" + exported.content).json()
    assert designer.get(f"/api/workflows/{imported['id']}/export/").content == exported.content
    assert '"whole": 10.0' in exported.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not valid JSON"),
        (b'{"nodes": [], "nodes": []}', "given twice"),
        ('{"nodes": []}'.encode("utf-16"), "not UTF-8"),
        (b'{"name": "a\\tb", "nodes": []}', "name: This must be one line"),
        (b'{"nodes": [{"id": "a"}]}', "nodes.0.kind: This is required"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(single, content, cause):
    reply = single.designer.post("/api/workflows/import/", content=content)
    assert (reply.status_code, cause in reply.json()["detail"]) == (400, True)


def after_renaming(step, new="cost"):
    return renamed(document("start > price > step", price=setting(), step=step), {"price": new}, {})["nodes"][2][
        "config"
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("nodes.price is {{nodes.price.output}}", "nodes.price is {{nodes.cost.output}}"),
        ("{{ nodes . price.port ~ 'nodes.price' }}", "{{ nodes . cost.port ~ 'nodes.price' }}"),
        ("{{ run.callbacks.price }}", "{{ run.callbacks.cost }}"),
        ("{{ nodes['price'].output }}", "{{ nodes['cost'].output }}"),
        ("{{ input.nodes.price ~ nodes.prices ~ input.price }}", None),
        ("{% raw %}{{ nodes.price }}{% endraw %}", None),
        ("a\r\n {%- if nodes.price -%}\r\n b{% endif %}", "a\r\n {%- if nodes.cost -%}\r\n b{% endif %}"),
        ("{{ nodes.price.output + ", "{{ nodes.cost.output + "),
        ("input and nodes.price", None),
    ],
)
def test_renaming_changes_references_and_nothing_else(before, after):
    config = after_renaming(setting(text=before, unfinished="{{ 1 + }}"))
    assert config["fields"]["text"] == (after or before)


def test_renaming_knows_which_settings_are_expressions():
    cases = [{"port": "{{ nodes.price }}", "when": "nodes.price.output > 1"}]
    assert after_renaming(node("switch", cases=cases), "net-price")["cases"] == [
        {"port": "{{ nodes.price }}", "when": 'nodes["net-price"].output > 1'}
    ]
    for plain in (node("note", text="{{ nodes.price }}"), node("unknown", text="{{ nodes.price }}")):
        assert after_renaming(plain) == plain["config"]


def test_a_renamed_workflow_gives_the_same_result_through_a_join(single):
    before = document(
        "start > a > both; start > b > both; both > more > done",
        a=setting(a=1),
        b=setting(b=2),
        both=node("join"),
        more=setting(sum="{{ input.a.a + input.b.b }}"),
        done=node("output", value="{{ [input.sum, input.a.a, nodes.both.output.b.b, nodes.a.output.a] }}"),
    )
    after = single.designer.expect(
        200, "POST", "/api/workflows/renaming/", {"document": before, "ids": {"a": "b", "b": "c"}}
    )
    assert [each["id"] for each in after["nodes"]][1:3] == ["b", "c"]
    assert single.designer.run(after, {})["outputs"] == [[3, 1, 2, 1]]


def test_renaming_a_port_changes_only_what_it_is_compared_with():
    when = "nodes.check.port == '{0}' or '{0}' != nodes.check.decision.outcome or nodes.check.port in ['x', '{0}']"
    other = " or input.word == 'approve'"
    before = document(
        "start > check:approve > step", step=switch(yes=when.format("approve") + other), check=node("review")
    )
    after = renamed(before, {}, {"check": {"approve": "pay"}})
    assert after["nodes"][1]["config"]["cases"][0]["when"] == when.format("pay") + other


@pytest.mark.parametrize("ids", [{"check": "done"}, {"check": "two words"}])
def test_an_id_that_cannot_be_used_is_refused(single, ids):
    single.designer.expect(400, "POST", "/api/workflows/renaming/", {"document": approval(), "ids": ids})


START = node("start", fields=[{"name": "code"}, {"name": "total", "type": "number"}, {"name": "rows", "type": "list"}])


def problems(client, paths, **nodes):
    created = client.expect(
        201, "POST", "/api/workflows/", {"document": document(paths, start=START, **copy.deepcopy(nodes))}
    )
    return [(each["node"], each["setting"], each["message"].split(". ")[0]) for each in created["problems"]]


@pytest.mark.parametrize(
    "when",
    [
        "nodes.check.port == '{}'",
        "'{}' != nodes['check'].decision.outcome",
        "nodes.check['port'] not in ['reject', '{}']",
    ],
)
def test_asking_about_a_port_that_a_node_lacks_is_a_problem(single, when):
    def found(port):
        nodes = {"check": node("review", title="Fine?"), "size": switch(yes=when.format(port))}
        return problems(single.designer, "start > check:approve > size", **nodes)

    assert found("approve") == []
    assert found("approved") == [
        ("size", None, "It asks whether nodes.check took 'approved', but that node has no such port.")
    ]


def test_data_that_is_merely_called_port_may_be_compared_with_anything(single):
    size = switch(yes="nodes.start.output.port == 'Oslo' or 'u' in nodes.start.port or nodes.start.port == input.code")
    assert problems(single.designer, "start > size", size=size) == []


def test_a_declared_type_that_cannot_fit_is_a_problem(single):
    found = problems(
        single.designer,
        "start > more > size:big > each",
        more=setting(double="{{ input.total * 2 }}", bad="{{ input.code * 2 }}"),
        size=switch(big="input.double > 1", odd="nodes.start.output.code > 100"),
        each=node("for_each", items="{{ input.double }}"),
    )
    assert [each for each in found if each[1]] == [
        ("more", "fields", "input.code is text, but * needs a number"),
        ("size", "cases.1.when", "nodes.start.output.code is text, but it is compared with a number"),
        ("each", "items", "This is a number, but the items must be a list."),
    ]


def test_a_type_that_a_node_may_have_changed_is_no_problem(single):
    convert, compare = setting(code="{{ input.code | int }}"), switch(big="input.code > 100")
    assert problems(single.designer, "start > convert > size; start > size", convert=convert, size=compare) == []


def test_a_call_must_fit_the_fields_of_the_workflow_that_it_runs(single):
    wants = node("start", fields=[{"name": "rows", "type": "number"}, {"name": "code", "type": "integer"}])
    called = single.designer.publish(document("start > done", start=wants))
    assert problems(single.designer, "start > call", call=node("subworkflow", workflow=called)) == [
        ("call", "input", "The field 'rows' is a list here, but the workflow that it runs declares it as a number.")
    ]


def test_a_category_is_followed_and_checked_as_its_port_is():
    def asking(kind, name):
        step = switch(yes=f"nodes.sort.category == '{name}'")
        return document("start > sort:bills > step", sort=kind, step=step)

    def told(graph):
        return [problem.message for problem in Analysis(read_document(graph)).problems if problem.node == "step"]

    classify = node("classify", categories=[{"name": "bills"}, {"name": "other"}])
    renames = {"sort": {"billing": "bills"}}
    assert renamed(asking(classify, "billing"), {}, renames) == asking(classify, "bills")
    assert "no such port" in told(asking(classify, "billing"))[0]
    other = asking(switch(bills="true"), "billing")  # another kind may have a detail of that name
    assert (renamed(other, {}, renames), told(other)) == (other, [])


def test_a_renamed_id_is_followed_wherever_it_has_become_data():
    def graph(id):
        return document(
            f"start > {id} > meet > check:approve > again > done; start > b > meet; b > again; {id}:error > why",
            **{id: setting()},
            b=setting(),
            meet=node("join"),
            check={**node("review", show=[id, "b"], editable=[id]), "pin": {"value": {id: 1}, "port": "approve"}},
            again={**node("join"), "pin": {"value": {"check": {id: 1}, "b": {"a": 2}}}},
            done=node("output", value=f"{{{{ [input.check.{id}, nodes.again.output.check.{id}, input.b.a] }}}}"),
            why=switch(own=f"input.error.node == '{id}' and input.error.message != 'a'"),
        )

    assert renamed(graph("a"), {"a": "price"}, {}) == graph("price")


def test_renaming_ends_where_joins_are_in_a_loop():
    graph = document("start > a > meet > more:yes > meet", a=setting(), meet=node("join"), more=switch(yes="input.a"))
    assert renamed(graph, {"a": "b"}, {})["nodes"][3]["config"]["cases"][0]["when"] == "input.b"
