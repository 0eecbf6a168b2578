import json
from uuid import uuid4

import pytest

from designer.common.errors import Refusal
from designer.triggers import workflow_files
from tests.support.documents import node, setting, through


def named(document):
    return document | {"name": f"Café {uuid4().hex}"}


def manage(deployment, *arguments, fails=False):
    done = deployment.manage(*arguments)
    assert bool(done.returncode) == fails, done.stderr
    assert "Traceback" not in done.stderr
    return done.stderr if fails else done.stdout


def test_the_text_depends_on_the_document_and_not_on_who_saved_it():
    document = through(node("http", url="x", method="GET", json={"b": 2**53 + 1, "a": "é"}))
    reordered = json.loads(json.dumps(document, sort_keys=True))
    reordered["nodes"][1]["config"]["json"] = {"b": 2**53 + 1, "a": "é"}
    text = workflow_files.text_of(document)
    assert text == workflow_files.text_of(reordered)
    assert json.loads(text) == document
    assert '"b": 9007199254740993,\n          "a": "é"' in text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"nodes": [], "nodes": []}', "'nodes' is given twice"),
        (b'{"nodes": []\n"edges": []}', "line 2"),
        (b'{"nodes": [], "egdes": []}', "egdes"),
        ('{"nodes": []}'.encode("utf-16"), "UTF-8"),
        (b"[" * 100_000, "not valid JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_names_the_cause(tmp_path, content, cause):
    (file := tmp_path / "a.json").write_bytes(content)
    with pytest.raises(Refusal, match=cause):
        workflow_files.read(file)


def test_workflows_that_call_each_other_move_to_another_installation(single, cluster, tmp_path):
    child = single.designer.publish(named(through(setting(n=1))) | {"name": "Z child"})
    parent = single.designer.publish(named(through(node("subworkflow", workflow=child))))
    manage(single, "export_workflows", tmp_path / "out", parent, child)
    assert manage(cluster, "import_workflows", tmp_path / "out", "--publish").count("created, published") == 2
    assert cluster.designer.until(cluster.designer.start(parent, {}), "succeeded")["outputs"] == [{"n": 1}]
    assert manage(cluster, "import_workflows", tmp_path / "out", "--publish").count("unchanged\n") == 2
    manage(cluster, "export_workflows", tmp_path / "again", parent, child, "--published")
    first, again = ({file.name: file.read_bytes() for file in (tmp_path / name).iterdir()} for name in ("out", "again"))
    assert first == again


def test_an_import_is_whole_or_nothing_and_spares_unpublished_work(single, tmp_path):
    draft, new = named(through(setting(n=1))), named(through(setting()))
    workflow = single.designer.create(draft)
    (tmp_path / "a.json").write_text(json.dumps(new))
    changed = through(setting(n=2)) | {"name": draft["name"]}
    (tmp_path / "b.json").write_text(json.dumps(changed, ensure_ascii=False), encoding="utf-8-sig")
    assert "--overwrite" in manage(single, "import_workflows", tmp_path, fails=True)
    assert single.designer.read(f"/api/workflows/?search={new['name']}")["results"] == []
    assert f"{workflow} {draft['name']}: updated" in manage(single, "import_workflows", tmp_path, "--overwrite")
    assert single.designer.read(f"/api/workflows/{workflow}/")["document"] == changed


def test_an_id_in_a_workflows_name_is_not_taken_for_its_own(single, tmp_path):
    name = f"Tenant {uuid4()}"
    workflow = single.designer.create(through(setting()) | {"name": name})
    manage(single, "export_workflows", tmp_path, name)
    assert manage(single, "import_workflows", tmp_path) == f"{workflow} {name}: unchanged\n"


def test_a_file_with_neither_name_nor_id_replaces_no_workflow(single, tmp_path):
    for number in (1, 2):
        nameless = {key: value for key, value in through(setting(n=number)).items() if key != "name"}
        (file := tmp_path / f"{number}.json").write_text(json.dumps(nameless))
        assert "created" in manage(single, "import_workflows", file, "--publish")


def test_the_editor_and_an_import_agree_that_the_order_of_keys_is_no_change(single, tmp_path):
    document = named(through(setting(n=1)))
    workflow = single.designer.publish(document)
    reordered = {"revision": 1, "document": dict(reversed(document.items()))}
    assert not single.designer.expect(200, "PUT", f"/api/workflows/{workflow}/draft/", reordered)["has_changes"]
    manage(single, "export_workflows", tmp_path, workflow)
    assert manage(single, "import_workflows", tmp_path, "--publish").endswith(": unchanged\n")
