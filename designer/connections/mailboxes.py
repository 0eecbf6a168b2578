"""Addresses and other text for the headers of an e-mail."""

from email.errors import HeaderParseError
from email.headerregistry import Address
from email.utils import getaddresses

import httpx2
from django.core.exceptions import ValidationError
from django.core.validators import validate_email

_MAX_LENGTH = 10_000


def header_text(text: str) -> str:
    """On one line, and with no "=?...?=", which the library would decode and which could hold a line break."""
    return " ".join(text.split()).replace("=?", "= ?")


def _in_ascii(domain: str) -> str:
    """Python's own "idna" codec would turn straße.de into strasse.de, which is another domain."""
    return domain if domain.isascii() else httpx2.URL(scheme="http", host=domain).raw_host.decode()


def mailboxes(text: str) -> list[Address]:
    """The addresses in "a@example.com, Name <b@example.com>". Raises `ValueError`, naming the faulty one."""
    if len(text) > _MAX_LENGTH:
        raise ValueError(f"A list of addresses has at most {_MAX_LENGTH:,} characters.")
    if len(text.strip().splitlines()) > 1:
        raise ValueError("An e-mail address cannot hold a line break.")
    found = []
    for name, address in getaddresses([listed] if (listed := text.strip().strip(",")) else []):
        try:
            validate_email(header_text(address))
            user, _, domain = address.rpartition("@")
            found.append(Address(header_text(name), addr_spec=f"{user}@{_in_ascii(domain)}"))
        except (ValidationError, ValueError, HeaderParseError, httpx2.InvalidURL):
            raise ValueError(f"{(address or text)[:100]!r} is not an e-mail address.") from None
    return found
