"""Turn a checked document into an engine graph, through the engine's public builder."""

from collections.abc import Callable
from dataclasses import asdict
from functools import lru_cache
from typing import NamedTuple
from uuid import UUID

from designer.common.errors import Refusal
from designer.nodes.executor import NodeExecutor
from designer.nodes.kinds.start import StartSettings
from designer.nodes.messages import Message
from designer.workflows.document import read_document
from designer.workflows.models import Version
from designer.workflows.validation import Analysis, Problem
from runtime import Workflow, WorkflowBuilder


class InvalidWorkflow(Refusal):
    def __init__(self, problems: list[Problem]) -> None:
        more = f" And {len(problems) - 5} more." if len(problems) > 5 else ""
        listed = " ".join(map(str, problems[:5]))
        super().__init__(f"The workflow has problems. {listed}{more}", problems=[asdict(each) for each in problems])


class Compiled(NamedTuple):
    graph: Workflow
    start: StartSettings
    name: str


def _leaves_by(ports: set[tuple[str, str]]) -> Callable[[Message], bool]:
    return lambda message: (message.node, message.port) in ports


def _is_among(mask: int, bit: dict[str, int]) -> Callable[[str], bool]:
    return lambda id: bool(mask & bit[id])


def compile_analysis(analysis: Analysis) -> Compiled:
    if analysis.problems:
        raise InvalidWorkflow(analysis.problems)
    document, nodes, bit = analysis.document, analysis.nodes, analysis.paths.bit
    needed = analysis.paths.downstream({id: sum(bit[other] for other in node.references) for id, node in nodes.items()})
    executors = {
        id: NodeExecutor(id, node.kind, node.settings, _is_among(needed[id], bit), document.max_supersteps)
        for id, node in nodes.items()
    }
    # The engine has one edge for each pair of nodes, so a condition picks out the connected ports.
    inlets: dict[str, dict[str, set[tuple[str, str]]]] = {}
    for edge in document.edges:
        inlets.setdefault(edge.target, {}).setdefault(edge.source, set()).add((edge.source, edge.port))
    (start,) = analysis.starts
    # A node enforces the limit over the run's whole life, which lets the error name it.
    builder = WorkflowBuilder(document.max_supersteps + 1, document.name, start_executor=executors[start])
    for target, sources in inlets.items():
        if nodes[target].kind.inlet == "join":
            condition = _leaves_by(set().union(*sources.values()))
            builder.add_join_edges([executors[source] for source in sources], executors[target], condition)
        else:
            for source, ports in sources.items():
                builder.add_edge(executors[source], executors[target], _leaves_by(ports))
    settings = nodes[start].settings
    assert isinstance(settings, StartSettings)
    return Compiled(builder.build(), settings, document.name)


@lru_cache(maxsize=256)
def compiled_version(version_id: UUID) -> Compiled:
    """A version never changes, so each process compiles it once."""
    document = Version.objects.values_list("document", flat=True).get(pk=version_id)
    return compile_analysis(Analysis(read_document(document)))
