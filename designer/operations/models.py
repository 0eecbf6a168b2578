from django.db import models

from designer.common.encryption import EncryptedField


class KeyCheck(models.Model):
    """One row. To read it takes the encryption key, and what it holds names the secret key."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    secret_key_digest = EncryptedField()


class Removal(models.Model):
    """A run that retention has removed, while some of its family are still to go."""

    root_id = models.UUIDField(primary_key=True)
