"""Tell rows of totals from records. Run as a record, a total would count every amount twice."""

import math
import re
from collections.abc import Iterable, Iterator

from designer.common.jsontext import Json
from designer.triggers.tables import spellings
from designer.triggers.tables.grid import Broken, Row
from designer.triggers.tables.layout import Table

COMPLAINT = "This looks like a row of totals, not a record."

_LABEL = re.compile(r"(?:grand |sub-? ?)?totals?:?|sum:?|(?:gesamt|zwischen)?summe:?|gesamt:?", re.IGNORECASE)
_MENTION = re.compile(r"totaa?l|\bsum\b|summ[ae]\b|gesamt|ergebnis", re.IGNORECASE)

Amounts = dict[str, float]  # by input name


def is_amount(value: Json) -> bool:
    """Beyond this size a float no longer holds a sum."""
    return type(value) in (int, float) and abs(value) < 2**53


def is_labelled(table: Table, row: Row) -> bool:
    """The row says nothing but `Total` and amounts."""
    label, *others = (cell for cell in row.cells if cell)
    if not (_LABEL.fullmatch(label) and (row is table.rows[-1] or len(others) + 1 < table.header.extent)):
        return False
    return table.header.extent > 1 and all(
        isinstance(cell, Broken) or spellings.number_readings(cell) for cell in others
    )


class _Sums:
    def __init__(self) -> None:
        self._sums: Amounts = {}
        self._rows = 0

    def add(self, amounts: Amounts) -> None:
        self._sums |= {name: self._sums.get(name, 0) + amount for name, amount in amounts.items()}
        self._rows += 1

    def match(self, amounts: Amounts) -> bool:
        pairs = ((self._sums.get(name, 0), amount) for name, amount in amounts.items() if amount)
        return self._rows > 1 and any(math.isclose(*pair, abs_tol=0.005) for pair in pairs)


def adding_up(table: Table, rows: Iterable[tuple[Row, Amounts | None]]) -> Iterator[int]:
    """The numbers of the rows that only their sums give away, since `Total Tools` may well be a supplier.

    A row that is already known to be no record has no amounts, and ends a section.
    """
    first = next((column for column, name in enumerate(table.header.cells) if name), 0)
    unlabelled = table.rows[-1] if [row for row in table.rows if not row.cell(first)] == table.rows[-1:] else None
    whole, section = _Sums(), _Sums()
    for row, amounts in rows:
        is_suspect = row is unlabelled or _MENTION.search(next(filter(None, row.cells)))
        if amounts is None:
            section = _Sums()
        elif is_suspect and (whole.match(amounts) or section.match(amounts)):
            section = _Sums()
            yield row.number
        else:
            whole.add(amounts)
            section.add(amounts)
