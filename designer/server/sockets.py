"""The websocket routes, and the one that tells open pages which lists have changed."""

from typing import Any

from django.urls import path, re_path

from designer.accounts.access import Access, may
from designer.accounts.sockets import GuardedSocket
from designer.common import jsontext, live
from designer.runs.sockets import RunSocket

_HEARTBEAT_SECONDS = 15
_LISTS = {"runs": Access.OBSERVE, "reviews": Access.REVIEW}


class ChangesSocket(GuardedSocket):
    """Frames of `{"changed": [...]}`. They carry no data: the page fetches what its user may see."""

    access = Access.SIGNED_IN

    async def feed(self) -> None:
        async with live.listen(live.CHANGES) as listener:
            hint = None
            while True:
                # At first, and after a silence that may hide a lost hint, anything may have changed.
                changed = [name for name in (hint["changed"] if hint else _LISTS) if may(self.user, _LISTS[name])]
                if changed:
                    await self.send(text_data=jsontext.dump({"changed": changed}))
                hint = await listener.next(_HEARTBEAT_SECONDS)


socket_routes: list[Any] = [
    path("ws/runs/<uuid:pk>/", RunSocket.as_asgi()),  # type: ignore[arg-type]
    path("ws/changes/", ChangesSocket.as_asgi()),  # type: ignore[arg-type]
    re_path("", GuardedSocket.as_asgi()),  # type: ignore[arg-type]  # admits nobody
]
