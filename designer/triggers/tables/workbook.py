"""XLSX, through openpyxl: it streams, and it gives the number formats that hold leading zeros."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time
from decimal import Decimal
from functools import cached_property, partial
from typing import Any

from designer.common.errors import Refusal
from designer.triggers.tables.grid import MAX_COLUMNS, Broken, Grid, Row, Typed, column_letter
from designer.triggers.tables.spellings import currency_of

MAX_UNPACKED_BYTES = 100_000_000
_LAST_ROW = 1_048_576
_DIGIT_MASK = re.compile(r'(?:0|[ ()/+-]|\\.|"[^"]*")+')  # 00000, 000-0000, "INV-"0000
_MASK_PART = re.compile(r'\\(.)|"([^"]*)"|(.)')
_LITERAL = re.compile(r'[\\_*].|"[^"]*"|\[[^]]*]')
_FIXED_POINT = re.compile(r"[^.%]*?(0*)\.(0+)[^.%Ee]*")  # 0.00, #,##0.0#; no percentage, no exponent
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row [^<>]*\bhidden="(?:1|true)"[^<>]*>')
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')
_COLUMNS = {column_letter(column): column for column in range(MAX_COLUMNS)}

warnings.filterwarnings("ignore", module="openpyxl")  # about features that only writing would lose


def is_workbook(raw: bytes) -> bool:
    if raw.startswith(b"\xd0\xcf\x11\xe0"):
        raise Refusal("This is an old .xls workbook, or one with a password. Save it as XLSX without a password.")
    return raw.startswith(b"PK\x03\x04")


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except Refusal:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise Refusal("The file is damaged or is not an XLSX workbook. Save it again as XLSX or CSV.") from error


class Workbook:
    def __init__(self, raw: bytes) -> None:
        self._raw = raw

    def grids(self) -> list[Grid]:
        with _explained():
            if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(self._raw)).infolist()) > MAX_UNPACKED_BYTES:
                raise Refusal(f"The workbook unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB. Split it.")
            names = [sheet.title for sheet in self._values.worksheets if sheet.sheet_state == "visible"]
        return [Grid(partial(self._rows, name), sheet=name) for name in names]

    def _open(self, *, data_only: bool) -> Any:
        from openpyxl import load_workbook  # type: ignore[import-untyped]

        return load_workbook(io.BytesIO(self._raw), read_only=True, data_only=data_only, keep_links=False)

    @cached_property
    def _values(self) -> Any:
        return self._open(data_only=True)

    @cached_property
    def _formulas(self) -> Any:
        return self._open(data_only=False)

    def _rows(self, name: str) -> Iterator[Row]:
        from openpyxl.cell.read_only import EMPTY_CELL  # type: ignore[import-untyped]

        formulas: Iterator[tuple[int, Any]] | None = None
        with _explained():
            hidden, merged = self._folds(name)
            for number, stored in _numbered(self._values[name]):
                cells = [_cell(each) for each in stored]
                # A formula that was never calculated looks like an empty cell; only a second reading tells.
                if any(each.value is None and each.data_type == "n" and each is not EMPTY_CELL for each in stored):
                    formulas = formulas or _numbered(self._formulas[name])
                    for column, written in enumerate(next(row for at, row in formulas if at == number)):
                        if written.data_type == "f" and stored[column].data_type == "n" and not cells[column]:
                            cells[column] = Broken("Its formula has no saved result. Open the file and save it again.")
                if any(cells):
                    yield Row(number, merged.marked(number, cells), number in hidden)

    def _folds(self, name: str) -> tuple[set[int], "_Merges"]:
        """Hidden rows and merged cells, which openpyxl does not give when it streams."""
        with self._values[name]._get_source() as source:
            xml = source.read()
        rows = (re.search(rb'\br="(\d+)"', tag) for tag in _HIDDEN_ROW.findall(xml))
        return {int(row[1]) for row in rows if row}, _Merges(_MERGED.findall(xml))


class _Merges:
    """A value that spans rows may belong to each (a customer) or to all together (a sum), so neither is assumed."""

    def __init__(self, ranges: list[tuple[bytes, bytes, bytes]]) -> None:
        self._ahead = sorted(((int(top), int(bottom), letter.decode()) for letter, top, bottom in ranges), reverse=True)
        self._open: dict[str, tuple[int, int]] = {}

    def marked(self, number: int, cells: list[str]) -> list[str]:
        """Call it for rows in rising order."""
        while self._ahead and self._ahead[-1][0] < number:
            top, bottom, letter = self._ahead.pop()
            self._open[letter] = top, bottom
        self._open = {letter: span for letter, span in self._open.items() if span[1] >= number}
        for letter, (top, _) in self._open.items():
            if (column := _COLUMNS.get(letter)) is not None:
                cells += [""] * (column + 1 - len(cells))
                cells[column] = Broken(f"The cell is merged with {letter}{top}. Unmerge them and fill in each row.")
        return cells


def _numbered(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # some programs state a wrong size, which would cut rows off
    for number, stored in enumerate(sheet.iter_rows(max_row=_LAST_ROW), 1):
        if len(stored) > MAX_COLUMNS and any(each.value is not None for each in stored[MAX_COLUMNS:]):
            raise Refusal(f"Row {number} has more than {MAX_COLUMNS} columns.")
        if stored:
            yield number, stored[:MAX_COLUMNS]


def _cell(stored: Any) -> str:
    value = stored.value
    if value is None:
        return ""
    if stored.data_type == "e":
        return Broken(f"The cell shows the error {value}.")
    if isinstance(value, str):
        return re.sub(r"(?:_x000D_|\r)\n?", "\n", value).strip()
    if isinstance(value, bool):
        return Typed(str(value).upper(), value)
    if isinstance(value, int | float):
        return _number(value, stored.number_format)
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return Typed(value.isoformat(), value.isoformat()) if type(value) is date else str(value)


def _number(value: float, number_format: str) -> Typed:
    exact = Decimal(value if isinstance(value, int) else f"{value:.15g}")  # a sheet shows 0.1 + 0.2 as 0.3
    number = int(exact) if exact == exact.to_integral_value() else float(exact)
    return Typed(_spelled(exact, number_format), number, _currency(number_format))


def _spelled(exact: Decimal, number_format: str) -> str:
    """With the zeros that its format adds, since clause 4.10 is not clause 4.1. No digit is rounded away."""
    if fixed := _FIXED_POINT.fullmatch(_LITERAL.sub("", number_format).partition(";")[0]):
        whole, _, fraction = f"{exact.copy_abs():f}".partition(".")
        return f"{'-' * (exact < 0)}{whole.zfill(len(fixed[1]))}.{fraction.ljust(len(fixed[2]), '0')}"
    if exact != exact.to_integral_value():
        return f"{exact:f}"
    return _masked(int(exact), number_format) if exact >= 0 else str(int(exact))


def _currency(number_format: str) -> str:
    """In `[$€-407]` and `[$-409]`, the dollar sign only opens the bracket."""
    return currency_of(number_format.replace("[$", "["))


def _masked(whole: int, number_format: str) -> str:
    """The digits of a postcode or account number, as its format shows them."""
    if not _DIGIT_MASK.fullmatch(number_format):
        return str(whole)
    parts = _MASK_PART.findall(number_format)
    places = [index for index, (_, _, bare) in enumerate(parts) if bare == "0"]
    if not places:
        return str(whole)
    shown, digits = ["".join(part) for part in parts], str(whole).zfill(len(places))
    for index in reversed(places[1:]):
        shown[index], digits = digits[-1], digits[:-1]
    shown[places[0]] = digits
    return "".join(shown)
