"""A file as rows of cells, before any of them has a meaning."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from designer.common.jsontext import Json

MAX_ROWS = 50_000
MAX_COLUMNS = 500


class Typed(str):
    """A spreadsheet's number, date or truth value. As text, it is how the sheet spells it."""

    value: Json
    currency: str  # that its number format shows

    def __new__(cls, text: str, value: Json, currency: str = "") -> "Typed":
        cell = super().__new__(cls, text)
        cell.value, cell.currency = value, currency
        return cell


class Broken(str):
    """A cell whose value is lost. Its text says why."""


class Row(NamedTuple):
    number: int  # as a spreadsheet program shows it
    cells: list[str]
    is_hidden: bool = False

    @property
    def extent(self) -> int:
        """The number of cells up to the last that is filled."""
        return next((count for count in range(len(self.cells), 0, -1) if self.cells[count - 1]), 0)

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Grid(NamedTuple):
    """One way to read a file: a sheet of a workbook, or text split at one delimiter."""

    rows: Callable[[], Iterator[Row]]  # those that are not blank
    sheet: str | None = None
    delimiter: str | None = None


def column_letter(column: int) -> str:
    earlier, last = divmod(column, 26)
    return (column_letter(earlier - 1) if earlier else "") + chr(ord("A") + last)
