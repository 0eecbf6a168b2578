"""Run one node as a test of a small document made for it, so that it behaves just as it does in the workflow."""

from collections.abc import Iterable
from itertools import pairwise

from designer.accounts.models import User
from designer.common.errors import Refusal
from designer.common.jsontext import Json
from designer.nodes.kind import DEFAULT_PORT
from designer.runs import control
from designer.runs.models import Run
from designer.trials.samples import Sample, Samples
from designer.workflows import drafts
from designer.workflows.validation import START, Analysis

_NEVER = "never"  # a port that no stand-in leaves by


def _with_contents(samples: Samples, id: str) -> set[str]:
    inside = {id}
    while more := {node.id for node in samples.document.nodes if node.parent in inside} - inside:
        inside |= more
    return inside


def _stand_in(id: str, sample: Sample, other_ports: Iterable[str] = ()) -> dict[str, Json]:
    """A pinned switch, since that can have a port of any name."""
    pin = {"value": sample.value, "port": sample.port, "details": sample.details}
    cases = [{"port": port, "when": True} for port in dict.fromkeys([sample.port, *other_ports])]
    return {"id": id, "kind": "switch", "config": {"cases": cases}, "pin": pin}


def _document_for(samples: Samples, id: str, input: Json, variables: dict[str, Json]) -> Json:
    if samples.nodes[id].kind in (START, "join", "note"):
        raise Refusal(f"A {samples.nodes[id].kind} node does nothing by itself. Test the whole draft instead.")
    inside, analysis = _with_contents(samples, id), Analysis(samples.document)
    compared = {pair for each in inside for pair in analysis.ports_compared_by(each)}

    def unused(wanted: str) -> str:
        return unused(f"{wanted}_") if wanted in samples.nodes else wanted

    title = f"Only {id}"
    chain: list[dict[str, Json]] = [{"id": unused("trial"), "kind": START, "config": {"title": title}}]
    if variables:
        changes = [{"name": name, "value": f"{{{{ input[{index}] }}}}"} for index, name in enumerate(variables)]
        chain[0]["pin"] = {"value": list(variables.values())}  # values are data, and so must not be in the settings
        chain.append({"id": unused("variables"), "kind": "variables", "config": {"changes": changes}})
    for other in sorted({other for each in inside for other in analysis.needs[each].nodes} - inside):
        if (sample := samples.seen_by(id, other)) is None:
            raise Refusal(f"It reads nodes.{other}, which has given nothing yet. Test the draft, or pin that node.")
        ports = [port for port in analysis.ports_of(other) or () if (other, port) in compared]
        chain.append(_stand_in(other, sample, ports))
    drawn = inside | {each["id"] for each in chain}
    reads_callbacks = "callbacks" in str(samples.nodes[id].config)
    callbacks = [each for each in samples.run_facts["callbacks"] if reads_callbacks and each not in drawn]
    if len(chain) > 1 or callbacks:
        chain.append(_stand_in(unused("sample"), Sample(input), [_NEVER]))
    own = [node.model_dump(exclude={"position"}) for node in samples.document.nodes if node.id in inside - {id}]
    chain.append(samples.nodes[id].model_dump(exclude={"position", "parent", "pin"}))
    edges = [
        {"from": a["id"], "port": a.get("pin", {}).get("port", DEFAULT_PORT), "to": b["id"]} for a, b in pairwise(chain)
    ]
    edges += [
        edge.as_json() for edge in samples.document.edges if edge.source in inside and edge.target in inside - {id}
    ]
    # A callback has an address only if it is drawn, and a node may read its own last visit only if it is in a loop.
    own += [{"id": each, "kind": "callback"} for each in callbacks]
    edges += [{"from": unused("sample"), "port": _NEVER, "to": each} for each in callbacks]
    onward = [edge.port for edge in samples.document.edges if edge.source == id and edge.target not in inside - {id}]
    if id in analysis.needs[id].nodes and onward:
        own.append(_stand_in(end := unused("end"), Sample(None), [_NEVER]))
        edges += [{"from": id, "port": onward[0], "to": end}, {"from": end, "port": _NEVER, "to": id}]
    return {**samples.workflow.document, "nodes": [*chain, *own], "edges": edges}


def start(samples: Samples, id: str, input: Json, variables: dict[str, Json], user: User) -> Run:
    version_id = drafts.trial_version(samples.workflow, _document_for(samples, id, input, variables), user)
    return control.start(samples.workflow.pk, version_id, input, started_by=user, is_test=True)
