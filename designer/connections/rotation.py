"""Re-encrypt every `EncryptedField`, in every app, with the first of the keys."""

from collections.abc import Iterator
from typing import Any

from cryptography.fernet import InvalidToken
from django.apps import apps
from django.db.models import Model, QuerySet, TextField, Value
from django.db.models.functions import Cast

from designer.common.database import write_transaction
from designer.common.encryption import EncryptedField, cipher

_CHUNK = 200


def _encrypted_fields() -> Iterator[tuple[type[Model], str]]:
    for model in apps.get_models():
        yield from ((model, field.name) for field in model._meta.local_fields if isinstance(field, EncryptedField))


def _chunks(rows: QuerySet[Any]) -> Iterator[list[tuple[Any, str]]]:
    remaining = rows
    while chunk := list(remaining.order_by("pk").values_list("pk", "stored_token")[:_CHUNK]):
        yield chunk
        remaining = rows.filter(pk__gt=chunk[-1][0])


def reencrypt() -> tuple[int, list[str]]:
    """Gives how many values were re-encrypted, and names those that no key opens."""
    count, unreadable = 0, []
    for model, name in _encrypted_fields():
        rows = model._base_manager.annotate(stored_token=Cast(name, TextField())).filter(stored_token__isnull=False)
        for chunk in _chunks(rows):
            with write_transaction():
                for pk, token in chunk:
                    try:
                        fresh = Value(cipher().rotate(token).decode(), TextField())
                    except InvalidToken:
                        unreadable.append(f"{model._meta.label}.{name} of {pk}")
                        continue
                    # Only if it is unchanged: a secret that was saved meanwhile must not be put back.
                    count += rows.filter(pk=pk, stored_token=token).update(**{name: fresh})
    return count, unreadable
