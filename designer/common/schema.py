"""Bring the database up to date."""

from pathlib import Path

from django.conf import settings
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
