import zlib
from argparse import ArgumentParser
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import Error as DatabaseError
from django.db import connection
from filelock import FileLock, Timeout

from designer.common.errors import Refusal
from designer.common.schema import migrate_if_needed
from designer.operations import backups, keys


class Command(BaseCommand):
    help = "Fill an empty database, SQLite or PostgreSQL, from a file that `backup` wrote."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        if connection.vendor == "sqlite":
            Path(connection.settings_dict["NAME"]).touch(mode=0o600)
        try:
            with FileLock(settings.DATA_DIR / "serve.lock", timeout=0):
                manifest = backups.restore(file)
        except Timeout:
            raise CommandError(f"A server is using {settings.DATA_DIR}. Stop it first.") from None
        except (BadZipFile, zlib.error, KeyError, ValueError) as error:
            raise CommandError(f"Nothing was restored. {file} is damaged or is not a backup: {error}") from None
        except (Refusal, OSError, DatabaseError) as error:
            raise CommandError(f"Nothing was restored. {error}") from None
        migrate_if_needed()
        self.stdout.write(f"Restored the backup of {manifest.created_at:%Y-%m-%d %H:%M} UTC.")
        try:
            keys.verify()
        except keys.WrongKey as error:
            self.stderr.write(str(error))
