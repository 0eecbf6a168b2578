"""A JSON value on its way through a run. It is written as text once, and never changed."""

import hashlib
from typing import Self

from designer.common import jsontext
from designer.common.jsontext import Json
from designer.nodes.errors import NodeError

MAX_BYTES = 10_000_000
INLINE_BYTES = 16_000

_UNREAD: Json = object()


def require_fit(size: int) -> None:
    if size > MAX_BYTES:
        raise NodeError(f"The value is {size / 10**6:.1f} MB; a message may be at most {MAX_BYTES // 10**6} MB.")


class Payload:
    """`ref` stands for it in events and checkpoints: its text if small, or else "@digest:bytes".

    A large one is stored once per run. Restored from its `ref`, it has no text until it is loaded.
    """

    __slots__ = ("_value", "ref", "text")

    def __init__(self, ref: str) -> None:
        self.ref = ref
        self.text = None if ref.startswith("@") else ref
        self._value = _UNREAD

    @classmethod
    def of(cls, value: Json) -> Self:
        try:
            text = jsontext.dump(value)
            jsontext.require_finite(raw := text.encode())
        except jsontext.Unwritable as error:
            raise NodeError(str(error)) from error
        require_fit(len(raw))
        payload = cls(text if len(raw) <= INLINE_BYTES else f"@{hashlib.sha256(raw).hexdigest()}:{len(raw)}")
        payload.text, payload._value = text, value
        return payload

    @property
    def is_large(self) -> bool:
        return self.ref.startswith("@")

    @property
    def size(self) -> int:
        return int(self.ref.partition(":")[2]) if self.is_large else len(self.ref)

    @property
    def value(self) -> Json:
        if self._value is _UNREAD:
            assert self.text is not None, "load it first"
            self._value = jsontext.load(self.text)
        return self._value
