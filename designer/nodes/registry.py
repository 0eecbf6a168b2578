"""Every node kind: each module in `kinds/` defines one, as `KIND`, and installed packages may add more."""

import importlib
import pkgutil
from collections.abc import Iterator
from functools import cache
from importlib.metadata import entry_points
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from designer.nodes import kinds
from designer.nodes.kind import NodeKind

ENTRY_POINT = "stepwell.node_kinds"

added: list[NodeKind[Any]] = []  # by higher parts, from their `ready()`


def built_in_kinds() -> Iterator[NodeKind[Any]]:
    for module in pkgutil.iter_modules(kinds.__path__):
        yield importlib.import_module(f"{kinds.__name__}.{module.name}").KIND


def _installed_kinds() -> Iterator[NodeKind[Any]]:
    for entry in entry_points(group=ENTRY_POINT):
        try:
            kind = entry.load()
        except Exception as error:
            raise ImproperlyConfigured(f"The node kind {entry.value} cannot be loaded: {error!r}") from error
        if not isinstance(kind, NodeKind):
            raise ImproperlyConfigured(f"The entry point {entry.value} in {ENTRY_POINT} is not a NodeKind.")
        yield kind


@cache
def node_kinds() -> dict[str, NodeKind[Any]]:
    found: dict[str, NodeKind[Any]] = {}
    for kind in (*built_in_kinds(), *_installed_kinds(), *added):
        if found.setdefault(kind.name, kind) is not kind:
            raise ImproperlyConfigured(f"Two node kinds have the name {kind.name!r}.")
    return found
