import json
from pathlib import Path
from typing import Never

import pytest

import runtime
from runtime import (
    Case,
    Default,
    EdgeDuplicationError,
    GraphConnectivityError,
    TypeCompatibilityError,
    ValidationTypeEnum,
    WorkflowBuilder,
    WorkflowContext,
    WorkflowExecutor,
    WorkflowValidationError,
    WorkflowViz,
    executor,
)
from tests.runtime.helpers import chain, node, relay, sink


@executor
async def number(n: int, ctx: WorkflowContext[int]) -> None: ...
@executor
async def text(words: str, ctx: WorkflowContext[Never, str]) -> None: ...


def test_every_exported_name_exists():
    assert [name for name in runtime.__all__ if not hasattr(runtime, name)] == []


def test_type_error_names_both_ends():
    with pytest.raises(TypeCompatibilityError, match=r"^\[TYPE_COMPATIBILITY\]") as caught:
        chain(number, text)
    error = caught.value
    assert (error.source_executor_id, error.target_executor_id, error.source_types, error.target_types) == (
        "number",
        "text",
        [int],
        [str],
    )


def test_fan_in_target_must_take_a_list():
    start = relay("start")
    with pytest.raises(TypeCompatibilityError, match=r"list\[int\]"):
        WorkflowBuilder(start_executor=start).add_edge(start, number).add_fan_in_edges([number, start], text).build()


def test_a_pair_is_a_duplicate_across_edge_kinds():
    a, b = relay("a"), sink("b")
    with pytest.raises(EdgeDuplicationError) as caught:
        WorkflowBuilder(start_executor=a).add_edge(a, b, bool).add_fan_out_edges(a, [b, sink()]).build()
    assert caught.value.edge_id == "a->b"


def test_reachability_can_be_turned_off_alone():
    builder = WorkflowBuilder(start_executor=relay("a")).add_edge(relay("island"), number)
    with pytest.raises(GraphConnectivityError, match="island"):
        builder.build()
    assert set(builder.build(check_reachability=False).executors) == {"a", "island", "number"}
    with pytest.raises(TypeCompatibilityError):
        builder.add_edge(number, text).build(check_reachability=False)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"output_from": []}, "no executor"),
        ({"output_from": [text, text]}, "more than once"),
        ({"output_from": [text]}, "not in the graph"),
        ({"output_from": [number]}, "declares no type"),
    ],
)
def test_output_selection_is_validated(options, complaint):
    with pytest.raises(WorkflowValidationError, match=complaint) as caught:
        chain(number, **options)
    assert caught.value.validation_type is ValidationTypeEnum.OUTPUT_VALIDATION


@pytest.mark.parametrize(
    "mistake",
    [
        lambda builder: builder.add_chain([number]),
        lambda builder: builder.add_fan_out_edges(number, [text]),
        lambda builder: builder.add_fan_in_edges([number], text),
        lambda builder: builder.add_multi_selection_edge_group(number, [text], list),
        lambda builder: builder.add_switch_case_edge_group(number, [Case(bool, text), Case(bool, text)]),
        lambda builder: builder.add_edge(number, relay("number")),
        lambda builder: WorkflowBuilder(start_executor=number, output_from="all_other"),
    ],
)
def test_mistakes_are_refused_at_the_call(mistake):
    with pytest.raises(ValueError, match=r"at least|Two different|all_other"):
        mistake(WorkflowBuilder(start_executor=number))


def test_only_executors_agents_and_workflows_are_nodes():
    with pytest.raises(TypeError, match="function"):
        WorkflowBuilder(start_executor=lambda n: n)


def test_doubtful_graphs_log_a_warning(caplog):
    builder = WorkflowBuilder(start_executor=number).add_edge(number, number).add_edge(text, sink())
    builder.add_switch_case_edge_group(number, [Default(relay("a")), Case(bool, relay("b"))]).build(
        check_reachability=False
    )
    assert all(words in caplog.text for words in ("edge to itself", "declares no output type", "is not last"))


async def test_selection_changes_what_is_shown_but_not_what_is_delivered():
    async def speak(n, ctx):
        await ctx.yield_output(n)
        await ctx.send_message(n + 1)

    a, b, c = (node(name, speak) for name in "abc")
    for options, shown in [
        ({"output_from": [a]}, ([0], [])),
        ({"output_from": [c], "intermediate_output_from": "all_other"}, ([2], [0, 1])),
    ]:
        result = await chain(a, b, c, **options).run(0)
        assert (result.get_outputs(), result.get_intermediate_outputs()) == shown


def drawn():
    start, end, twin = relay("my node"), relay("end"), relay("my-node")
    child = WorkflowExecutor(chain(sink('say "hi"')), "child")
    builder = WorkflowBuilder(start_executor=start, name="drawn").add_edge(start, end, bool).add_edge(start, twin)
    return builder.add_fan_in_edges([end, twin], child).build()


def test_export_names_the_parts():
    exported = json.loads(drawn().to_json())
    assert (exported["name"], exported["start_executor_id"]) == ("drawn", "my node")
    assert exported["edge_groups"][0] == {
        "type": "SingleEdgeGroup",
        "edges": [{"source_id": "my node", "target_id": "end"}],
        "rule": "bool",
    }
    assert list(exported["executors"]["child"]["workflow"]["executors"]) == ['say "hi"']


def test_mermaid_has_safe_unique_names():
    assert [line.strip() for line in WorkflowViz(drawn()).to_mermaid().splitlines()] == [
        "flowchart TD",
        'my_node["my node (Start)"]',
        'end_2["end"]',
        'my_node_2["my-node"]',
        'child["child"]',
        "fan_in_child((fan-in))",
        "my_node -. conditional .-> end_2",
        "my_node --> my_node_2",
        "end_2 --> fan_in_child",
        "my_node_2 --> fan_in_child",
        "fan_in_child --> child",
        'subgraph inside_child["child"]',
        'say__hi_["say #34;hi#34; (Start)"]',
        "end",
    ]


def test_dot_is_written_to_a_file(tmp_path):
    viz = WorkflowViz(drawn())
    dot = Path(viz.export("dot", tmp_path / "graph.dot")).read_text()
    assert '"my_node" -> "end" [style=dashed, label="conditional"];' in dot
    assert r'[label="say \"hi\" (Start)"]' in dot
    assert "subgraph cluster_inside_child {" in dot
    with pytest.raises(ValueError, match="svg"):
        viz.export("svg")
