"""The base of every websocket: origin, identity and access are checked at the handshake and again and again."""

import asyncio
import logging
from typing import Any
from urllib.parse import urlsplit

from autobahn.exception import Disconnected
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.db import Error as DatabaseError
from django.http import HttpRequest, parse_cookie
from django.http.request import split_domain_port, validate_host

from designer.accounts.access import Access, may
from designer.accounts.models import User
from designer.accounts.tokens import bearer_secret, use_token
from designer.common.database import in_database

logger = logging.getLogger(__name__)

RECHECK_SECONDS = 3
CLOSED_NO_ACCESS = 4403
CLOSED_TRY_AGAIN = 4503


def _is_our_origin(origin: str, host: str) -> bool:
    if origin == settings.PUBLIC_URL:
        return True
    return urlsplit(origin).netloc == host and validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)


def _socket_user(headers: dict[str, str]) -> User | None:
    origin = headers.get("origin")
    if origin is not None and not _is_our_origin(origin, headers.get("host", "")):
        logger.warning("Refused a websocket from %r. If that is this server, set STEPWELL_PUBLIC_URL to it.", origin)
        return None
    if (secret := bearer_secret(headers.get("authorization", ""))) is not None:
        token = use_token(secret)
        return None if token is None else token.user
    if origin is None:  # every browser sends one, and only browsers have sessions
        return None
    request = HttpRequest()
    request.session = SessionStore(parse_cookie(headers.get("cookie", "")).get(settings.SESSION_COOKIE_NAME))
    user = get_user(request)
    return user if isinstance(user, User) else None


class GuardedSocket(AsyncWebsocketConsumer):
    """Sends only. Subclasses declare `access` and implement `feed`."""

    access: Access | None = None
    channel_layer_alias = "none"  # hints come through `live.listen`, which outlives a lost Redis
    user: User
    _tasks: tuple[asyncio.Task[None], ...] = ()

    def admits(self) -> bool:
        """Whether `self.user` may watch what the path names. Runs in a database thread."""
        return True

    async def feed(self) -> None:
        raise NotImplementedError

    def _authorize(self) -> bool:
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in self.scope["headers"]}
        user = _socket_user(headers)
        if user is None or not may(user, self.access):
            return False
        self.user = user
        return self.admits()

    async def connect(self) -> None:
        if not await in_database(self._authorize):
            await self.close()
            return
        await self.accept()
        self._tasks = tuple(asyncio.create_task(self._until_closed(job)) for job in (self.feed, self._while_allowed))

    async def _while_allowed(self) -> None:
        while True:
            await asyncio.sleep(RECHECK_SECONDS)
            if not await in_database(self._authorize):
                return

    async def _until_closed(self, job: Any) -> None:
        code = CLOSED_NO_ACCESS
        try:
            await job()
        except Disconnected:  # the client left just as something was being sent
            return
        except Exception as error:
            logger.warning("A websocket failed: %r", error, exc_info=not isinstance(error, DatabaseError))
            code = CLOSED_TRY_AGAIN
        await self.close(code)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            for task in self._tasks:
                task.cancel()
