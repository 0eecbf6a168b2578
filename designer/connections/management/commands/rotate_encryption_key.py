import os
import secrets
import tempfile
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from filelock import FileLock, Timeout

from designer.accounts import audit
from designer.common.encryption import cipher
from designer.common.schema import migrate_if_needed
from designer.connections.rotation import reencrypt

_VARIABLE = "STEPWELL_ENCRYPTION_KEYS"


class Command(BaseCommand):
    help = f"Re-encrypt every stored secret: with the first key in {_VARIABLE}, or else with a new key file."

    def handle(self, *args: Any, **options: Any) -> None:
        migrate_if_needed()
        if os.environ.get(_VARIABLE):
            self._reencrypt()
            self.stdout.write(f"Only the first key in {_VARIABLE} is needed now.")
            return
        file = settings.DATA_DIR / "encryption.key"
        if settings.REDIS_URL:
            raise CommandError(
                f"Running workers would not learn of a new key file. Set {_VARIABLE} to a new key, a comma and "
                f"the key in {file}, restart every process, and run this again."
            )
        try:
            with FileLock(settings.DATA_DIR / "serve.lock", timeout=0):
                key = secrets.token_urlsafe(48)
                _use_keys(file, [key, *settings.ENCRYPTION_KEYS])  # all of them, in case this is interrupted
                self._reencrypt()
                _use_keys(file, [key])
        except Timeout:
            raise CommandError("Stop the server first: it would not learn of the new key.") from None
        self.stdout.write(f"The new key is in {file}. Back it up; older backups of the database need the old key.")

    def _reencrypt(self) -> None:
        count, unreadable = reencrypt()
        audit.record(None, "encryption.rotated", "", f"Re-encrypted {count} secrets with the newest key")
        self.stdout.write(f"Re-encrypted {count} secrets.")
        if unreadable:
            raise CommandError(
                f"No key opens {len(unreadable)} more: {', '.join(unreadable[:20])}. "
                "Add their key, or enter them again, and run this again."
            )


def _use_keys(file: Path, keys: list[str]) -> None:
    with tempfile.NamedTemporaryFile("w", dir=file.parent, delete=False) as draft:
        draft.write("\n".join(keys))
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).replace(file)
    if os.name == "posix":  # the rename must be on disk before anything is encrypted with the new key
        folder = os.open(file.parent, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)
    settings.ENCRYPTION_KEYS = keys
    cipher.cache_clear()
