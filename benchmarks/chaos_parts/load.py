"""The outside world: callers, reviewers, socket clients and the service that receives the effects."""

import json
import random
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from itertools import count
from typing import Any

import httpx2
from websockets.exceptions import WebSocketException

from benchmarks.chaos_parts.shapes import Order, documents
from tests.support.client import Client
from tests.support.remote import Call, Remote, reply

PATIENCE = 90  # seconds; after that, whatever has not happened counts as lost
_ENDED = ("succeeded", "failed", "cancelled")


class Load:
    def __init__(self, urls: list[str], token: str, remote: Remote, seed: int) -> None:
        self._clients = [Client(url, token) for url in urls]
        self._random = random.Random(seed)
        self._amounts = count(1)
        self.effects: dict[str, list[tuple[float, str]]] = defaultdict(list)  # tag -> (time, key)
        self.calls_in_flight = threading.Event()
        remote.routes["/"] = self._receive_effect
        self._workflows = {shape: self._clients[0].publish(graph) for shape, graph in documents(remote.url).items()}

    def _receive_effect(self, call: Call) -> Any:
        self.effects[call.json].append((time.time(), call.headers["Idempotency-Key"]))
        self.calls_in_flight.set()
        time.sleep(self._random.uniform(0.05, 0.3))
        return reply(call.json)

    def _until(self, attempt: Callable[[Client], Any], deadline: float) -> Any:
        """As a patient client does: try any web process until one gives a result."""
        while time.monotonic() < deadline:
            try:
                if result := attempt(self._random.choice(self._clients)):
                    return result
            except (httpx2.TransportError, WebSocketException, OSError):
                pass
            time.sleep(0.2)
        return None

    def fetch(self, path: str) -> Any:
        return self._until(lambda client: _json(client.get(path)), time.monotonic() + PATIENCE)

    def events(self, run_id: str) -> list[dict[str, Any]]:
        events: list[dict[str, Any]] = self.fetch(f"/api/runs/{run_id}/events/")["results"]
        return events

    def play(self, order: Order) -> None:
        """Start the order's run, answer its review, and follow it to its end."""
        deadline = time.monotonic() + PATIENCE
        path, body = f"/api/workflows/{self._workflows[order.shape]}/runs/", {"input": {"number": order.number}}
        key = {"Idempotency-Key": str(order.number)}
        started = self._until(lambda client: _json(client.post(path, json=body, headers=key)), deadline)
        if started is None:
            return
        order.run_id, order.watched = started["id"], []
        self._until(lambda client: self._follow(client, order, deadline), deadline)

    def _follow(self, client: Client, order: Order, deadline: float) -> bool:
        seen = order.watched
        assert seen is not None
        with client.socket(f"/ws/runs/{order.run_id}/?after={seen[-1]['seq'] if seen else 0}") as socket:
            while not (seen and seen[-1]["type"] == "status" and seen[-1]["data"]["status"] in _ENDED):
                events = json.loads(socket.recv(deadline - time.monotonic()))["events"]
                seen += events
                for event in events:
                    if event["type"] == "request_info" and event["data"]["kind"] == "review":
                        self._until(
                            lambda other, wait=event["data"]["wait"]: self._decide(other, order, wait), deadline
                        )  # type: ignore[misc]
        return True

    def _decide(self, client: Client, order: Order, review_id: str) -> bool:
        amount = next(self._amounts)  # new each time, so that the output tells which attempt was applied
        order.unsure_amounts.append(amount)
        answer = {"outcome": "approve", "data": {"amount": amount}}
        status = client.post(f"/api/reviews/{review_id}/decisions/", json=answer).status_code
        if status < 500:
            order.unsure_amounts.remove(amount)
        if status == 201:
            order.accepted_amounts.append(amount)
        return status in (201, 409)


def _json(response: httpx2.Response) -> Any:
    return response.json() if response.is_success else None
