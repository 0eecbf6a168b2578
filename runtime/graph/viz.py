"""A graph as Mermaid or DOT text."""

import re
import tempfile
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from runtime.graph.edges import FanInEdgeGroup, JoinEdgeGroup
from runtime.graph.subworkflow import WorkflowExecutor
from runtime.graph.workflow import Workflow


@dataclass
class _Drawing:
    """One graph, with names that are safe and unique in both languages."""

    boxes: dict[str, str] = field(default_factory=dict)
    joins: dict[str, str] = field(default_factory=dict)
    arrows: list[tuple[str, str, bool]] = field(default_factory=list)  # from, to, conditional
    children: list[tuple[str, str, "_Drawing"]] = field(default_factory=list)  # name, title, contents


def _draw(workflow: Workflow, taken: dict[str, int]) -> _Drawing:
    """`taken` has the names in use, each with the last number that was tried after it."""

    def name_for(text: str) -> str:
        base = re.sub(r"\W", "_", text, flags=re.ASCII)
        name = base = base if base[0].isalpha() else f"n_{base}"
        while name in taken:
            taken[base] += 1
            name = f"{base}_{taken[base]}"
        taken[name] = 1
        return name

    drawing = _Drawing()
    names = {id: name_for(id) for id in workflow.executors}
    for id, name in names.items():
        drawing.boxes[name] = f"{id} (Start)" if id == workflow.start_executor_id else id
    for group in workflow.edge_groups:
        conditional = group.condition is not None
        if isinstance(group, FanInEdgeGroup):
            join = name_for(f"fan_in_{group.target_id}")
            drawing.joins[join] = "join" if isinstance(group, JoinEdgeGroup) else "fan-in"
            drawing.arrows += [(names[source], join, conditional) for source in group.source_executor_ids]
            drawing.arrows.append((join, names[group.target_id], False))
        else:
            drawing.arrows += [(names[source], names[target], conditional) for source, target in group.pairs()]
    for id, executor in workflow.executors.items():
        if isinstance(executor, WorkflowExecutor) and isinstance(executor.workflow, Workflow):
            drawing.children.append((name_for(f"inside_{id}"), id, _draw(executor.workflow, taken)))
    return drawing


_MERMAID_KEYWORDS = "end graph flowchart subgraph direction style class classDef click call href linkStyle default"


def _mermaid_text(text: str) -> str:
    return '"' + re.sub(r'["#<>&`\n\r]', lambda found: f"#{ord(found[0])};", text) + '"'


def _mermaid(drawing: _Drawing) -> list[str]:
    lines = [f"{name}[{_mermaid_text(label)}]" for name, label in drawing.boxes.items()]
    lines += [f"{name}(({label}))" for name, label in drawing.joins.items()]
    for source, target, conditional in drawing.arrows:
        lines.append(f"{source} {'-. conditional .->' if conditional else '-->'} {target}")
    for name, title, child in drawing.children:
        lines += [f"subgraph {name}[{_mermaid_text(title)}]", *_mermaid(child), "end"]
    return [f"  {line}" for line in lines]


def _dot_text(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def _dot(drawing: _Drawing) -> list[str]:
    lines = [f'"{name}" [label={_dot_text(label)}];' for name, label in drawing.boxes.items()]
    lines += [f'"{name}" [shape=ellipse, label="{label}"];' for name, label in drawing.joins.items()]
    for source, target, conditional in drawing.arrows:
        style = ' [style=dashed, label="conditional"]' if conditional else ""
        lines.append(f'"{source}" -> "{target}"{style};')
    for name, title, child in drawing.children:
        lines += [f"subgraph cluster_{name} {{", f"  label={_dot_text(title)};", *_dot(child), "}"]
    return [f"  {line}" for line in lines]


class WorkflowViz:
    def __init__(self, workflow: Workflow) -> None:
        if not isinstance(workflow, Workflow):
            raise TypeError(f"Only a built graph can be drawn, not a {type(workflow).__name__}.")
        self._workflow = workflow

    def to_mermaid(self) -> str:
        return "\n".join(
            ["flowchart TD", *_mermaid(_draw(self._workflow, dict.fromkeys(_MERMAID_KEYWORDS.split(), 1)))]
        )

    def to_digraph(self) -> str:
        return "\n".join(
            ["digraph Workflow {", "  rankdir=TB;", "  node [shape=box];", *_dot(_draw(self._workflow, {})), "}"]
        )

    def export(self, format: str = "dot", filename: str | PathLike[str] | None = None) -> str:
        """Write the drawing to a file, a temporary one unless `filename` is given, and give its path."""
        if format not in ("dot", "mermaid"):
            raise ValueError(f"The formats are 'dot' and 'mermaid', not {format!r}. Graphviz makes images from DOT.")
        path = Path(tempfile.mkdtemp(), f"workflow.{format}") if filename is None else Path(filename)
        path.write_text(self.to_digraph() if format == "dot" else self.to_mermaid(), encoding="utf-8")
        return str(path)
