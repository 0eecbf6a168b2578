from uuid import uuid4

from django.contrib.auth.models import AbstractUser, Group
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone


class Role(models.TextChoices):
    ADMIN = "admin"
    DESIGNER = "designer"
    REVIEWER = "reviewer"
    VIEWER = "viewer"


class User(AbstractUser):
    first_name = last_name = None  # type: ignore[assignment]
    name = models.CharField(max_length=150, blank=True)
    role = models.CharField(max_length=10, choices=Role.choices, default=Role.VIEWER)
    oidc_identity = models.CharField(max_length=64, null=True, unique=True)  # a digest of issuer and subject

    class Meta:
        constraints = [models.UniqueConstraint(Lower("username"), name="one_user_per_name")]

    def get_full_name(self) -> str:
        return self.name or self.username

    def get_short_name(self) -> str:
        return self.get_full_name()


class Token(models.Model):
    """An API token. Only its digest is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    public_id = models.UUIDField(default=uuid4, db_index=True)
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4, default="")  # of the secret, to recognise it by
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(null=True)
    last_used_at = models.DateTimeField(null=True)


class Invitation(models.Model):
    """A link that creates one account. The first admin's has no inviter."""

    digest = models.CharField(max_length=64, unique=True)
    role = models.CharField(max_length=10, choices=Role.choices)
    invited_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    email = models.EmailField(blank=True)
    groups = models.ManyToManyField(Group, related_name="+")
    expires_at = models.DateTimeField()


class Attempt(models.Model):
    """A try at a password that has not succeeded, or a request for a reset link."""

    target = models.CharField(max_length=64, db_index=True)  # a digest: people mistype passwords as usernames
    address = models.CharField(max_length=64, db_index=True)
    created_at = models.DateTimeField(default=timezone.now)


class AuditEntry(models.Model):
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=50, db_index=True)
    subject_id = models.CharField(max_length=64)
    summary = models.CharField(max_length=500)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
