"""Remove a secret from what a server sends back, in whichever common escaping it comes."""

import re
from collections.abc import AsyncIterator, Iterable

from designer.common.jsontext import Json

MARK = "[secret]"
SHORTEST_SECRET = 8  # a shorter one would also match ordinary words and numbers

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;", " ": r"\+"}


def _spellings(character: str) -> str:
    """A pattern for the character as it is, and as JSON, URLs, HTML and Python's repr write it."""
    if character.isascii() and character.isalnum():
        return character
    code, raw, units = ord(character), character.encode(), character.encode("utf-16-be").hex(" ", 2).split()
    escapes = [
        "".join(rf"\\{{1,4}}u{unit}" for unit in units),
        "".join(f"%{byte:02x}" for byte in raw),
        "".join(rf"\\x{byte:02x}" for byte in raw),
        f"&#0{{0,2}}{code};|&#x0{{0,2}}{code:x};",
        *filter(None, [_ENTITIES.get(character)]),
    ]
    return rf"(?:(?i:{'|'.join(escapes)})|\\{{0,3}}{re.escape(character)})"


class Redactor:
    def __init__(self, secrets: Iterable[str]) -> None:
        self._secrets = sorted({each for each in secrets if len(each) >= SHORTEST_SECRET}, key=len, reverse=True)
        patterns = ["".join(map(_spellings, secret)) for secret in self._secrets]
        self._in_text = [re.compile(pattern) for pattern in patterns]
        self._in_bytes = [re.compile(pattern.encode()) for pattern in patterns]

    def text(self, text: str) -> str:
        for pattern in self._in_text:
            text = pattern.sub(MARK, text)
        return text

    def raw(self, data: bytes) -> bytes:
        for pattern in self._in_bytes:
            data = pattern.sub(MARK.encode(), data)
        return data

    def value(self, value: Json) -> Json:
        if isinstance(value, dict):
            return {self.text(key): self.value(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.value(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    async def lines(self, chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        """A secret has no line break, so whole lines can go on at once, which is what server-sent events need."""
        held = bytearray()
        async for chunk in chunks:
            end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r")) + 1
            if end:
                yield self.raw(bytes(held) + chunk[:end])
                held.clear()
            held += chunk[end:]
        yield self.raw(bytes(held))

    def split(self, text: str) -> tuple[str, str]:
        """For a token stream: what can be shown now, and the end that may yet become a secret."""
        text = self.text(text)
        for start in range(max(len(text) - max(map(len, self._secrets), default=0), 0), len(text)):
            if any(secret.startswith(text[start:]) for secret in self._secrets):
                return text[:start], text[start:]
        return text, ""
