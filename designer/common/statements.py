"""Statements for the path that every run takes, where building SQL costs several times more than running it."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any, Generic, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, models
from django.db.models import Expression, QuerySet
from django.http import Http404

from designer.common.database import own_connection
from designer.common.hydration import Hydrate, hydrator

RowT = TypeVar("RowT")

# Their values reach the driver as they are.
_PLAIN_FIELDS = {
    *(models.CharField, models.TextField, models.BooleanField),
    *(models.PositiveIntegerField, models.PositiveSmallIntegerField, models.BigIntegerField),
}


class FromNow(Expression):
    """A moment on the database's clock, which all processes share."""

    output_field = models.DateTimeField()

    def __init__(self, seconds: float) -> None:
        super().__init__()
        self.seconds = seconds

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        if connection.vendor == "sqlite":
            return "STRFTIME('%%Y-%%m-%%d %%H:%%M:%%f', 'NOW', %s)", [f"{self.seconds:+.3f} seconds"]
        return "(STATEMENT_TIMESTAMP() + %s * INTERVAL '1 second')", [float(self.seconds)]


class _Slot(Expression):
    output_field = models.Field()

    def __init__(self, index: int) -> None:
        super().__init__()
        self.index = index

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


class Prepared(Generic[RowT]):
    """Decorates a function that gives a queryset. Calls give its rows, and its SQL is built once.

    The arguments may be text, integers or `UUID` objects, and the function may only compare columns with them.
    """

    def __init__(self, build: Callable[..., QuerySet[Any, RowT]]) -> None:
        self._build = build

    def __call__(self, *arguments: Any) -> list[RowT]:
        sql, parameters, hydrate = self._compiled
        given = [_uuid_for_database(each) if isinstance(each, UUID) else each for each in arguments]
        cursor = _cursor()
        cursor.execute(sql, [given[each.index] if isinstance(each, _Slot) else each for each in parameters])
        with cursor.db.wrap_database_errors:
            return list(map(hydrate, cursor.cursor.fetchall()))

    def one(self, *arguments: Any) -> RowT:
        rows = self(*arguments)
        if not rows:
            raise Http404
        return rows[0]

    @cached_property
    def _compiled(self) -> tuple[str, Sequence[Any], Hydrate]:
        queryset = self._build(*map(_Slot, range(len(inspect.signature(self._build).parameters))))
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        return sql, parameters, hydrator(queryset, compiler)


def _cursor() -> Any:
    return own_connection().cursor()


def _uuid_for_database(value: UUID) -> UUID | str:
    return value if own_connection().features.has_native_uuid_field else value.hex


def _bind(connection: Any, field: Any, value: Any, parameters: list[Any]) -> str:
    if type(field) in _PLAIN_FIELDS:
        parameters.append(value)
    elif value is None and field.null:
        parameters.append(None)
    elif isinstance(value, FromNow):
        sql, own = value.as_sql(None, connection)
        parameters += own
        return sql
    elif isinstance(value, UUID):
        parameters.append(_uuid_for_database(value))
    else:
        parameters.append(field.get_db_prep_save(value, connection))
    return "%s"


@cache
def _fields(meta: Any) -> dict[str, Any]:
    return {name: field for field in meta.concrete_fields for name in (field.name, field.attname)}


def update_row(model: type[models.Model], where: Mapping[str, Any], values: Mapping[str, Any]) -> bool:
    """Like `filter(**where).update(**values)`, for values of the columns' types and `FromNow`. True if one matched."""
    cursor, fields, parameters = _cursor(), _fields(model._meta), list[Any]()

    def pairs(columns: Mapping[str, Any]) -> list[str]:
        return [
            f'"{fields[name].column}" = {_bind(cursor.db, fields[name], value, parameters)}'
            for name, value in columns.items()
        ]

    sql = f'UPDATE "{model._meta.db_table}" SET {", ".join(pairs(values))} WHERE {" AND ".join(pairs(where))}'
    cursor.execute(sql, parameters)
    return bool(cursor.cursor.rowcount)


@cache
def _insertable(meta: Any) -> tuple[list[Any], str]:
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    return fields, f'INSERT INTO "{meta.db_table}" ({columns}) VALUES '


def insert_rows(rows: Sequence[Any]) -> None:
    """Like `bulk_create`, for values of the columns' types and `FromNow`. An automatic id is not read back."""
    cursor = _cursor()
    batches: dict[str, list[list[Any]]] = {}
    for row in rows:
        (fields, head), parameters = _insertable(row._meta), list[Any]()
        marks = [_bind(cursor.db, field, field.pre_save(row, True), parameters) for field in fields]
        batches.setdefault(f"{head}({', '.join(marks)})", []).append(parameters)
    for sql, batch in batches.items():
        if len(batch) == 1:
            cursor.execute(sql, batch[0])
        else:
            cursor.executemany(sql, batch)
