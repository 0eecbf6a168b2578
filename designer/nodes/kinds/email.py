from email.header import Header
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate

from pydantic import Field, field_validator

from designer.common.jsontext import Json, kind_of, storable_text
from designer.connections import smtp
from designer.connections.kinds import SmtpConfig
from designer.connections.mailboxes import header_text, mailboxes
from designer.expressions import ValueTemplate
from designer.nodes.attempts import AttemptSettings
from designer.nodes.context import NodeContext
from designer.nodes.errors import NodeError
from designer.nodes.kind import NodeKind, Send
from designer.nodes.settings import LongText, NeedsConnection, Recipients, SmtpConnection, Text, default

MAX_RECIPIENTS = 100
# Seven-bit text passes through every server. Headers are folded beforehand: the policy's way loses spaces and quotes.
_POLICY = SMTP.clone(cte_type="7bit", refold_source="none")


def _addresses(value: Json) -> list[Address]:
    if isinstance(value, list) and len(value) <= MAX_RECIPIENTS:
        return [address for item in value for address in _addresses(item)]
    if not isinstance(value, str | None):
        raise ValueError(f"Addresses must be text, or a list of up to {MAX_RECIPIENTS}, not {kind_of(value)}.")
    return mailboxes(value or "")


def _written(address: Address) -> str:
    name = address.display_name
    return str(address) if name.isascii() else f"{Header(name, header_name='Reply-To').encode()} <{address.addr_spec}>"


class EmailSettings(AttemptSettings, NeedsConnection):
    connection: SmtpConnection = Field(title="E-mail connection")
    to: Recipients = Field(
        title="To",
        description="Addresses with commas between them, or a list.",
        examples=["{{ input.email }}"],
    )
    subject: Text = Field(title="Subject")
    body: LongText = Field(title="Text")
    cc: Recipients = default("", title="Cc")
    bcc: Recipients = default("", title="Bcc")
    reply_to: Recipients = default("", title="Reply to")

    @field_validator("to", "cc", "bcc", "reply_to")
    @classmethod
    def _fixed_addresses_are_valid(cls, setting: ValueTemplate) -> ValueTemplate:
        if "{" not in str(setting.source):
            _addresses(setting.source)
        return setting


async def run(settings: EmailSettings, ctx: NodeContext) -> Send:
    try:
        to, cc, bcc, reply_to = [
            _addresses(await ctx.evaluate(each)) for each in (settings.to, settings.cc, settings.bcc, settings.reply_to)
        ]
    except ValueError as error:
        raise NodeError(str(error)) from error
    recipients = list(dict.fromkeys(address.addr_spec for address in (*to, *cc, *bcc)))
    if not 0 < len(recipients) <= MAX_RECIPIENTS:
        raise NodeError(f"An e-mail needs 1 to {MAX_RECIPIENTS} recipients, and this has {len(recipients)}.")
    link = await ctx.connection(settings.connection)
    assert isinstance(link.config, SmtpConfig)
    (sender,) = mailboxes(link.config.sender)
    message = EmailMessage(_POLICY)
    for name, addresses in (("From", [sender]), ("To", to), ("Cc", cc), ("Reply-To", reply_to)):
        if addresses:
            message.set_raw(name, ",\n ".join(map(_written, addresses)))
    subject = header_text(storable_text(await ctx.evaluate(settings.subject), 500))
    message.set_raw("Subject", Header(subject, header_name="Subject").encode())
    message["Date"] = formatdate(usegmt=True)
    message.set_content(await ctx.evaluate(settings.body))
    # The same on every attempt, so that mail systems can drop a repeat.
    message["Message-ID"] = message_id = f"<{await ctx.begin_outside_call()}@{sender.domain}>"
    refused = await smtp.send(link, message, sender.addr_spec, recipients)
    for address, reason in refused.items():
        ctx.log(f"The server refused {address}: {reason}")
    return Send(ctx.input, details={"message_id": message_id, "refused": refused})


KIND = NodeKind(
    name="email",
    label="E-mail",
    description="Sends a plain-text e-mail, then sends the input on.",
    group="Services",
    icon="mail",
    settings=EmailSettings,
    run=run,
    can_fail=True,
    summary=("to",),
)
