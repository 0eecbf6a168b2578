"""The pages about nodes say what the code does."""

import importlib
import json
import re

from designer.catalog.discovery import discover
from designer.catalog.reference import reference
from designer.expressions import Scope, ValueTemplate
from designer.expressions.filters import FILTERS, TESTS
from tests.support.processes import ROOT


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def python_in(name):
    return re.search(r"```python\n(.*?)```", page(name), re.DOTALL)[1]


def test_the_node_reference_is_current():
    assert page("nodes.md") == reference(), "Run: python manage.py describe_nodes > docs/nodes.md"


def test_every_filter_and_test_is_documented_and_the_examples_hold():
    text = page("expressions.md")
    assert [name for name in (*FILTERS, *TESTS) if not re.search(f"`{re.escape(name)}[`(]", text)] == []
    order = {"name": "desk", "items": [{"price": 2.5, "paid": True}, {"price": 4, "paid": False}]}
    examples = re.findall(r"^\| `([^`]*\{[{%].*)` \| `(.*)` \|$", text, re.MULTILINE)
    assert len(examples) > 5
    for source, value in examples:
        scope = Scope({"input": order, "nodes": {}, "vars": {}, "run": {}})
        assert ValueTemplate(source.replace("\\|", "|")).evaluate(scope) == json.loads(value)


def test_the_examples_of_a_python_workflow_and_a_kind_load(tmp_path, monkeypatch):
    (tmp_path / "documented_workflows.py").write_text(python_in("python-workflows.md"))
    (tmp_path / "documented_kind.py").write_text(python_in("adding-a-node-kind.md"))
    monkeypatch.syspath_prepend(tmp_path)
    assert [found.label for found in discover(["documented_workflows"])] == ["Quote"]
    assert "city" in importlib.import_module("documented_kind").KIND.settings.model_json_schema()["required"]
