"""Addresses to put in e-mails and to give to other systems."""

from django.conf import settings


def absolute_url(path: str) -> str:
    return f"{settings.PUBLIC_URL or settings.LOCAL_URL}{path}"
