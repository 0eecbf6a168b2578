"""Turn one cell into the value of one declared input."""

import re
from collections.abc import Iterable

from designer.common import jsontext
from designer.common.jsontext import Json
from designer.nodes.fields import DeclaredField
from designer.triggers.tables import spellings
from designer.triggers.tables.conventions import Conventions
from designer.triggers.tables.grid import Broken, Typed

NUMERIC = ("number", "integer")
_SHORTENED = re.compile(r"\d[.,]\d+E\+(?:1[1-9]|[2-9]\d)")  # what a spreadsheet makes of a long id
_DIGITS_A_SHEET_KEEPS = 15
_TRUTH = {
    **dict.fromkeys(("wahr", "ja", "vrai", "oui", "verdadero", "sí"), True),
    **dict.fromkeys(("falsch", "nein", "faux", "non", "falso"), False),
}


class Column:
    def __init__(self, field: DeclaredField, cells: Iterable[str], conventions: Conventions) -> None:
        self._field, self._conventions = field, conventions
        self._currencies = set(map(_currency, cells)) - {""} if field.type in NUMERIC else set()

    def read(self, cell: str) -> Json:
        """Raises `ValueError` with a sentence about the cell, or `Undecided`."""
        if isinstance(cell, Broken):
            raise ValueError(cell)
        if cell:
            return self._field.convert(self._value(cell))
        if self._field.required:
            raise ValueError("This is required.")
        return None

    def _value(self, cell: str) -> Json:
        kind = self._field.type
        if kind in ("text", "integer") and _has_lost_digits(cell):
            raise ValueError(f"A spreadsheet has rounded this long number to {cell}. Format the column as text.")
        if kind in ("text", "choice"):
            return str(cell)
        if len(self._currencies) > 1 and _currency(cell):
            raise ValueError(f"The column mixes {' and '.join(sorted(self._currencies))}, which a number would lose.")
        if isinstance(cell, Typed):
            return cell.value
        if kind in NUMERIC:
            return self._number(cell)
        if kind == "date":
            if (day := self._conventions.date(cell)) is None:
                raise ValueError(f"This must be a date, such as 2027-01-31, not {cell[:40]!r}.")
            return day
        if kind == "boolean":
            return _TRUTH.get(cell.casefold(), cell)
        try:
            return jsontext.parse_untrusted(cell)
        except ValueError as error:
            example = '["a", "b"]' if kind == "list" else '{"a": 1}'
            raise ValueError(f"This must be JSON, such as {example}: {error}.") from error

    def _number(self, cell: str) -> Json:
        if cell.endswith("%"):
            raise ValueError(f"{cell[:40]!r} is a percentage, and 15% could mean 15 or 0.15. Write the plain number.")
        if (number := self._conventions.number(cell)) is None:
            raise ValueError(f"This must be a number, not {cell[:40]!r}.")
        return number


def _currency(cell: str) -> str:
    return cell.currency if isinstance(cell, Typed) else spellings.currency_of(cell)


def _has_lost_digits(cell: str) -> bool:
    if isinstance(cell, Typed):
        return type(cell.value) is int and abs(cell.value) >= 10**_DIGITS_A_SHEET_KEEPS and cell.value % 10 == 0
    return _SHORTENED.fullmatch(cell) is not None
