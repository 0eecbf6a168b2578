"""Rename nodes and ports, along with the edges and expressions that use them."""

from collections.abc import Callable, Mapping
from itertools import count

from designer.common.errors import Refusal
from designer.common.jsontext import Json
from designer.expressions.rewriting import Path, rewriter
from designer.nodes.reading import read_settings
from designer.nodes.registry import node_kinds
from designer.workflows.document import Document, Edge, Node, read_document
from designer.workflows.field_types import keeps_fields


def _with_strings(value: Json, change: Callable[[int, str], str]) -> Json:
    """`change` is given each string that could hold a reference, numbered in a fixed order."""
    numbers = count()

    def walk(part: Json) -> Json:
        if isinstance(part, dict):
            return {key: walk(inner) for key, inner in part.items()}
        if isinstance(part, list):
            return [walk(inner) for inner in part]
        could_refer = isinstance(part, str) and any(sign in part for sign in ("nodes", "input", "run", "{{", "{%"))
        return change(next(numbers), part) if could_refer else part

    return walk(value)


def _strings_read_as(node: Node, probe: str) -> set[str]:
    """Ask the kind which of its strings are expressions: put a probe in each, and see which references it notes.

    This holds for any kind, and for a node whose settings are unfinished.
    """
    probed = _with_strings(node.config, lambda number, _: probe % number)
    if probed == node.config or node.kind not in node_kinds():
        return set()
    return read_settings(node_kinds()[node.kind].settings, probed).needs.nodes


def _rewritten(node: Node, rewrite: Callable[[str, bool], str]) -> Json:
    expressions, conditions = _strings_read_as(node, "{{ nodes.p%d }}"), _strings_read_as(node, "nodes.p%d")
    return _with_strings(
        node.config, lambda n, text: rewrite(text, f"p{n}" in conditions) if f"p{n}" in expressions else text
    )


def _keys_from_joins(document: Document, ids: Mapping[str, str]) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    """A join keys its output by node id. For each node: the renamed ids among the keys it receives, and sends."""
    nodes = {node.id: node for node in document.nodes}
    leaving: dict[str, list[Edge]] = {id: [] for id in nodes}
    for edge in document.edges:
        if edge.source in nodes and edge.target in nodes:
            leaving[edge.source].append(edge)
    received: dict[str, set[str]] = {id: set() for id in nodes}
    sent: dict[str, set[str]] = {id: set() for id in nodes}
    for old in ids:
        pending = [edge.target for edge in leaving.get(old, ()) if nodes[edge.target].kind == "join"]
        for join in pending:
            received[join].add(old)
        while pending:
            node = nodes[pending.pop()]
            if old in sent[node.id] or not (node.kind == "join" or keeps_fields(node.kind, node.config, "")):
                continue
            sent[node.id].add(old)
            for edge in leaving[node.id]:
                if nodes[edge.target].kind != "join":
                    received[edge.target].add(old)
                    pending.append(edge.target)
    return received, sent


def renamed(raw: Json, ids: Mapping[str, str], ports: Mapping[str, Mapping[str, str]]) -> Json:
    """`ids` maps old ids to new. `ports` has, by node, ports that were renamed already, except in expressions."""
    document = read_document(raw)
    if taken := sorted({node.id for node in document.nodes if node.id not in ids} & set(ids.values())):
        raise Refusal(f"Another node has the id {taken[0]!r}.")
    received, sent = _keys_from_joins(document, ids)
    keys: dict[Path, Mapping[str, str]] = {("nodes",): ids, ("run", "callbacks"): ids}
    keys |= {("nodes", id, "output"): {old: ids[old] for old in olds} for id, olds in sent.items() if olds}
    values: dict[Path, Mapping[str, str]] = {}
    for node in document.nodes:
        if node.id in ports and (kind := node_kinds().get(node.kind)):
            values |= {("nodes", node.id, *path): ports[node.id] for path in kind.ports.paths}

    def with_ids(given: dict[str, Json], *names: str) -> dict[str, Json]:
        return given | {name: ids[given[name]] for name in names if given.get(name) in ids}

    result = {**raw, "nodes": [], "edges": [with_ids(edge, "from", "to") for edge in raw.get("edges", [])]}
    for node, given in zip(document.nodes, raw["nodes"], strict=True):
        rewrite = rewriter(keys | {("input",): {old: ids[old] for old in received[node.id]}}, values)
        config = {"config": _rewritten(node, rewrite)} if node.config else {}
        result["nodes"].append(with_ids(given, "id", "parent") | config)
    read_document(result)
    return result
