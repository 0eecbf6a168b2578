"""What differs between two versions of a review's data, down to the word."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice, zip_longest
from typing import NamedTuple

from designer.common import jsontext
from designer.common.jsontext import Json
from designer.reviews.edits import same

MAX_DIFFERENCES = 100
_MAX_COMPARED = 1500  # words or rows; matching them takes quadratic time
_WORD = re.compile(r"\s*(?:\w+(?:[.,]\d+)*|\S)|\s+")  # an amount, such as 1,250.50, is one word
_ABSENT: Json = object()

Path = tuple[str | int, ...]


class Piece(NamedTuple):
    change: str  # same, removed or added
    text: str


class Difference(NamedTuple):
    path: Path
    change: str  # added, removed or changed
    before: Json
    after: Json
    pieces: list[Piece]  # of a text that is worth reading word by word


def differences(before: Json, after: Json) -> list[Difference]:
    return list(islice(_compare(before, after, ()), MAX_DIFFERENCES))


def _compare(before: Json, after: Json, path: Path) -> Iterator[Difference]:
    if before is _ABSENT:
        yield Difference(path, "added", None, after, [])
    elif after is _ABSENT:
        yield Difference(path, "removed", before, None, [])
    elif isinstance(before, dict) and isinstance(after, dict):
        for key in after | before:
            yield from _compare(before.get(key, _ABSENT), after.get(key, _ABSENT), (*path, key))
    elif isinstance(before, list) and isinstance(after, list):
        yield from _compare_rows(before, after, path)
    elif not same(before, after):
        are_texts = isinstance(before, str) and isinstance(after, str)
        yield Difference(path, "changed", before, after, _pieces(before, after) if are_texts else [])


def _blocks(before: list[str], after: list[str]) -> list[tuple[str, int, int, int, int]]:
    if max(len(before), len(after)) > _MAX_COMPARED:
        return [("replace", 0, len(before), 0, len(after))]
    return list(SequenceMatcher(None, before, after).get_opcodes())


def _compare_rows(before: list[Json], after: list[Json], path: Path) -> Iterator[Difference]:
    """Rows are matched first, so that one inserted row does not make every later one look changed."""
    for tag, old_start, old_end, start, end in _blocks(*(list(map(jsontext.dump, rows)) for rows in (before, after))):
        if tag != "equal":
            pairs = zip_longest(before[old_start:old_end], after[start:end], fillvalue=_ABSENT)
            for offset, (old, new) in enumerate(pairs):
                yield from _compare(old, new, (*path, (old_start if new is _ABSENT else start) + offset))


def _pieces(before: str, after: str) -> list[Piece]:
    old, new = (_WORD.findall(text) for text in (before, after))
    if max(len(old), len(new)) < 4:
        return []
    pieces = []
    for tag, old_start, old_end, start, end in _blocks(old, new):
        gone, come = "".join(old[old_start:old_end]), "".join(new[start:end])
        pieces += [Piece("same", come)] if tag == "equal" else [Piece("removed", gone), Piece("added", come)]
    return [piece for piece in pieces if piece.text]
