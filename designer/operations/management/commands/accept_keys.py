from typing import Any

from django.core.management import BaseCommand

from designer.accounts import audit
from designer.common.schema import migrate_if_needed
from designer.operations import keys


class Command(BaseCommand):
    help = "Make the present keys the database's own, after a key was lost or to replace the secret key."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        migrate_if_needed()
        keys.accept()
        audit.record(None, "encryption.keys_accepted", "", "Accepted the server's present keys.")
        self.stdout.write(
            "The database now expects these keys. A new secret key signs everyone out and voids callback addresses; "
            "secrets that were stored with a lost encryption key must be entered again."
        )
