"""A web service on loopback that records what it receives and answers as a test tells it to."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Call:
    method: str
    path: str
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


def reply(body=None, status=200, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    if not isinstance(body, bytes):
        body, headers = json.dumps(body).encode(), {"Content-Type": "application/json", **headers}
    return status, headers, body


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        remote = self.server
        call = Call(self.command, self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"] or 0)))
        if len(call.body) < int(self.headers["Content-Length"] or 0):  # the caller was killed in mid-request
            return
        remote.calls.append(call)
        status, headers, body = remote.routes.get(self.path.partition("?")[0], lambda _: reply({"ok": True}))(call)
        with suppress(ConnectionError):  # the caller may have been killed meanwhile
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer

    def log_message(self, *_):
        pass


class Remote(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self, host="127.0.0.1"):
        super().__init__((host, 0), _Handler)
        self.url = f"http://{host}:{self.server_port}"
        self.calls = []
        self.routes = {}
        self._gates = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        for gate in self._gates:
            gate.set()
        self.shutdown()
        self.server_close()

    def script(self, path, *replies):
        """Give these replies in turn, and the last one from then on."""
        queue = list(replies)
        self.routes[path] = lambda _: queue.pop(0) if len(queue) > 1 else queue[0]

    def hold(self, path, answer=None):
        """Keep calls to `path` unanswered until the returned event is set."""
        gate = threading.Event()
        self._gates.append(gate)
        self.routes[path] = lambda _: (gate.wait(90), answer or reply({"ok": True}))[1]
        return gate

    def calls_to(self, path):
        return [call for call in self.calls if call.path.partition("?")[0] == path]
