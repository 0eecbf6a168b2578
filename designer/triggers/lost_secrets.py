"""A trigger outlives the loss of the encryption key: it can still be listed, mended and deleted."""

from dataclasses import dataclass
from typing import Any

from cryptography.fernet import InvalidToken

from designer.common.encryption import EncryptedField


@dataclass(frozen=True)
class Lost:
    """A value that no key opens. It is saved back as it was, in case the key turns up."""

    token: str


def lost_message(what: str) -> str:
    return f"Its {what} was encrypted with a key that this server does not have."


class LosableField(EncryptedField):
    def get_prep_value(self, value: Any) -> str:
        return value.token if isinstance(value, Lost) else super().get_prep_value(value)

    def from_db_value(self, value: str | None, *_: Any) -> Any:
        try:
            return super().from_db_value(value)
        except InvalidToken:
            return Lost(str(value))
