"""Every process must have the keys that the database was first used with.

With another encryption key it would store secrets that no other process can read; with another secret key it would
sign people out at random.
"""

import logging
import sys
import time
from typing import Any

from cryptography.fernet import InvalidToken
from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection

from designer.accounts.tokens import digest_of
from designer.common.database import with_connection, write_transaction
from designer.operations.models import KeyCheck

logger = logging.getLogger(__name__)


class WrongKey(Exception):
    def __init__(self, what: str, variable: str, file: str) -> None:
        super().__init__(
            f"The {what} key is not the one that this database uses. Give every process the same {variable}, "
            f"or put back {file} in the data folder. If the key is lost or you mean to replace it, "
            "run `stepwell accept_keys`."
        )


def verify() -> None:
    digest = digest_of(settings.SECRET_KEY)
    if not KeyCheck.objects.exists():
        with write_transaction():
            KeyCheck.objects.bulk_create([KeyCheck(secret_key_digest=digest)], ignore_conflicts=True)
    try:
        stored = KeyCheck.objects.get().secret_key_digest
    except InvalidToken:
        raise WrongKey("encryption", "STEPWELL_ENCRYPTION_KEYS", "encryption.key") from None
    if stored != digest:
        raise WrongKey("secret", "STEPWELL_SECRET_KEY", "secret.key")


def accept() -> None:
    """Make this process's keys the database's."""
    with write_transaction():
        KeyCheck.objects.update(secret_key_digest=digest_of(settings.SECRET_KEY))
        verify()


def exit_if_wrong() -> bool:
    """False when the database cannot say yet."""
    try:
        with_connection(verify)
    except WrongKey as error:
        sys.exit(str(error))
    except DatabaseError as error:
        logger.warning("The database is away or not migrated: %s", " ".join(str(error).split()))
        return False
    finally:
        connection.close()
    return True


def check_before_working(**_: Any) -> None:
    while not exit_if_wrong():
        time.sleep(2)
