from uuid import uuid4

from django.contrib.auth.models import Group
from django.db import models
from django.db.models import Q
from django.utils import timezone

from designer.accounts.models import User
from designer.common.encryption import EncryptedField
from designer.common.fields import JSONTextField
from designer.workflows.models import Workflow


class Notice(models.Model):
    """Something to tell, written with the change that it tells of. It is removed when it becomes messages."""

    kind = models.CharField(max_length=30)
    subject_id = models.UUIDField()
    workflow = models.ForeignKey(Workflow, models.CASCADE, related_name="+", db_index=False)
    source_id = models.UUIDField(null=True)  # the batch, or the family of runs, that may have more to tell
    created_at = models.DateTimeField(default=timezone.now)


class Channel(models.Model):
    """An outgoing webhook, such as a Slack channel's."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    name = models.CharField(max_length=100)
    url = EncryptedField()  # whoever has it can post to the channel
    host = models.CharField(max_length=255)
    kinds = JSONTextField()
    group = models.ForeignKey(Group, models.PROTECT, null=True, related_name="+")  # only this group's reviews
    created_at = models.DateTimeField(default=timezone.now)


class MessageStatus(models.TextChoices):
    PENDING = "pending"
    SENT = "sent"
    FAILED = "failed"


class Message(models.Model):
    """One e-mail to a person, or one call to a channel."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    channel = models.ForeignKey(Channel, models.CASCADE, null=True, related_name="+")
    status = models.CharField(max_length=10, choices=MessageStatus.choices, default=MessageStatus.PENDING)
    attempts = models.PositiveSmallIntegerField(default=0)
    send_at = models.DateTimeField(null=True, default=timezone.now)  # during an attempt: when to give up on it
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    error = models.CharField(max_length=500, blank=True)
    subject = models.CharField(max_length=400)
    digest = JSONTextField()  # a `Digest`

    class Meta:
        indexes = [models.Index(fields=["send_at"], name="messages_to_send", condition=Q(send_at__isnull=False))]
        constraints = [
            models.CheckConstraint(name="a_message_has_one_destination", condition=Q(user=None) ^ Q(channel=None))
        ]
