"""The names that an evaluation can see, and the time and memory that it may spend."""

from time import thread_time
from typing import Any

from designer.common import jsontext

MAX_SECONDS = 1.0
MAX_VALUE_BYTES = 10_000_000
MAX_TOTAL_BYTES = 50_000_000
MAX_ITEMS = 1_000_000


class ExpressionError(ValueError):
    """An expression is malformed, or cannot be evaluated on these values."""


class Missing(ExpressionError):
    """A name, key or index does not exist. `default` and `is defined` catch this."""


class Scope:
    __slots__ = ("_deadline", "_spent", "names", "searched")

    def __init__(self, names: dict[str, Any]) -> None:
        self.names = names
        self.searched: dict[int, tuple[list[Any], int, set[Any] | None]] = {}  # see `is_among`
        self._spent = 0
        self._deadline = 0.0

    def tick(self) -> None:
        # Processor time, so that a busy machine fails no expression.
        if not self._deadline:
            self._deadline = thread_time() + MAX_SECONDS
        elif thread_time() > self._deadline:
            raise ExpressionError(f"The expression took longer than {MAX_SECONDS:g} s.")

    def reserve(self, size: int) -> None:
        """Account for a value of `size` bytes, before making it where that could be costly."""
        self._spent += size
        if size > MAX_VALUE_BYTES:
            raise ExpressionError(f"The expression makes a value larger than {MAX_VALUE_BYTES // 10**6} MB.")
        if self._spent > MAX_TOTAL_BYTES:
            raise ExpressionError(f"The expression makes more than {MAX_TOTAL_BYTES // 10**6} MB of values in all.")
        self.tick()

    def gather(self, parts: Any) -> list[Any]:
        """Parts for one new list, object or text.

        They are weighed as JSON, one by one: a thousand references to one large value cost no memory
        now, but would when the result is written out.
        """
        gathered, size = [], 0
        for part in parts:
            size += weight(part)
            if size > MAX_VALUE_BYTES:
                break
            gathered.append(part)
        self.reserve(size)
        return gathered


def weight(value: Any) -> int:
    if isinstance(value, str):
        return len(value) + 1
    return len(jsontext.dump(value)) if isinstance(value, list | dict) else 8
