"""Make one attempt at a message."""

import asyncio
import smtplib
from concurrent.futures import ThreadPoolExecutor

from django.core.mail import EmailMessage

from designer.connections.outbound import OutboundError, fetch
from designer.notices.digests import Digest
from designer.notices.models import Channel, Message

MAX_IN_FLIGHT = 8
_WEBHOOK_SECONDS = 15

_mailers = ThreadPoolExecutor(MAX_IN_FLIGHT, thread_name_prefix="mail")


class Undelivered(Exception):
    def __init__(self, reason: str, *, is_final: bool = False, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.is_final = is_final
        self.retry_after = retry_after


async def send(message: Message) -> None:
    if message.channel is None:
        await asyncio.get_running_loop().run_in_executor(_mailers, _mail, message)
    else:
        await _call(message.channel, message)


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


async def _call(channel: Channel, message: Message) -> None:
    try:
        reply = await fetch(
            "POST",
            channel.url,
            timeout=_WEBHOOK_SECONDS,
            max_bytes=1_000_000,
            json=Digest(**message.digest).as_slack(),
            headers={"Idempotency-Key": str(message.pk)},
        )
    except OutboundError as error:
        # A redirect's message names its target, which is as secret as the address itself.
        reason = f"{channel.host} redirected the call." if "redirected" in str(error) else str(error)
        raise Undelivered(reason, is_final=not error.transient) from error
    if reply.status >= 300:
        pause = reply.headers.get("retry-after", "")
        raise Undelivered(
            f"{channel.host} answered {reply.status} {reply.reason}.",
            is_final=reply.status < 500 and reply.status not in (408, 429),
            retry_after=float(pause) if pause.isdecimal() else 0,
        )
