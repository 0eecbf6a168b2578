"""Statements for the path that every run takes, where building SQL costs several times more than running it."""

import inspect
import threading
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, Generic, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models import Expression, QuerySet
from django.http import Http404

RowT = TypeVar("RowT")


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
    """Decorates a function that gives a queryset. Calls give its rows, and its SQL is built once per thread.

    The arguments may be text, integers or `UUID` objects, and the function may only compare columns with them.
    """

    def __init__(self, build: Callable[..., QuerySet[Any, RowT]]) -> None:
        self._build = build
        self._local = threading.local()

    def __call__(self, *arguments: Any) -> list[RowT]:
        if not hasattr(self._local, "queryset"):
            self._compile()
        self._local.arguments = arguments
        queryset = self._local.queryset
        return list(queryset._iterable_class(queryset))

    def one(self, *arguments: Any) -> RowT:
        rows = self(*arguments)
        if not rows:
            raise Http404
        return rows[0]

    def _compile(self) -> None:
        queryset = self._build(*map(_Slot, range(len(inspect.signature(self._build).parameters))))
        query: Any = queryset.query
        compiler = query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        converters = compiler.get_converters([column[0] for column in compiler.select[: compiler.col_count]])
        as_text = not compiler.connection.features.has_native_uuid_field

        def bound(parameter: Any) -> Any:
            value = self._local.arguments[parameter.index] if isinstance(parameter, _Slot) else parameter
            return value.hex if as_text and isinstance(value, UUID) else value

        compiler.as_sql = lambda: (sql, tuple(map(bound, parameters)))
        compiler.get_converters = lambda _: converters
        query.get_compiler = lambda *_, **__: compiler
        self._local.queryset = queryset


def _bind(connection: Any, field: Any, value: Any, parameters: list[Any]) -> str:
    if isinstance(value, FromNow):
        sql, own = value.as_sql(None, connection)
        parameters += own
        return sql
    parameters.append(field.get_db_prep_save(value, connection))
    return "%s"


def update_row(model: type[models.Model], where: Mapping[str, Any], values: Mapping[str, Any]) -> bool:
    """Like `filter(**where).update(**values)`, for plain values and `FromNow`. True when a row matched."""
    connection, parameters = connections[DEFAULT_DB_ALIAS], list[Any]()

    def pairs(columns: Mapping[str, Any]) -> list[str]:
        fields: list[Any] = [model._meta.get_field(name) for name in columns]
        return [
            f'"{f.column}" = {_bind(connection, f, v, parameters)}'
            for f, v in zip(fields, columns.values(), strict=True)
        ]

    sql = f'UPDATE "{model._meta.db_table}" SET {", ".join(pairs(values))} WHERE {" AND ".join(pairs(where))}'
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return bool(cursor.rowcount)


@cache
def _insertable(meta: Any) -> tuple[list[Any], str]:
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    return fields, f'INSERT INTO "{meta.db_table}" ({columns}) VALUES '


def insert_rows(rows: list[Any]) -> None:
    """Like `bulk_create`, for plain values and `FromNow`. An automatic id is not read back."""
    connection = connections[DEFAULT_DB_ALIAS]
    batches: dict[str, list[list[Any]]] = {}
    for row in rows:
        (fields, head), parameters = _insertable(row._meta), list[Any]()
        marks = [_bind(connection, field, field.pre_save(row, True), parameters) for field in fields]
        batches.setdefault(f"{head}({', '.join(marks)})", []).append(parameters)
    with connection.cursor() as cursor:
        for sql, batch in batches.items():
            if len(batch) == 1:
                cursor.execute(sql, batch[0])
            else:
                cursor.executemany(sql, batch)
