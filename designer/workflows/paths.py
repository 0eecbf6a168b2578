"""Which nodes lie downstream of which. Sets of nodes are bit masks, which keeps 2,000 nodes quick."""

from collections.abc import Iterable, Mapping


class Paths:
    def __init__(self, node_ids: Iterable[str], edges: Iterable[tuple[str, str]]) -> None:
        self.bit = {id: 1 << index for index, id in enumerate(node_ids)}
        self._successors: dict[str, list[str]] = {id: [] for id in self.bit}
        for source, target in edges:
            self._successors[source].append(target)
        self._last_first = self._post_order()

    def _post_order(self) -> list[str]:
        order: list[str] = []
        seen: set[str] = set()
        stack = [(id, False) for id in self.bit]
        while stack:
            id, is_done = stack.pop()
            if is_done:
                order.append(id)
            elif id not in seen:
                seen.add(id)
                stack.append((id, True))
                stack.extend((successor, False) for successor in self._successors[id])
        return order

    def reached_before(self, start: str, *barriers: str) -> list[str]:
        """The nodes that a message at `start` can reach without having left one of `barriers`."""
        reached, seen = [start], {start}
        for id in reached:
            for successor in () if id in barriers else self._successors[id]:
                if successor not in seen:
                    seen.add(successor)
                    reached.append(successor)
        return reached

    def downstream(self, marks: Mapping[str, int]) -> dict[str, int]:
        """For each node, the union of the marks of the nodes that a message from it can reach."""
        reached = dict.fromkeys(self.bit, 0)
        order, changed = self._last_first, True
        while changed:
            changed = False
            for id in order:
                mask = reached[id]
                for successor in self._successors[id]:
                    mask |= marks[successor] | reached[successor]
                if mask != reached[id]:
                    reached[id], changed = mask, True
            order = order[::-1]  # alternating settles loops that run against the order in few passes
        return reached
