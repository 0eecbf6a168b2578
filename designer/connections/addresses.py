"""Which network addresses a workflow may reach."""

import asyncio
import socket
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from django.conf import settings

Address = IPv4Address | IPv6Address

_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# Global according to some Python releases, but they lead inside a network or a cloud platform.
_ALSO_PRIVATE = [ip_network(block) for block in ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32", "2001::/32")]


class AddressRefused(Exception):
    """No connection was made."""


def _embedded_ipv4(address: Address) -> IPv4Address | None:
    if isinstance(address, IPv4Address):
        return None
    return IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else address.ipv4_mapped or address.sixtofour


def is_public(address: Address) -> bool:
    if (inner := _embedded_ipv4(address)) is not None:
        return is_public(inner)
    if address.version == 6 and address not in _GLOBAL_UNICAST:
        return False
    return address.is_global and not address.is_multicast and not any(address in block for block in _ALSO_PRIVATE)


def is_allowed(host: str, port: int, address: Address, allowed: Iterable[str]) -> bool:
    """Whether an entry names this host, with or without its port, or a range that holds its address."""
    host = host.lower().rstrip(".")
    for entry in allowed:
        if entry.lower() in (host, f"{host}:{port}", f"[{host}]:{port}"):
            return True
        try:
            if address in ip_network(entry, strict=False):
                return True
        except ValueError:
            continue
    return False


async def permitted_addresses(host: str, port: int) -> list[str]:
    """Resolve `host` once. The caller connects to these very addresses, so a second answer cannot differ."""
    answers = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(ip_address(answer[4][0]) for answer in answers))
    permitted = [a for a in addresses if is_public(a) or is_allowed(host, port, a, settings.OUTBOUND_ALLOW_HOSTS)]
    if not permitted:
        resolved = "" if str(addresses[0]) == host else f" ({addresses[0]})"
        raise AddressRefused(
            f"{host}{resolved} is a private address, so nothing was sent. "
            f"An operator can allow it by adding {host} to STEPWELL_ALLOW_HOSTS."
        )
    return [str(address) for address in permitted]
