"""Limits on guessing passwords. They are kept in the database, so every web process shares them."""

from datetime import timedelta
from ipaddress import ip_address, ip_network
from math import ceil

from django.db.models import Q
from django.utils import timezone
from rest_framework.exceptions import Throttled
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from designer.accounts.models import Attempt
from designer.accounts.tokens import digest_of
from designer.common.database import write_transaction

WINDOW = timedelta(minutes=15)
# The first is low. The others are high, so that one stranger cannot lock out a person, nor one person an office.
_PER_TARGET_AND_ADDRESS, _PER_TARGET, _PER_ADDRESS = 5, 50, 100


class TooManyAttempts(Throttled):
    def __init__(self, seconds: float) -> None:
        minutes = ceil(seconds / 60)
        super().__init__(detail=f"Too many attempts. Try again in {minutes} minute{'s' * (minutes != 1)}.")
        self.wait = ceil(seconds)


def client_address(request: Request) -> str:
    """As the outermost trusted proxy saw it. One IPv6 subscriber has a whole /64."""
    text = str(BaseThrottle().get_ident(request))
    try:
        address = ip_address(text)
    except ValueError:
        return text.rpartition(":")[0][:64]  # some proxies append the port
    if address.version == 4:
        return text
    return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))


def count_attempt(target: str, address: str) -> None:
    """Call before the check, so that guesses made side by side count too."""
    now, digest = timezone.now(), digest_of(target)
    limits = [
        (Q(target=digest, address=address), _PER_TARGET_AND_ADDRESS),
        (Q(target=digest), _PER_TARGET),
        (Q(address=address), _PER_ADDRESS),
    ]
    with write_transaction():
        attempt = Attempt.objects.create(target=digest, address=address, created_at=now)
    others = Attempt.objects.filter(created_at__gt=now - WINDOW).exclude(pk=attempt.pk).order_by("-created_at")
    for which, limit in limits:
        for last_allowed in others.filter(which)[limit - 1 : limit]:
            with write_transaction():
                attempt.delete()
            raise TooManyAttempts((last_allowed.created_at + WINDOW - now).total_seconds())


def forgive(target: str, address: str) -> None:
    with write_transaction():
        Attempt.objects.filter(target=digest_of(target), address=address).delete()
