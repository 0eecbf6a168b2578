"""What the benchmark asks of a server, and a client light enough not to be what it measures."""

import http.client
import json
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tests.support.processes import Process

CHAINS = (3, 100)


class System:
    """A server with workflows that add 1 to `n` once per node."""

    port: int
    process: Process
    ready_path: str

    def __init__(self) -> None:
        self._local = threading.local()
        self.headers = {"Content-Type": "application/json"}

    def launch(self) -> Process:
        raise NotImplementedError

    def install(self) -> None:
        """Create and publish the workflows."""
        raise NotImplementedError

    def add(self, nodes: int, n: int, recoverable: bool) -> int:
        raise NotImplementedError

    def pause(self) -> Callable[[int], int]:
        """Leave a run waiting in the database. The result resumes it with `n` and gives `n + 1`."""
        raise NotImplementedError

    def request(self, path: str, body: Any = None) -> tuple[Any, http.client.HTTPMessage]:
        if getattr(self._local, "process", None) is not self.process or time.monotonic() > self._local.stale_at:
            self._local.connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
            self._local.process = self.process
        method, content = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        self._local.connection.request(method, path, content, self.headers)
        response = self._local.connection.getresponse()
        text = response.read()
        self._local.stale_at = time.monotonic() + 2  # servers drop connections that lie idle
        if response.status >= 300:
            raise RuntimeError(f"{path}: {response.status} {text[:300]!r}")
        return json.loads(text), response.headers

    def call(self, path: str, body: Any = None) -> Any:
        return self.request(path, body)[0]

    def start(self) -> float:
        """Gives the seconds from launch to ready."""
        began = time.perf_counter()
        self.process = self.launch()
        self.process.wait_until(self._is_ready, timeout=180)
        return time.perf_counter() - began

    def kill(self) -> None:
        if hasattr(self, "process"):
            self.process.kill()

    def _is_ready(self) -> bool:
        self._local.process = None
        try:
            self.call(self.ready_path)
        except (OSError, RuntimeError, ValueError):
            return False
        return True


def resident_megabytes(pid: int) -> float:
    """Of a process and its descendants. Linux only."""
    folder = Path(f"/proc/{pid}")
    own = int((folder / "status").read_text().partition("VmRSS:")[2].split()[0])
    children = [child for file in folder.glob("task/*/children") for child in file.read_text().split()]
    return own / 1024 + sum(resident_megabytes(int(child)) for child in children)
