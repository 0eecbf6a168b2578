"""Turn the rows of a compiled query into what its queryset gives, with the plan made once."""

from collections.abc import Callable
from operator import itemgetter
from typing import Any

from django.db import DEFAULT_DB_ALIAS
from django.db.models import QuerySet
from django.db.models.base import ModelState
from django.db.models.query import FlatValuesListIterable, ModelIterable, ValuesListIterable

Hydrate = Callable[[Any], Any]


def hydrator(queryset: QuerySet[Any, Any], compiler: Any) -> Hydrate:
    """For model instances and `values_list`. An instance's `__init__` is not called."""
    if queryset._iterable_class is ModelIterable:
        shape = _instances(compiler.klass_info, compiler.select, compiler.annotation_col_map)
    else:
        shapes: dict[Any, Hydrate] = {FlatValuesListIterable: itemgetter(0), ValuesListIterable: tuple}
        shape = shapes[queryset._iterable_class]
    found = compiler.get_converters([expression for expression, *_ in compiler.select[: compiler.col_count]])
    converters = [(index, convert, column) for index, (chain, column) in found.items() for convert in chain]
    connection = compiler.connection

    def hydrate(stored: tuple[Any, ...]) -> Any:
        row = list(stored[: compiler.col_count])
        for index, convert, column in converters:
            if row[index] is not None:
                row[index] = convert(row[index], column, connection)
        return shape(row)

    return hydrate


def _instances(plan: dict[str, Any], select: list[Any], annotations: dict[str, int]) -> Hydrate:
    model = plan["model"]
    places = {select[index][0].target.attname: index for index in plan["select_fields"]} | annotations
    key = places[model._meta.pk.attname]
    related = [(each["local_setter"], _instances(each, select, {})) for each in plan.get("related_klass_infos", ())]

    def instance_from(row: list[Any]) -> Any:
        if row[key] is None:  # an outer join found nothing
            return None
        instance = model.__new__(model)
        instance.__dict__.update({name: row[index] for name, index in places.items()})
        instance._state = state = ModelState()
        state.adding, state.db = False, DEFAULT_DB_ALIAS
        for attach, build in related:
            attach(instance, build(row))
        return instance

    return instance_from
