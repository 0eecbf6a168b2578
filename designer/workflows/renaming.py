"""Rename nodes and ports, along with the edges and expressions that use them."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import count

from designer.common.errors import Refusal
from designer.common.jsontext import Json
from designer.expressions.rewriting import Path, Renames, rewriter
from designer.nodes.kind import ERROR_PORT
from designer.nodes.reading import read_settings
from designer.nodes.registry import node_kinds
from designer.workflows.document import Document, Node, read_document
from designer.workflows.field_types import keeps_fields

_MOST_FURTHER_JOINS = 2  # each nests the keys one deeper, and a loop would do so without end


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


# By node: the paths to objects in a message, each with the new names of its keys.
Keys = defaultdict[str, dict[Path, dict[str, str]]]


def _keys_from_joins(document: Document, ids: Mapping[str, str]) -> tuple[Keys, Keys]:
    """A join keys its output by node id. The renamed ids among the keys that nodes receive, and that they send."""
    nodes = {node.id: node for node in document.nodes}
    targets: dict[str, list[Node]] = {id: [] for id in nodes}
    for edge in document.edges:
        if edge.source in nodes and edge.target in nodes:
            targets[edge.source].append(nodes[edge.target])
    received: Keys = defaultdict(dict)
    sent: Keys = defaultdict(dict)
    for old, new in ids.items():
        pending: list[tuple[Node, Path]] = [(node, ()) for node in targets.get(old, ()) if node.kind == "join"]
        while pending:
            node, path = pending.pop()
            received[node.id].setdefault(path, {})[old] = new
            passes_on = node.kind == "join" or keeps_fields(node.kind, node.config, "")
            if not passes_on or old in sent[node.id].get(path, ()):
                continue
            sent[node.id].setdefault(path, {})[old] = new
            for target in targets[node.id]:
                if target.kind != "join":
                    pending.append((target, path))
                elif len(path) < _MOST_FURTHER_JOINS:
                    pending.append((target, (node.id, *path)))
    return received, sent


def _with_keys(value: Json, keys: Renames, path: Path = ()) -> Json:
    if not isinstance(value, dict):
        return value
    return {keys.get(path, {}).get(key, key): _with_keys(part, keys, (*path, key)) for key, part in value.items()}


def _fields_named(node: Node, keys: Mapping[str, str]) -> dict[str, Json]:
    """A review names fields of its input without expressions."""
    lists = {name: node.config.get(name) for name in ("show", "editable") if node.kind == "review"}
    return {
        name: [keys.get(field, field) if isinstance(field, str) else field for field in fields]
        for name, fields in lists.items()
        if isinstance(fields, list)
    }


def renamed(raw: Json, ids: Mapping[str, str], ports: Mapping[str, Mapping[str, str]]) -> Json:
    """`ids` maps old ids to new. `ports` has, by node, ports that were renamed already, except in expressions."""
    document = read_document(raw)
    if taken := sorted({node.id for node in document.nodes if node.id not in ids} & set(ids.values())):
        raise Refusal(f"Another node has the id {taken[0]!r}.")
    received, sent = _keys_from_joins(document, ids)
    keys: dict[Path, Mapping[str, str]] = {("nodes",): ids, ("run", "callbacks"): ids}
    keys |= {("nodes", id, "output", *path): new for id, paths in sent.items() for path, new in paths.items()}
    failing = {e.source: ids[e.source] for e in document.edges if e.port == ERROR_PORT and e.source in ids}
    values: dict[Path, Mapping[str, str]] = {("input", "error", "node"): failing}
    for node in document.nodes:
        if node.id in ports and (kind := node_kinds().get(node.kind)):
            values |= {("nodes", node.id, *path): ports[node.id] for path in kind.ports.paths}

    def with_ids(given: dict[str, Json], *names: str) -> dict[str, Json]:
        return given | {name: ids[given[name]] for name in names if given.get(name) in ids}

    result = {**raw, "nodes": [], "edges": [with_ids(edge, "from", "to") for edge in raw.get("edges", [])]}
    for node, given in zip(document.nodes, raw["nodes"], strict=True):
        rewrite = rewriter(keys | {("input", *path): new for path, new in received[node.id].items()}, values)
        changed = with_ids(given, "id", "parent")
        if node.config:
            changed["config"] = _rewritten(node, rewrite) | _fields_named(node, received[node.id].get((), {}))
        if node.pin is not None:
            changed["pin"] = given["pin"] | {"value": _with_keys(node.pin.value, sent[node.id])}
        result["nodes"].append(changed)
    read_document(result)
    return result
