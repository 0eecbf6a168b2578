"""Bring the database up to date."""

from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock


def migrate_if_needed() -> None:
    # A command may be run while the server is starting for the first time.
    with FileLock(settings.DATA_DIR / "migrate.lock"):
        if connection.vendor == "sqlite" and not (file := Path(connection.settings_dict["NAME"])).exists():
            file.touch(mode=0o600)
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


def require_unicode(**_: Any) -> None:
    """In any other encoding, the first emoji in a message would make its run's commit fail."""
    if connection.vendor == "postgresql":
        connection.ensure_connection()
        if (encoding := connection.connection.info.parameter_status("server_encoding")) != "UTF8":
            raise ImproperlyConfigured(
                f"The database's encoding is {encoding}. Make it with: createdb --encoding UTF8 --template template0"
            )
