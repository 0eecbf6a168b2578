"""The one HTTP client. It checks the address of every connection, so redirects are checked too."""

import asyncio
from collections.abc import Iterable
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any, NamedTuple

import httpcore2
import httpx2

from designer.connections.addresses import AddressRefused, permitted_addresses

MAX_REDIRECTS = 5
_CONNECT_SECONDS_PER_ADDRESS = 5
# All that may follow a redirect to another site: any other header could be a credential.
_HARMLESS_HEADERS = {"host", "accept", "accept-encoding", "user-agent", "content-type", "content-length"}


class _GuardedBackend(httpcore2.AnyIOBackend):
    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore2.AsyncNetworkStream:
        try:
            *others, last = await permitted_addresses(host, port)
        except (OSError, UnicodeError) as error:
            raise httpcore2.ConnectError(f"the name {host} was not found") from error
        for address in others:
            try:
                return await super().connect_tcp(address, port, _CONNECT_SECONDS_PER_ADDRESS, None, socket_options)
            except (httpcore2.ConnectError, httpcore2.ConnectTimeout):
                continue
        return await super().connect_tcp(last, port, timeout, None, socket_options)


@cache
def http_client() -> httpx2.AsyncClient:
    """For use on the shared loop only."""
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=20)
    transport = httpx2.AsyncHTTPTransport(limits=limits)
    transport._pool._network_backend = _GuardedBackend()  # no public way in; a test holds this
    return httpx2.AsyncClient(
        transport=transport,
        trust_env=False,
        timeout=None,
        headers={"User-Agent": "Stepwell"},
        # One run's cookies must not travel with another's requests.
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
    )


class OutboundError(Exception):
    def __init__(self, message: str, *, transient: bool = False) -> None:
        super().__init__(message)
        self.transient = transient


class Reply(NamedTuple):
    status: int
    reason: str
    headers: httpx2.Headers
    body: bytes
    charset: str


async def fetch(method: str, url: str, *, timeout: float | None, max_bytes: int, **content: Any) -> Reply:
    """One call with its redirects, bounded in total time and in size after decompression."""
    try:
        request = http_client().build_request(method, url, **content)
    except (httpx2.InvalidURL, ValueError) as error:
        raise OutboundError(f"The request cannot be made: {error}") from error
    host = request.url.host
    if request.url.scheme not in ("http", "https") or not host or not 0 <= (request.url.port or 0) <= 65535:
        raise OutboundError(f"{url[:200]!r} is not an http:// or https:// address.")
    try:
        async with asyncio.timeout(timeout):
            return await _follow(request, max_bytes)
    except AddressRefused as error:
        raise OutboundError(str(error)) from error
    except TimeoutError as error:
        raise OutboundError(f"{host} did not answer within {timeout or 0:g} s.", transient=True) from error
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        transient = isinstance(error, httpx2.NetworkError | httpx2.RemoteProtocolError)
        cause = str(error).rstrip(".") or "the connection was lost"
        raise OutboundError(f"The call to {host} failed: {cause}.", transient=transient) from error


async def _follow(request: httpx2.Request, max_bytes: int) -> Reply:
    for _ in range(MAX_REDIRECTS + 1):
        response = await http_client().send(request, stream=True)
        try:
            if response.next_request is None:
                body = await _read(response, max_bytes)
                charset = response.charset_encoding or "utf-8"
                return Reply(response.status_code, response.reason_phrase, response.headers, body, charset)
        finally:
            await response.aclose()
        previous, request = request, response.next_request
        if request.method != previous.method and response.status_code != 303:
            raise OutboundError(
                f"{previous.url.host} redirected the {previous.method} to {request.url}, which would drop its body. "
                "Use that address instead."
            )
        if not _keeps_credentials(previous.url, request.url):
            for name in set(request.headers) - _HARMLESS_HEADERS:
                del request.headers[name]
    raise OutboundError(f"The call was redirected more than {MAX_REDIRECTS} times.")


def _keeps_credentials(before: httpx2.URL, after: httpx2.URL) -> bool:
    return (before.host, before.port) == (after.host, after.port) and after.scheme in (before.scheme, "https")


async def _read(response: httpx2.Response, max_bytes: int) -> bytes:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > max_bytes:
            raise OutboundError(f"The response from {response.url.host} is larger than {max_bytes / 10**6:g} MB.")
    return bytes(body)
