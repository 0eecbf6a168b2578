"""What a message says, as an e-mail and as a call to a Slack-compatible webhook."""

import re
from dataclasses import asdict, dataclass
from html import escape

from designer.accounts.models import User
from designer.common.jsontext import Json, storable_text
from designer.common.links import absolute_url
from designer.notices.kinds import Item, Kind
from designer.notices.models import Channel, Message

MAX_LINES = 10


@dataclass(frozen=True)
class Digest:
    event: str
    headline: str
    workflow: str
    count: int
    url: str
    items: list[dict[str, str]]  # the first few: {"title", "url", "detail"}

    @property
    def subject(self) -> str:
        about = f": {self.items[0]['title']}" if self.count == 1 else f" in {self.workflow}" if self.count else ""
        return storable_text(self.headline + about, 400)

    @property
    def _rest(self) -> str:
        return f"And {self.count - len(self.items):,} more." if self.count > len(self.items) else ""

    def message_to(self, to: User | Channel) -> Message:
        user, channel = (to, None) if isinstance(to, User) else (None, to)
        return Message(user=user, channel=channel, subject=self.subject, digest=asdict(self))

    def as_text(self) -> str:
        entries = ["\n".join(filter(None, [item["title"], item["detail"], item["url"]])) for item in self.items]
        closing = "" if self.count == 1 else f"{self._rest} Open Stepwell: {self.url}".strip()
        return "\n\n".join(filter(None, [self._heading(self.workflow), *entries, closing])) + "\n"

    def as_slack(self) -> dict[str, Json]:
        """Slack reads `text`; the other keys are for receivers of your own."""
        lines = [f"• <{item['url']}|{_inert(item['title'])}> {_inert(item['detail'])}".strip() for item in self.items]
        closing = f"<{self.url}|{self._rest}>" if self._rest else ""
        text = "\n".join(filter(None, [self._heading(_inert(self.workflow)), *lines, closing]))
        return {"text": text, "unfurl_links": False, **asdict(self)}

    def _heading(self, workflow: str) -> str:
        return f"{self.headline} in {workflow}" if workflow else self.headline


def _inert(text: str) -> str:
    """Text that makes no link of its own and mentions nobody. Mattermost and Discord read a bare @ as a mention."""
    return re.sub(r"(?<!\w)@(?=\w)", "@\u200b", escape(text, quote=False))


def _one_line(text: str) -> str:
    return " ".join(text.split())


def digest_of(kind: Kind, workflow_name: str, items: list[Item], count: int) -> Digest:
    """`items` are the first of `count`."""
    lines = [
        {"title": _one_line(item.title), "url": absolute_url(item.path), "detail": _one_line(item.detail)}
        for item in items[:MAX_LINES]
    ]
    headline = kind.one if count == 1 else f"{count:,} {kind.many}"
    return Digest(kind.name, headline, _one_line(workflow_name), count, absolute_url(kind.list_path), lines)


def trial() -> Digest:
    return Digest("test", "Notices from Stepwell will arrive here", "", 0, absolute_url("/inbox"), [])
