"""Send the messages, and keep their outcomes for a while."""

from datetime import datetime, timedelta

from django.utils import timezone

from designer.common.database import write_transaction
from designer.common.errors import Conflict
from designer.common.jsontext import storable_text
from designer.notices import transports
from designer.notices.courier import Courier, Undelivered
from designer.notices.models import Message, MessageStatus

KEPT_FOR = timedelta(days=14)


def _settle(message: Message, failure: Undelivered | None, again_at: datetime | None) -> None:
    status = MessageStatus.SENT if failure is None else MessageStatus.PENDING if again_at else MessageStatus.FAILED
    Message.objects.filter(pk=message.pk, attempts=message.attempts).update(
        status=status, send_at=again_at, error=storable_text(str(failure or ""), 500)
    )
    Message.objects.filter(created_at__lt=timezone.now() - KEPT_FOR, send_at=None).delete()


# An address is decrypted only for its own message, so that one which no key opens holds up no other.
_messages = Message.objects.select_related("user", "channel").defer("channel__url")
courier = Courier(_messages, transports.send, _settle, timedelta(minutes=2))


def send_again(message: Message) -> None:
    with write_transaction():
        failed = Message.objects.filter(pk=message.pk, status=MessageStatus.FAILED)
        if not failed.update(status=MessageStatus.PENDING, attempts=0, send_at=timezone.now()):
            raise Conflict("Only a message that has failed can be sent again.")
