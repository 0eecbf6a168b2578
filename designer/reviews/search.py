"""The text by which a review is found. It is folded here, because SQLite knows the case of ASCII letters only."""

import re
from collections.abc import Iterator
from itertools import islice

from designer.common.jsontext import Json, storable_text

_MAX_LENGTH = 1000


def _words(value: Json) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _words(item)
    elif not isinstance(value, bool | None):
        yield str(value)[:_MAX_LENGTH]


def shortest(word: str) -> str:
    """What to look for: an invoice's 1250.50 is stored as 1250.5."""
    return word.rstrip("0").rstrip(".") if re.fullmatch(r"-?\d+\.\d+", word) else word


def search_text(*values: Json) -> str:
    return storable_text(" ".join(islice(_words(list(values)), _MAX_LENGTH)).casefold(), _MAX_LENGTH)
