"""The API as one user calls it."""

import json

import httpx2
from websockets.sync.client import connect

from tests.support.processes import eventually


class Client(httpx2.Client):
    def __init__(self, url, token=None):
        self.token = token
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=20)
        super().__init__(base_url=url, headers=headers, limits=limits, trust_env=False, timeout=60, verify=False)

    def expect(self, status, method, path, body=None):
        response = self.request(method, path, json=body)
        assert response.status_code == status, f"{response.status_code} {response.text[:2000]}"
        return response.json() if response.content else None

    def read(self, path):
        return self.expect(200, "GET", path)

    def sign_in(self, username, password):
        self.get("/api/session/")
        self.headers["X-CSRFToken"] = self.cookies["csrftoken"]
        self.expect(201, "POST", "/api/session/", {"username": username, "password": password})
        self.headers["X-CSRFToken"] = self.cookies["csrftoken"]
        return self

    def create(self, document):
        return self.expect(201, "POST", "/api/workflows/", {"document": document})["id"]

    def publish(self, document):
        workflow = self.create(document)
        self.expect(201, "POST", f"/api/workflows/{workflow}/publish/")
        return workflow

    def start(self, workflow, input=None, wait=30, **more):
        return self.expect(201, "POST", f"/api/workflows/{workflow}/runs/?wait={wait}", {"input": input, **more})

    def run(self, document, input=None, wait=30):
        return self.start(self.publish(document), input, wait)

    def reload(self, run):
        return self.read(f"/api/runs/{run['id']}/")

    def settle(self, run):
        """The run, once it has ended or is waiting."""
        return self.read(f"/api/runs/{run['id']}/?wait=30")

    def until(self, run, status, timeout=20):
        def check():
            now = self.reload(run)
            assert now["status"] == status or now["status"] in ("queued", "running", "waiting"), now
            return now["status"] == status and now

        return eventually(check, timeout)

    def events(self, run, type=None):
        events, path = [], f"/api/runs/{run['id']}/events/"
        while path:
            page = self.read(path)
            events, path = events + page["results"], page["next"]
        return [event for event in events if type in (None, event["type"])]

    def nodes(self, run, type="executor_completed"):
        return [event["node"] for event in self.events(run, type)]

    def reviews(self, run, status="open"):
        return self.read(f"/api/reviews/?status={status}&run={run['id']}")["results"]

    def decide(self, review, outcome="approve", status=201, **more):
        return self.expect(status, "POST", f"/api/reviews/{review['id']}/decisions/", {"outcome": outcome, **more})

    def socket(self, path, **headers):
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        if self.cookies:
            headers["Cookie"] = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        address = f"ws://{self.base_url.netloc.decode()}{path}"
        return connect(address, additional_headers=headers, proxy=None, max_size=None)


def events_until(socket, status, timeout=20):
    """The events that a run's socket gives, up to the one that announces `status`."""
    events = []
    while not (events and events[-1]["type"] == "status" and events[-1]["data"]["status"] == status):
        events += json.loads(socket.recv(timeout))["events"]
    return events
