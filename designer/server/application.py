"""Put the ASGI application together."""

from typing import Any

from a2wsgi import WSGIMiddleware
from channels.routing import ProtocolTypeRouter, URLRouter
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler

from designer.common import jsontext
from designer.runs.holding import Asgi, with_held_replies
from designer.server.sockets import socket_routes

_REQUEST_THREADS = 12


def build_application() -> Any:
    # A fixed pool keeps its database connections. Django's ASGI handler starts a thread and opens a
    # connection for each request, and would keep both while a reply is held.
    django: Any = WSGIMiddleware(WSGIHandler(), workers=_REQUEST_THREADS)  # type: ignore[arg-type]
    return ProtocolTypeRouter(
        {"http": _with_body_limit(with_held_replies(django)), "websocket": URLRouter(socket_routes)}
    )


def _with_body_limit(application: Asgi) -> Asgi:
    """Read the whole body first, so that the limit also holds for a request that declares no length."""

    async def serve(scope: Any, receive: Any, send: Any) -> None:
        if not scope["query_string"].isascii():
            return await _refuse(send, 400, "The query must be percent-encoded.")
        body, more = bytearray(), True
        while more:
            message = await receive()
            if message["type"] == "http.disconnect":
                return None
            body += message.get("body", b"")
            more = message.get("more_body", False)
            if len(body) > settings.MAX_REQUEST_BYTES:
                return await _refuse(send, 413, f"The body is larger than {settings.MAX_REQUEST_BYTES // 10**6} MB.")
        headers = [header for header in scope["headers"] if header[0] != b"content-length"]
        scope["headers"] = [*headers, (b"content-length", str(len(body)).encode())]

        async def whole_body() -> dict[str, Any]:
            return {"type": "http.request", "body": body}

        return await application(scope, whole_body, send)

    return serve


async def _refuse(send: Any, status: int, detail: str) -> None:
    await send({"type": "http.response.start", "status": status, "headers": [(b"content-type", b"application/json")]})
    await send({"type": "http.response.body", "body": jsontext.dump({"detail": detail}).encode()})
