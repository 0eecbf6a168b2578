"""The one HTTP client. It checks the address of every connection, so redirects are checked too."""

import asyncio
import re
from collections.abc import AsyncIterator, Iterable
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from time import time
from typing import Any, NamedTuple

import httpcore2
import httpx2
from django.utils.http import parse_http_date_safe

from designer.connections.addresses import AddressRefused, permitted_addresses

MAX_REDIRECTS = 5
CONNECT_SECONDS_PER_ADDRESS = 5
HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_TRANSIENT_STATUSES = (408, 429, 500, 502, 503, 504)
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
                return await super().connect_tcp(address, port, CONNECT_SECONDS_PER_ADDRESS, None, socket_options)
            except (httpcore2.ConnectError, httpcore2.ConnectTimeout):
                continue
        return await super().connect_tcp(last, port, timeout, None, socket_options)


@cache
def guarded_transport() -> httpx2.AsyncHTTPTransport:
    """For use on the shared loop only."""
    transport = httpx2.AsyncHTTPTransport(limits=httpx2.Limits(max_connections=None, max_keepalive_connections=20))
    transport._pool._network_backend = _GuardedBackend()  # no public way in; a test holds this
    return transport


def client_over(transport: httpx2.AsyncBaseTransport) -> httpx2.AsyncClient:
    return httpx2.AsyncClient(
        transport=transport,
        trust_env=False,
        timeout=None,
        headers={"User-Agent": "Stepwell"},
        # One run's cookies must not travel with another's requests.
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
    )


@cache
def http_client() -> httpx2.AsyncClient:
    return client_over(guarded_transport())


class OutboundError(Exception):
    """A transient failure may pass if the call is made again, after at least `retry_after` seconds."""

    def __init__(self, message: str, *, transient: bool = False, retry_after: float = 0) -> None:
        super().__init__(message)
        self.transient = transient
        self.retry_after = retry_after


def retry_after(headers: httpx2.Headers) -> float:
    """RFC 9110 allows a number of seconds or a date."""
    given = headers.get("retry-after", "").strip()
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", given):
        return float(given)
    date = parse_http_date_safe(given)
    return 0 if date is None else max(date - time(), 0)


def status_failure(status: int, reason: str, headers: httpx2.Headers, said: str) -> OutboundError:
    message = f"The server answered {status} {reason}".strip() + (f": {said}" if said else ".")
    return OutboundError(message, transient=status in _TRANSIENT_STATUSES, retry_after=retry_after(headers))


def as_failure(error: BaseException, url: httpx2.URL | str) -> OutboundError | None:
    """What the guard or the network raised, in the designer's words. None for any other error."""
    if isinstance(error, OutboundError):
        return error
    if isinstance(error, AddressRefused):
        return OutboundError(str(error))
    if not isinstance(error, httpx2.HTTPError | httpx2.InvalidURL):
        return None
    transient = isinstance(error, httpx2.NetworkError | httpx2.RemoteProtocolError)
    cause = str(error).rstrip(".") or "the connection was lost"
    return OutboundError(f"The call to {httpx2.URL(url).host} failed: {cause}.", transient=transient)


class Reply(NamedTuple):
    status: int
    reason: str
    headers: httpx2.Headers
    body: bytes
    charset: str

    def require_success(self) -> None:
        if self.status >= 300 and self.status != 304:  # a redirect gets here only if it could not be followed
            said = self.body[:500].decode(errors="replace").strip()
            raise status_failure(self.status, self.reason, self.headers, said)


def web_address(text: str) -> httpx2.URL:
    try:
        url = httpx2.URL(text)
        is_web = url.scheme in ("http", "https") and url.host and 0 <= (url.port or 0) <= 65535
    except (httpx2.InvalidURL, ValueError) as error:
        raise OutboundError(f"The address cannot be read: {error}") from error
    if not is_web:
        raise OutboundError(f"{text[:200]!r} is not an http:// or https:// address.")
    return url


async def fetch(
    method: str,
    url: str,
    *,
    timeout: float | None,
    max_bytes: int,
    client: httpx2.AsyncClient | None = None,
    **content: Any,
) -> Reply:
    """One call with its redirects, bounded in total time and in size after decompression."""
    client, address = client or http_client(), web_address(url)
    try:
        request = client.build_request(method, address, **content)
    except (httpx2.InvalidURL, ValueError) as error:
        raise OutboundError(f"The request cannot be made: {error}") from error
    try:
        async with asyncio.timeout(timeout):
            return await _follow(client, request, max_bytes)
    except TimeoutError as error:
        raise OutboundError(f"{address.host} did not answer within {timeout or 0:g} s.", transient=True) from error
    except (AddressRefused, httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise as_failure(error, address) or error from error


async def _follow(client: httpx2.AsyncClient, request: httpx2.Request, max_bytes: int) -> Reply:
    for _ in range(MAX_REDIRECTS + 1):
        response = await client.send(request, stream=True)
        try:
            if response.next_request is None:
                body = b"".join([chunk async for chunk in capped(response, max_bytes)])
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


async def capped(response: httpx2.Response, max_bytes: int) -> AsyncIterator[bytes]:
    size = 0
    async for chunk in response.aiter_bytes():
        size += len(chunk)
        if size > max_bytes:
            raise OutboundError(f"The response from {response.url.host} is larger than {max_bytes / 10**6:g} MB.")
        yield chunk
