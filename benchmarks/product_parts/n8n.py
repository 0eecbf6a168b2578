"""n8n on SQLite and loopback, with everything that would call its makers turned off."""

import os
import secrets
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

from benchmarks.product_parts.system import CHAINS, System
from tests.support.processes import Process, eventually, free_port

FASTEST = {"N8N_EXPRESSION_ENGINE": "legacy"}

_OFFLINE = {
    "N8N_DISABLED_MODULES": "agents,chat-hub,community-packages,instance-ai,mcp,mcp-registry,otel,quick-connect,"
    "workflow-builder",
    **{
        f"N8N_{feature}_ENABLED": "false"
        for feature in (
            *("AI_GATEWAY", "COMMUNITY_PACKAGES", "DIAGNOSTICS", "DYNAMIC_BANNERS", "HIRING_BANNER"),
            *("LICENSE_AUTO_RENEW", "MCP_COMMUNITY_NODE_DISCOVERY", "PERSONALIZATION", "TEMPLATES"),
            *("UNVERIFIED_PACKAGES", "VERIFIED_PACKAGES", "VERSION_NOTIFICATIONS", "VERSION_NOTIFICATIONS_WHATS_NEW"),
        )
    },
    "N8N_LICENSE_DETACH_FLOATING_ON_SHUTDOWN": "false",
    "N8N_SECURE_COOKIE": "false",
}

Step = tuple[str, float, dict[str, Any]]  # type, its version, parameters


def _additions(count: int) -> list[Step]:
    sources = ["$json.body.n", *["$json.n"] * (count - 1)]
    fields = ({"id": "n", "name": "n", "type": "number", "value": f"={{{{ {source} + 1 }}}}"} for source in sources)
    return [("set", 3.4, {"assignments": {"assignments": [field]}}) for field in fields]


class N8n(System):
    ready_path = "/healthz/readiness"

    def __init__(self, folder: Path, prefix: Path, node: Path, settings: dict[str, str]) -> None:
        super().__init__()
        self.port, self._folder = free_port(), folder
        self._command = [node, prefix / "node_modules/n8n/bin/n8n", "start"]
        self._environment = {
            "PATH": os.pathsep.join([str(node.parent), os.defpath]),
            **dict.fromkeys(["HOME", "N8N_USER_FOLDER"], str(folder)),
            **dict.fromkeys(["N8N_HOST", "N8N_LISTEN_ADDRESS", "N8N_RUNNERS_BROKER_LISTEN_ADDRESS"], "127.0.0.1"),
            "N8N_PORT": str(self.port),
            "N8N_RUNNERS_BROKER_PORT": str(free_port()),
            **_OFFLINE,
            **settings,
        }

    def launch(self) -> Process:
        return Process(self._command, self._folder / "log", cwd=self._folder, env=self._environment)

    def _publish(self, path: str, answers_by: str, steps: list[Step], **settings: Any) -> None:
        entry: Step = ("webhook", 2, {"httpMethod": "POST", "path": path, "responseMode": answers_by})
        nodes = [
            {
                "id": str(uuid4()),
                "webhookId": str(uuid4()),
                "name": f"Step {index}",
                "position": [200 * index, 0],
                "type": f"n8n-nodes-base.{kind}",
                "typeVersion": version,
                "parameters": {"options": {}, **given},
            }
            for index, (kind, version, given) in enumerate([entry, *steps])
        ]
        links = {a["name"]: {"main": [[{"node": b["name"], "type": "main", "index": 0}]]} for a, b in pairwise(nodes)}
        body = {"name": path, "nodes": nodes, "connections": links, "settings": {"executionOrder": "v1", **settings}}
        saved = self.call("/rest/workflows", body)["data"]
        self.call(f"/rest/workflows/{saved['id']}/activate", {"versionId": saved["versionId"]})

    def install(self) -> None:
        owner = {"email": "owner@example.invalid", "firstName": "Owner", "lastName": "Benchmark"}
        _, headers = self.request("/rest/owner/setup", {**owner, "password": f"P4{secrets.token_hex(10)}"})
        self.headers["Cookie"] = headers["Set-Cookie"].partition(";")[0]
        for nodes in CHAINS:
            for recoverable in (False, True):
                self._publish(
                    f"add-{nodes}-{recoverable}", "lastNode", _additions(nodes), saveExecutionProgress=recoverable
                )
        tell: Step = ("respondToWebhook", 1.1, {"respondWith": "json", "responseBody": "={{ [$execution.resumeUrl] }}"})
        wait: Step = ("wait", 1.1, {"resume": "webhook", "httpMethod": "POST", "responseMode": "lastNode"})
        self._publish("pause", "responseNode", [tell, wait, *_additions(1)])
        del self.headers["Cookie"]
        time.sleep(5)  # it publishes in the background

    def add(self, nodes: int, n: int, recoverable: bool) -> int:
        return int(self.call(f"/webhook/add-{nodes}-{recoverable}", {"n": n})["n"])

    def _is_quiet(self) -> bool:
        with closing(sqlite3.connect(f"file:{self._folder}/.n8n/database.sqlite?mode=ro", uri=True)) as database:
            return not database.execute("SELECT 1 FROM execution_entity WHERE status IN ('new', 'running')").fetchone()

    def pause(self) -> Callable[[int], int]:
        address = urlsplit(self.call("/webhook/pause", {})[0])
        eventually(self._is_quiet, timeout=60)
        return lambda n: int(self.call(f"{address.path}?{address.query}", {"n": n})["n"])
