"""Make one attempt at a message."""

import asyncio
import smtplib
from concurrent.futures import ThreadPoolExecutor

from cryptography.fernet import InvalidToken
from django.core.mail import EmailMessage

from designer.common.database import in_database
from designer.notices.courier import MAX_IN_FLIGHT, Undelivered, post
from designer.notices.digests import Digest
from designer.notices.models import Channel, Message

_mailers = ThreadPoolExecutor(MAX_IN_FLIGHT, thread_name_prefix="mail")


async def send(message: Message) -> None:
    if message.channel is None:
        await asyncio.get_running_loop().run_in_executor(_mailers, _mail, message)
    else:
        body, headers = Digest(**message.digest).as_slack(), {"Idempotency-Key": str(message.pk)}
        await post(await in_database(_address, message.channel), message.channel.host, json=body, headers=headers)


def _address(channel: Channel) -> str:
    try:
        return str(channel.url)
    except InvalidToken:
        reason = "The channel's address was encrypted with a key that this server does not have. Enter it again."
        raise Undelivered(reason, is_final=True) from None


def _mail(message: Message) -> None:
    assert message.user is not None
    if not (message.user.is_active and message.user.email):
        raise Undelivered("This person has been deactivated, or has no e-mail address.", is_final=True)
    # The same id on every attempt lets a mail program drop a second copy.
    headers = {"Message-ID": f"<{message.pk}@stepwell>", "Auto-Submitted": "auto-generated"}
    try:
        EmailMessage(
            message.subject, Digest(**message.digest).as_text(), to=[message.user.email], headers=headers
        ).send()
    except smtplib.SMTPRecipientsRefused as error:
        code, said = next(iter(error.recipients.values()))
        reason = f"The mail server refused the address: {code} {said.decode(errors='replace')}"
        raise Undelivered(reason, is_final=code >= 500) from error
    except OSError as error:
        raise Undelivered(f"The mail could not be sent: {error}") from error
    except ValueError as error:
        raise Undelivered(f"The mail could not be written: {error}", is_final=True) from error
