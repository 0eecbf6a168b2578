"""Tables as lines of JSON that either database can take. Text is copied as stored: nothing is decrypted or parsed."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model, TextField
from django.db.models.functions import Cast

from designer.common import jsontext

Migration = tuple[str, str]

_ROWS_AT_ONCE = 200


def models_at(loader: MigrationLoader, migrations: Iterable[Migration]) -> list[type[Model]]:
    """As they were after these migrations, which need not be this release's last."""
    state = loader.project_state(list(migrations))
    return list(state.apps.get_models(include_auto_created=True))


def _columns(model: type[Model]) -> list[Any]:
    return sorted(model._meta.concrete_fields, key=lambda field: field.attname)


def _is_text(field: Any) -> bool:
    return bool(field.get_internal_type() == "TextField")


def dump(model: type[Model]) -> Iterator[str]:
    selected = [Cast(field.attname, TextField()) if _is_text(field) else field.attname for field in _columns(model)]
    return map(jsontext.dump, model._base_manager.values_list(*selected).iterator(_ROWS_AT_ONCE))


def load(model: type[Model], lines: Iterable[str]) -> None:
    connection, columns = connections[DEFAULT_DB_ALIAS], _columns(model)
    names = ", ".join(f'"{field.column}"' for field in columns)
    insert = f'INSERT INTO "{model._meta.db_table}" ({names}) VALUES ({", ".join(["%s"] * len(columns))})'
    as_stored = [_is_text(field) for field in columns]
    rows = (
        [
            value if is_text or value is None else field.get_db_prep_save(field.to_python(value), connection)
            for field, is_text, value in zip(columns, as_stored, jsontext.load(line), strict=True)
        ]
        for line in lines
    )
    with connection.cursor() as cursor:
        while chunk := list(islice(rows, _ROWS_AT_ONCE)):
            cursor.executemany(insert, chunk)
