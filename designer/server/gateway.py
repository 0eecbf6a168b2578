"""Hand HTTP requests to Django on a fixed pool of threads, in one hop each.

Django's own ASGI handler starts a thread and opens a database connection for every request, and would
keep both while a reply is held.
"""

import sys
from io import BytesIO
from typing import Any

from a2wsgi.wsgi import build_environ
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler

from designer.common import jsontext
from designer.common.threads import Threads

_THREADS = 12

Reply = tuple[int, list[tuple[bytes, bytes]], bytes]


def _refusal(status: int, detail: str) -> Reply:
    return status, [(b"content-type", b"application/json")], jsontext.dump({"detail": detail}).encode()


def _bound_daphnes_buffer() -> None:
    """Daphne spools a whole body to disk before it calls us, and has no setting for how much."""
    protocol: Any = sys.modules.get("daphne.http_protocol")
    if protocol is None:
        return

    class BoundedRequest(protocol.WebRequest):  # type: ignore[misc]
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(*args, parsePOSTFormSubmission=False, **kwargs)  # Django does that, off the loop

        def handleContentChunk(self, data: bytes) -> None:
            if self.content.tell() <= settings.MAX_REQUEST_BYTES:
                super().handleContentChunk(data)

    protocol.WebRequest = BoundedRequest


class Gateway:
    def __init__(self) -> None:
        _bound_daphnes_buffer()
        self._django = WSGIHandler()
        self._threads = Threads("request", _THREADS)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        body, more = BytesIO(), True
        while more and body.tell() <= settings.MAX_REQUEST_BYTES:  # counted, since a length need not be declared
            message = await receive()
            if message["type"] == "http.disconnect":
                return
            body.write(message.get("body", b""))
            more = message.get("more_body", False)
        if body.tell() > settings.MAX_REQUEST_BYTES:
            reply = _refusal(413, f"The body is larger than {settings.MAX_REQUEST_BYTES // 10**6} MB.")
        elif not scope["query_string"].isascii():
            reply = _refusal(400, "The query must be percent-encoded.")
        else:
            reply = await self._threads.call(lambda: self._answer(scope, body))
        await send({"type": "http.response.start", "status": reply[0], "headers": reply[1]})
        await send({"type": "http.response.body", "body": reply[2]})

    def _answer(self, scope: Any, body: Any) -> Reply:
        environ: Any = build_environ(scope, body)
        environ["CONTENT_LENGTH"] = str(body.tell())
        body.seek(0)
        headers: list[tuple[bytes, bytes]] = []

        def start_response(status: str, given: list[tuple[str, str]], *_: Any) -> Any:
            headers.extend((name.lower().encode("latin-1"), value.strip().encode("latin-1")) for name, value in given)

        response: Any = self._django(environ, start_response)
        try:
            return response.status_code, headers, b"".join(response)
        finally:
            response.close()
