from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import OperationalError

from designer.common.errors import Refusal
from designer.operations import backups, keys


class Command(BaseCommand):
    help = "Write the database and its keys to FILE, a zip archive. The server may be running."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--without-keys", action="store_true", help="if you keep the keys somewhere else")

    def handle(self, *args: Any, file: Path, without_keys: bool, **options: Any) -> None:
        try:
            backups.write(file, with_keys=not without_keys)
        except (Refusal, keys.WrongKey, OSError, OperationalError) as error:
            raise CommandError(f"No backup was made. {error}") from None
        note = "Restoring it needs this server's keys." if without_keys else "It holds the keys: keep it secret."
        self.stdout.write(f"Wrote {file}. {note}")
