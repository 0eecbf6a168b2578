"""Who may call each route and socket, one table for each part. The access test fails for one that is missing."""

import importlib
import pkgutil

_tables = [importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
ROUTES = {route: callers for table in _tables for route, callers in getattr(table, "ROUTES", {}).items()}
SOCKETS = {route: callers for table in _tables for route, callers in getattr(table, "SOCKETS", {}).items()}
