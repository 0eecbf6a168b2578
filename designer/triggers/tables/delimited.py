"""CSV and its relatives."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial

from designer.common.errors import Refusal
from designer.triggers.tables.grid import Grid, Row
from designer.triggers.tables.options import ENCODINGS, Options, Question, Unanswered

_DELIMITERS = ",;\t|"
_DELIMITER_LINE = re.compile(r'"?sep=(.)"?[,;]*(?:\r\n|\r|\n)', re.IGNORECASE)  # Excel obeys it, and hides it
_TEXT_FORMULA = re.compile(r'="([^"]*)"')  # how exporters keep Excel from dropping leading zeros


def grids(raw: bytes, options: Options) -> list[Grid]:
    try:
        text = raw.decode(options.encoding)
    except UnicodeError as error:
        raise _which_encoding(options, f"is not text in the encoding {ENCODINGS[options.encoding]}") from error
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise _which_encoding(options, f"has a NUL character in line {line}, so it is damaged or in another encoding")
    if declared := _DELIMITER_LINE.match(text):
        text, delimiters = text[declared.end() :], [declared[1]]
    else:
        delimiters = list(_DELIMITERS)
    return [Grid(partial(_rows, text, delimiter), delimiter=delimiter) for delimiter in delimiters]


def _which_encoding(options: Options, cause: str) -> Unanswered:
    text = f"The file {cause}. Save it as CSV UTF-8 or as XLSX"
    others = {name: label for name, label in ENCODINGS.items() if name != options.encoding}
    return Unanswered(Question("encoding", f"{text}, or choose its encoding.", others))


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    # Strictly, because a stray quotation mark would otherwise swallow the rows after it.
    lines = io.StringIO(text, newline=None)
    number = 0
    try:
        for number, record in enumerate(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True), 1):
            cells = [_plain(cell.strip()) for cell in record]
            if any(cell.strip(_DELIMITERS) for cell in cells):
                yield Row(number, cells)
    except (csv.Error, ValueError) as error:
        if "field limit" in str(error):
            cause = f"has a cell of more than {csv.field_size_limit():,} characters, or a quotation mark left open"
        else:
            cause = 'has a quotation mark that is not closed, or one inside a quoted cell that is not doubled ("")'
        raise Refusal(f"Row {number + 1} {cause}.") from error


def _plain(cell: str) -> str:
    return wrapped[1] if cell.startswith("=") and (wrapped := _TEXT_FORMULA.fullmatch(cell)) else cell
