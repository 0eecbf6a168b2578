"""Stepwell in one process, with its default settings."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.product_parts.system import CHAINS, System
from tests.support.deployments import SingleProcess
from tests.support.documents import document, node, setting
from tests.support.processes import Process


def adding_chain(nodes: int) -> Any:
    steps = {f"add{index}": setting(n="{{ input.n + 1 }}") for index in range(nodes)}
    return document(" > ".join(["start", *steps, "done"]), **steps)


class Stepwell(System):
    ready_path = "/healthz"

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._deployment = SingleProcess(folder)
        self._client = self._deployment.add_users({"designer": "designer"})["designer"]
        self.headers["Authorization"] = f"Bearer {self._client.token}"
        self.port = self._deployment.port

    def launch(self) -> Process:
        return self._deployment.spawn("manage.py", "serve", "--port", self.port)

    def install(self) -> None:
        self._chains = {nodes: self._client.publish(adding_chain(nodes)) for nodes in CHAINS}
        waiting = document("start > ask:approve > add > done", ask=node("review"), add=setting(n="{{ input.n + 1 }}"))
        self._waiting = self._client.publish(waiting)

    def add(self, nodes: int, n: int, recoverable: bool) -> int:
        run = self.call(f"/api/workflows/{self._chains[nodes]}/runs/?wait=60", {"input": {"n": n}})
        return int(run["outputs"][0]["n"])

    def pause(self) -> Callable[[int], int]:
        run = self._client.start(self._waiting, {"n": -1})
        (review,) = self._client.reviews(run)

        def resume(n: int) -> int:
            path = f"/api/reviews/{review['id']}/decisions/?wait=60"
            return int(self.call(path, {"outcome": "approve", "data": {"n": n}})["run"]["outputs"][0]["n"])

        return resume
