"""Send mail through an SMTP connection, to an address that the guard permits."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from email.message import EmailMessage
from typing import TYPE_CHECKING

from designer.connections.addresses import AddressRefused, permitted_addresses
from designer.connections.kinds import SmtpConfig
from designer.connections.links import Link
from designer.connections.outbound import CONNECT_SECONDS_PER_ADDRESS, OutboundError

if TYPE_CHECKING:
    from aiosmtplib import SMTP


async def _connected_socket(host: str, port: int) -> socket.socket:
    """The library would look the name up again, and might get another answer than the guard did."""
    failure = OSError()
    for address in await permitted_addresses(host, port):
        opened = socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET)
        opened.setblocking(False)
        try:
            async with asyncio.timeout(CONNECT_SECONDS_PER_ADDRESS):
                await asyncio.get_running_loop().sock_connect(opened, (address, port))
            return opened
        except BaseException as error:
            opened.close()
            if not isinstance(error, OSError):
                raise
            failure = error
    raise failure


@asynccontextmanager
async def signed_in(link: Link) -> AsyncIterator["SMTP"]:
    import aiosmtplib

    config, redact = link.config, link.redactor.text
    assert isinstance(config, SmtpConfig)
    try:
        # Its transport closes it. Closing it here too could close whatever has got its descriptor since.
        opened = await _connected_socket(config.host, config.port)
        client = aiosmtplib.SMTP(
            sock=opened,
            hostname=config.host,  # which the certificate must name
            local_hostname=config.sender_domain,
            username=config.username or None,
            password=link.secret if config.username else None,
            use_tls=config.security == "tls",
            start_tls=config.security == "starttls",
            timeout=None,
        )
        try:
            await client.connect()
            yield client
            with suppress(aiosmtplib.SMTPException, OSError):  # the mail has been accepted, whatever happens now
                await client.quit(timeout=1)
        finally:
            client.close()
    except AddressRefused as error:
        raise OutboundError(str(error)) from None
    except aiosmtplib.SMTPRecipientsRefused as error:
        said = "; ".join(f"{each.recipient} ({each.code} {each.message})" for each in error.recipients)
        transient = all(each.code < 500 for each in error.recipients)
        raise OutboundError(redact(f"{config.host} refused every recipient: {said}"), transient=transient) from None
    except aiosmtplib.SMTPResponseException as error:
        message = f"{config.host} answered {error.code}: {error.message}"
        raise OutboundError(redact(message), transient=400 <= error.code < 500) from None
    except (aiosmtplib.SMTPException, OSError, UnicodeError) as error:
        message = f"The call to {config.host} failed: {str(error).rstrip('.') or 'it did not answer'}."
        raise OutboundError(redact(message), transient=isinstance(error, OSError)) from None


async def send(link: Link, message: EmailMessage, sender: str, recipients: list[str]) -> dict[str, str]:
    """Gives the recipients that the server refused while it accepted others, each with its reason."""
    async with signed_in(link) as client:
        refused, _ = await client.sendmail(sender, recipients, message.as_bytes())
    return {address: link.redactor.text(f"{reply.code} {reply.message}") for address, reply in refused.items()}
