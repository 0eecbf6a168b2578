"""Turn a checked document into engine graphs, through the engine's public builder."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import lru_cache
from typing import NamedTuple
from uuid import UUID

from designer.common.errors import Refusal
from designer.nodes import variables
from designer.nodes.context import NodeContext, Surroundings
from designer.nodes.executor import NodeExecutor, Placement
from designer.nodes.kind import ERROR_PORT, ITEM_PORT, Send
from designer.nodes.kinds.start import StartSettings
from designer.nodes.messages import Message
from designer.nodes.settings import Settings
from designer.workflows.document import Edge, Node, read_document
from designer.workflows.models import Version
from designer.workflows.validation import Analysis, Problem, summary_of
from runtime import Workflow, WorkflowBuilder

_PINNED_FAILURE = "Its pinned output is a failure, and its error port leads nowhere."


class InvalidWorkflow(Refusal):
    def __init__(self, problems: list[Problem]) -> None:
        super().__init__(f"The workflow has problems. {summary_of(problems)}", problems=list(map(asdict, problems)))


class Compiled(NamedTuple):
    graphs: dict[str | None, Workflow]  # the workflow's own under None, and each container's body under its id
    start: StartSettings
    name: str
    calls: frozenset[UUID]  # the workflows that it can run
    description: str


def _leaves_by(ports: set[tuple[str, str]]) -> Callable[[Message], bool]:
    return lambda message: (message.node, message.port) in ports


async def _hand_out_item(settings: Settings, ctx: NodeContext) -> Send:
    return Send(ctx.input, ITEM_PORT, {"index": ctx.services.facts["item_index"]})


class _Compiler:
    def __init__(self, analysis: Analysis, start: StartSettings, with_pins: bool) -> None:
        self._analysis = analysis
        self._with_pins = with_pins
        self._optional_inputs = frozenset(field.name for field in start.fields if not field.required)
        nodes, bit = analysis.nodes, analysis.paths.bit
        referred = {id: sum(bit[other] for other in node.needs.nodes) for id, node in nodes.items()}
        self._callback_nodes: dict[str | None, list[str]] = {}
        for id, node in nodes.items():
            if node.kind.takes_callbacks:
                self._callback_nodes.setdefault(analysis.by_id[id].parent, []).append(id)
                referred[id] |= bit[id]  # its address is made from its last visit
        self._needed = analysis.paths.downstream(referred)
        self._variables = frozenset(name for node in nodes.values() for name in node.needs.variables)
        self._connected: dict[str, set[str]] = {id: set() for id in nodes}
        self._edges: dict[str | None, list[Edge]] = {}
        for edge in analysis.document.edges:
            self._connected[edge.source].add(edge.port)
            self._edges.setdefault(analysis.by_id[edge.target].parent, []).append(edge)

    def _executor(self, node: Node, opens_body: bool) -> NodeExecutor:
        analysis, needed = self._analysis, self._needed[node.id]
        kind, settings, _ = analysis.nodes[node.id]
        pin = node.pin if self._with_pins and not opens_body else None
        connected, has_error_port = self._connected[node.id], not opens_body and kind.has_error_port(node.config)
        failures = kind.if_unconnected | ({ERROR_PORT: _PINNED_FAILURE} if pin and has_error_port else {})
        placement = Placement(
            dead_ends={port: message for port, message in failures.items() if port not in connected},
            catches_errors=has_error_port and ERROR_PORT in connected,
            needed_later=lambda id: bool(needed & analysis.paths.bit.get(id, 0)),
            surroundings=Surroundings(
                self._variables, tuple(self._callback_nodes.get(node.parent, ())), self._optional_inputs
            ),
            max_supersteps=analysis.document.max_supersteps,
            pinned=Send(pin.value, pin.port, {**kind.details_by(pin.port, pin.details), "pinned": True})
            if pin
            else None,
        )
        if opens_body:
            kind, settings = replace(kind, run=_hand_out_item), Settings()
        return NodeExecutor(node.id, kind, settings, placement)

    def graph(self, container: str | None) -> Workflow:
        analysis = self._analysis
        # The engine has one edge for each pair of nodes, so a condition picks out the connected ports.
        inlets: dict[str, dict[str, set[tuple[str, str]]]] = {}
        for edge in self._edges.get(container, ()):
            inlets.setdefault(edge.target, {}).setdefault(edge.source, set()).add((edge.source, edge.port))
        first = container or analysis.starts[0]
        executors = {id: self._executor(analysis.by_id[id], id == container) for id in (first, *inlets)}
        builder = WorkflowBuilder(
            # A node enforces the limit over the run's whole life, which lets the error name it.
            analysis.document.max_supersteps + 1,
            analysis.document.name,
            start_executor=executors[first],
            reducers=dict.fromkeys(self._variables, variables.apply),
        )
        for target, sources in inlets.items():
            if analysis.nodes[target].kind.inlet == "join":
                condition = _leaves_by(set().union(*sources.values()))
                builder.add_join_edges([executors[source] for source in sources], executors[target], condition)
            else:
                for source, ports in sources.items():
                    builder.add_edge(executors[source], executors[target], _leaves_by(ports))
        return builder.build()


def compile_analysis(analysis: Analysis, *, with_pins: bool = False) -> Compiled:
    if analysis.problems:
        raise InvalidWorkflow(analysis.problems)
    nodes = analysis.nodes
    containers = [id for id, node in nodes.items() if node.kind.shape == "container"]
    start = nodes[analysis.starts[0]].settings
    assert isinstance(start, StartSettings)
    compiler = _Compiler(analysis, start, with_pins)
    calls = frozenset(id for node in nodes.values() for id in node.needs.workflows)
    graphs, document = {id: compiler.graph(id) for id in (None, *containers)}, analysis.document
    return Compiled(graphs, start, document.name, calls, document.description)


@lru_cache(maxsize=256)
def compiled_version(version_id: UUID) -> Compiled:
    """A version never changes, so each process compiles it once."""
    document, number = Version.objects.values_list("document", "number").get(pk=version_id)
    return compile_analysis(Analysis(read_document(document)), with_pins=number is None)
