from uuid import uuid4

from django.db import models
from django.utils import timezone

from designer.accounts.models import User
from designer.common.encryption import EncryptedField
from designer.common.fields import JSONTextField


class Kind(models.TextChoices):
    MODEL = "model"
    HTTP = "http"
    MCP = "mcp"
    SMTP = "smtp"


class WithoutSecrets(models.Manager["Connection"]):
    """Only a connection that is about to be used is decrypted, so a lost key leaves the rest working."""

    def get_queryset(self) -> models.QuerySet["Connection"]:
        return super().get_queryset().defer("secret")


class Connection(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    name = models.CharField(max_length=100, unique=True)
    kind = models.CharField(max_length=10, choices=Kind.choices)
    config = JSONTextField()
    secret = EncryptedField(default="")
    has_secret = models.BooleanField(default=False)
    allowed_in_tests = models.BooleanField(default=True)
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    updated_at = models.DateTimeField(default=timezone.now)

    objects = WithoutSecrets()
