"""Put the ASGI application together."""

from typing import Any

from channels.routing import ProtocolTypeRouter, URLRouter

from designer.runs.holding import with_held_replies
from designer.server.gateway import Gateway
from designer.server.sockets import socket_routes


def build_application() -> Any:
    return ProtocolTypeRouter({"http": with_held_replies(Gateway()), "websocket": URLRouter(socket_routes)})
