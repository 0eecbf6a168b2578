"""Secrets at rest."""

import base64
import hashlib
from functools import cache
from typing import Any

from cryptography.fernet import Fernet, MultiFernet
from django.conf import settings
from django.db import models

from designer.common import jsontext


@cache
def cipher() -> MultiFernet:
    """Encrypts with the first key and decrypts with any, so that keys can be rotated."""
    digests = (hashlib.sha256(key.encode()).digest() for key in settings.ENCRYPTION_KEYS)
    return MultiFernet([Fernet(base64.urlsafe_b64encode(digest)) for digest in digests])


class EncryptedField(models.Field[Any, Any]):
    """Any JSON value, encrypted in the database. It cannot be searched."""

    empty_strings_allowed = False

    def get_internal_type(self) -> str:
        return "TextField"

    def get_prep_value(self, value: Any) -> str:
        return cipher().encrypt(jsontext.dump(value).encode()).decode()

    def from_db_value(self, value: str | None, *_: Any) -> Any:
        return None if value is None else jsontext.load(cipher().decrypt(value).decode())
