"""Find loops that would make a join fire without one of its branches.

A join does not wait for what can also reach an inlet that is filled. A branch that can go back to where the
branches parted reaches every inlet, so the join would go on without it: without a review's decision, for example.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from designer.workflows.document import Edge
from designer.workflows.paths import Paths


class Rework(NamedTuple):
    join: str
    fork: str
    branch: str  # its first node


def overtaken_branches(edges: Sequence[Edge], joins: set[str], paths: Paths, after: Mapping[str, int]) -> list[Rework]:
    """One for each such join. `after` has the nodes downstream of each node."""
    if not joins:
        return []
    branches, joined = defaultdict[tuple[str, str], list[str]](list), defaultdict[str, list[str]](list)
    for edge in edges:
        branches[edge.source, edge.port].append(edge.target)
        if edge.target in joins:
            joined[edge.source].append(edge.target)
    found: dict[str, Rework] = {}
    for (fork, _), firsts in branches.items():
        if len(firsts) > 1 and after[fork] & paths.bit[fork]:
            for rework in _of_fork(fork, firsts, joined, paths):
                found.setdefault(rework.join, rework)
    return list(found.values())


def _of_fork(fork: str, firsts: list[str], joined: Mapping[str, list[str]], paths: Paths) -> Iterator[Rework]:
    inlets = defaultdict[str, dict[str, int]](dict)  # by join and by branch, within one lap
    for first in firsts:
        for source in paths.reached_before(first, fork):
            for join in joined.get(source, ()) if source != fork else ():
                inlets[join][first] = inlets[join].get(first, 0) | paths.bit[source]
    for join in joined.get(fork, ()):
        if join in firsts:  # a branch with no node of its own
            inlets[join][join] = paths.bit[fork]
    for join, fed in inlets.items():
        for first, own in fed.items():
            if any(not own & others for others in fed.values()) and fork in paths.reached_before(first, fork, join):
                yield Rework(join, fork, first)
