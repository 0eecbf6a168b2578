"""Every node kind: each module in `kinds/` defines one, as `KIND`."""

import importlib
import pkgutil
from functools import cache
from typing import Any

from designer.nodes import kinds
from designer.nodes.kind import NodeKind


@cache
def node_kinds() -> dict[str, NodeKind[Any]]:
    modules = (
        importlib.import_module(f"{kinds.__name__}.{info.name}") for info in pkgutil.iter_modules(kinds.__path__)
    )
    return {module.KIND.name: module.KIND for module in modules}
