"""A connection ready for use. The secret is added to requests and removed from replies here, below every SDK."""

import re
from base64 import b64encode
from collections.abc import AsyncIterator
from functools import cached_property, lru_cache
from urllib.parse import unquote_plus, urlencode
from uuid import UUID

import httpx2
from cryptography.fernet import InvalidToken
from django.db.models import QuerySet

from designer.common import jsontext
from designer.common.jsontext import Json
from designer.common.statements import Prepared
from designer.connections import outbound
from designer.connections.kinds import CONFIGS, SmtpConfig, WebConfig, origin
from designer.connections.models import Connection
from designer.connections.outbound import OutboundError
from designer.connections.redaction import Redactor

_MAX_STREAM_BYTES = 50_000_000  # a token costs about 200 bytes of a model's stream


def _base64(text: str) -> str:
    return b64encode(text.encode()).decode()


def _with_parameter(url: httpx2.URL, name: str, value: str) -> httpx2.URL:
    """`copy_set_param` would reorder and re-encode the others."""
    others = [pair for pair in url.query.decode().split("&") if pair and unquote_plus(pair.partition("=")[0]) != name]
    return url.copy_with(query="&".join([*others, urlencode({name: value})]).encode())


class Link:
    def __init__(self, name: str, kind: str, config: str, secret: str) -> None:
        self.name, self.kind, self.secret = name, kind, secret
        self.config = CONFIGS[kind].model_validate_json(config)
        user = self.config.username if isinstance(self.config, SmtpConfig) else self.web.auth_name
        # As in Basic authentication and in SMTP's LOGIN and PLAIN.
        encoded = [_base64(form).rstrip("=") for form in (f"{user}:{secret}", secret, f"\0{user}\0{secret}")]
        # A header's value may be "Token abc", of which a server would quote only the second word.
        bare = re.sub(r"^[A-Za-z-]+ (?=\S+$)", "", secret)
        self.redactor = Redactor([secret, bare, *encoded] if secret else [])
        self.transport = _Transport(self)

    @property
    def web(self) -> WebConfig:
        assert isinstance(self.config, WebConfig)
        return self.config

    @cached_property
    def client(self) -> httpx2.AsyncClient:
        return outbound.client_over(self.transport)

    def require_bound_to(self, url: str) -> None:
        wanted, allowed = origin(outbound.web_address(url)), self.config.destinations()
        if wanted not in allowed:
            raise OutboundError(
                f"The connection {self.name!r} is for {', '.join(sorted(allowed))}, not {wanted}, so nothing was sent."
            )


class _Transport(httpx2.AsyncBaseTransport):
    def __init__(self, link: Link) -> None:
        self._link = link

    def _with_secret(self, request: httpx2.Request) -> httpx2.Request:
        """A copy, so that a redirect, which is built from the original, starts without the secret."""
        config, secret, url = self._link.web, self._link.secret, request.url
        headers = httpx2.Headers(request.headers.raw, encoding="utf-8")
        if self._link.kind == "model":
            headers.pop("Authorization", None)  # the SDK insists on sending some key
        if secret and origin(url) in config.destinations():
            # A proxy that serves many sites would hand the secret to whichever one this header names.
            if headers.get("Host", "").lower() != url.netloc.decode():
                raise OutboundError(
                    f"The connection {self._link.name!r} cannot be used with another Host header, so nothing was sent."
                )
            if config.auth == "query":
                url = _with_parameter(url, config.auth_name, secret)
            elif config.auth == "header":
                headers[config.auth_name] = secret
            elif config.auth == "basic":
                headers["Authorization"] = f"Basic {_base64(f'{config.auth_name}:{secret}')}"
            else:
                headers["Authorization"] = f"Bearer {secret}"
        return httpx2.Request(
            request.method, url, headers=headers, stream=request.stream, extensions=request.extensions
        )

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        redactor = self._link.redactor
        try:
            response = await outbound.guarded_transport().handle_async_request(self._with_secret(request))
        except httpx2.TransportError as error:  # it may quote a malformed reply
            raise type(error)(redactor.text(str(error))) from None
        headers = [
            (redactor.raw(name), redactor.raw(value))
            for name, value in response.headers.raw
            if name.lower() not in (b"content-encoding", b"content-length")
        ]
        reason = {"reason_phrase": redactor.raw(response.extensions.get("reason_phrase", b""))}
        response.request = request
        return httpx2.Response(
            response.status_code, headers=headers, stream=_Body(response, redactor), extensions=reason
        )


class _Body(httpx2.AsyncByteStream):
    def __init__(self, response: httpx2.Response, redactor: Redactor) -> None:
        self._response, self._redactor = response, redactor

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            async for lines in self._redactor.lines(outbound.capped(self._response, _MAX_STREAM_BYTES)):
                yield lines
        except httpx2.TransportError as error:
            raise type(error)(self._redactor.text(str(error))) from None

    async def aclose(self) -> None:
        await self._response.aclose()


_link = lru_cache(maxsize=64)(Link)


def problem_with(id: UUID, kind: str) -> str | None:
    """For checking a document."""
    found = Connection.objects.filter(pk=id).values_list("kind", flat=True).first()
    if found is None:
        return "This connection does not exist here. Choose another."
    return None if found == kind else f"{CONFIGS[kind].noun} is needed here, and this is of another kind."


@Prepared
def _stored(id: UUID) -> QuerySet[Connection, tuple[str, str, Json, str, bool]]:
    # One query: a secret that is read later might belong to an address that was set meanwhile.
    return Connection.objects.filter(pk=id).values_list("name", "kind", "config", "secret", "allowed_in_tests")


def open_link(id: UUID, *, for_test_run: bool = False) -> Link:
    """Read afresh at each use, so that a changed secret or a new bar holds at once."""
    try:
        rows = _stored(id)
    except InvalidToken:
        raise OutboundError(
            "The connection's secret was encrypted with a key that this server does not have. "
            "Restore that key, or enter the secret again."
        ) from None
    if not rows:
        raise OutboundError("Its connection has been deleted. Choose another, and publish again.")
    name, kind, config, secret, allowed_in_tests = rows[0]
    if for_test_run and not allowed_in_tests:
        raise OutboundError(
            f"An admin has barred the connection {name!r} from test runs, so nothing was sent. "
            "Pin this node's output to test the rest."
        )
    return _link(name, kind, jsontext.dump(config), secret)
