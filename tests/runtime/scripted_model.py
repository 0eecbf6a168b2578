"""An OpenAI-compatible server on loopback that gives prepared replies.

    with ScriptedModel() as model:
        model.script(calls(("add", {"a": 1, "b": 2})), says("3"))
        client = OpenAIChatClient("any", base_url=model.url)

It runs in threads, so it serves any event loop and other processes.
"""

import json
import re
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

_call_numbers = count(1)
USAGE = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}


@dataclass
class Reply:
    text: str | None = None
    tool_calls: list = field(default_factory=list)
    refusal: str | None = None
    finish_reason: str = "stop"
    status: int = 200
    headers: dict = field(default_factory=dict)
    body: object = None  # sent as it is, in place of a completion
    breaks: str | None = None  # after one chunk: "cut" drops the connection, "end" ends early, "error" sends one
    gate: threading.Event | None = None  # the rest of a stream waits for this after its first word


def says(text, **options):
    return Reply(text if isinstance(text, str) else json.dumps(text), **options)


def calls(*wanted, text=None):
    """Each of `wanted` is (tool name, arguments as a dict or as raw text)."""
    tool_calls = [
        {
            "id": f"call_{next(_call_numbers)}",
            "type": "function",
            "function": {"name": name, "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)},
        }
        for name, arguments in wanted
    ]
    return Reply(text, tool_calls, finish_reason="tool_calls")


def fails(status, message="scripted failure", **headers):
    headers = {name.replace("_", "-"): str(value) for name, value in headers.items()}
    return Reply(status=status, headers=headers, body={"error": {"message": message}})


class ScriptedModel:
    def __init__(self):
        self.requests = []
        self.headers = []
        self.otherwise = lambda request: fails(400, "the script has no more replies")
        self._replies = deque()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def script(self, *replies):
        """Queue replies. A function is given the request's JSON and returns one."""
        self._replies.extend(replies)

    def reply_to(self, request, headers):
        self.requests.append(request)
        self.headers.append({name.lower(): value for name, value in headers.items()})
        reply = self._replies.popleft() if self._replies else self.otherwise
        return reply(request) if callable(reply) else reply

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/v1/chat/completions":
            reply = self.server.model.reply_to(request, self.headers)
        else:
            reply = fails(404, f"no such path: {self.path}")
        self.send_response(reply.status)
        for name, value in {"Connection": "close", **reply.headers}.items():
            self.send_header(name, value)
        if request.get("stream") and reply.body is None:
            self._stream(request, reply)
            return
        message = {"role": "assistant", "content": reply.text, "refusal": reply.refusal}
        choice = {"index": 0, "message": {**message, "tool_calls": reply.tool_calls or None}}
        completion = _envelope(request, "chat.completion", [{**choice, "finish_reason": reply.finish_reason}], USAGE)
        body = json.dumps(completion if reply.body is None else reply.body).encode()
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def _stream(self, request, reply):
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()

        def send(choices, usage=None):
            self._event(json.dumps(_envelope(request, "chat.completion.chunk", choices, usage)))

        for delta in _deltas(reply):
            send([{"index": 0, "delta": delta, "finish_reason": None}])
            if reply.gate is not None:
                reply.gate.wait(20)
            if reply.breaks:
                break
        if reply.breaks == "cut":
            return
        if reply.breaks == "error":
            self._event(json.dumps({"error": {"message": "the model crashed"}}))
        elif not reply.breaks:
            send([{"index": 0, "delta": {}, "finish_reason": reply.finish_reason}])
            if request.get("stream_options", {}).get("include_usage"):
                send([], USAGE)
            self._event("[DONE]")
        self.wfile.write(b"0\r\n\r\n")

    def _event(self, data):
        line = f"data: {data}\n\n".encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(line), line))


def _envelope(request, kind, choices, usage):
    return {
        "id": "scripted",
        "object": kind,
        "created": 0,
        "model": request["model"],
        "choices": choices,
        "usage": usage,
    }


def _deltas(reply):
    for word in re.findall(r"\s*\S+|\s+", reply.text or ""):
        yield {"role": "assistant", "content": word}
    if reply.refusal:
        yield {"refusal": reply.refusal}
    for index, call in enumerate(reply.tool_calls):
        name, arguments = call["function"]["name"], call["function"]["arguments"]
        yield {"tool_calls": [{**call, "index": index, "function": {"name": name, "arguments": arguments[:3]}}]}
        yield {"tool_calls": [{"index": index, "function": {"arguments": arguments[3:]}}]}
