"""Write workflow documents briefly."""

from itertools import pairwise


def node(kind, **config):
    return {"kind": kind, "config": config}


def setting(**fields):
    return node("set", fields=fields)


def switch(**cases):
    return node("switch", cases=[{"port": port, "when": when} for port, when in cases.items()])


def document(paths, **nodes):
    """`paths` is like "start > size:large > pay; size:default > done". `start` and `done` need no definition."""
    edges = []
    for path in paths.split(";"):
        steps = [step.strip().partition(":") for step in path.split(">")]
        edges += [{"from": a, "port": port or "out", "to": b} for (a, _, port), (b, _, _) in pairwise(steps)]
    if any(edge["to"] == "done" for edge in edges):
        nodes.setdefault("done", node("output"))
    nodes = {"start": node("start"), **nodes}
    return {"format": 1, "name": "Test", "nodes": [{"id": id, **rest} for id, rest in nodes.items()], "edges": edges}


def through(step):
    """Start, one node named `step`, output."""
    return document("start > step > done", step=step)


def approval(**config):
    return document("start > check:approve > done", check=node("review", **config))
