"""A whole file, read against a start node's fields."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from designer.common.errors import Refusal
from designer.common.jsontext import Json
from designer.nodes.fields import DeclaredField
from designer.triggers.tables import totals
from designer.triggers.tables.cells import NUMERIC, Column
from designer.triggers.tables.conventions import Conventions, Undecided
from designer.triggers.tables.grid import Broken, Row, Typed
from designer.triggers.tables.layout import Table, find_table, match_columns
from designer.triggers.tables.options import Options, Question

MAX_CELLS = 1_000_000


class ReadRow(NamedTuple):
    number: int
    input: dict[str, Json]  # where a cell could not be read, its text
    errors: dict[str, str]  # by input name; "" for the row as a whole

    @property
    def complaint(self) -> str:
        return " ".join(f"{name}: {error}" if name else error for name, error in self.errors.items())


@dataclass
class Reading:
    table: Table
    fields: list[DeclaredField]
    columns: dict[str, int | None]
    column_problems: dict[str, str]
    rows: list[ReadRow] = field(default_factory=list)
    questions: dict[str, Question] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def read_file(raw: bytes, fields: list[DeclaredField], options: Options) -> Reading:
    """With no declared fields, every column is an input of type text."""
    table = find_table(raw, fields, options)
    names = table.names
    notes = []
    if not fields:
        notes.append("The start node declares no input fields, so every value is passed on as text.")
        fields, options = _text_fields(names, options)
    if len(table.rows) * len(fields) > MAX_CELLS:
        raise Refusal(f"Rows times inputs may be at most {MAX_CELLS:,}. Split the file into several batches.")
    reading = Reading(table, fields, *match_columns(names, fields, options))
    if all(column is None for column in reading.columns.values()) and not reading.column_problems:
        reading.column_problems[fields[0].name] = "No column is named like an input. Choose at least one."
    rows = [row for row in table.rows if not table.is_header_again(row)]
    _read_rows(reading, rows, options)
    _mark_totals(reading, rows)
    reading.notes = [*notes, *_notes(reading, names, rows)]
    return reading


def _text_fields(names: list[str], options: Options) -> tuple[list[DeclaredField], Options]:
    names = [name[:100] for name in names]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise Refusal(f"More than one column is named {repeated[0]!r}. Rename one.")
    columns = {name: column for column, name in enumerate(names)} | options.columns
    return [DeclaredField(name=name, required=False) for name in names], options.model_copy(update={"columns": columns})


def _read_rows(reading: Reading, rows: list[Row], options: Options) -> None:
    used = [(each, column) for each in reading.fields if (column := reading.columns[each.name]) is not None]
    usual_length = Counter(len(row.cells) for row in rows).most_common(1)[0][0] if rows else 0
    numeric = [column for each, column in used if each.type in NUMERIC]
    misfits = {row.number: error for row in rows if (error := _misfit(reading.table, row, usual_length, numeric))}
    fitting = [row for row in rows if row.number not in misfits]

    def written(*types: str) -> set[str]:
        cells = (row.cell(column) for each, column in used if each.type in types for row in fitting)
        return {cell for cell in cells if cell and not isinstance(cell, Typed | Broken)}

    conventions = Conventions(written(*NUMERIC), written("date"), options)
    readers = [(each.name, at, Column(each, (row.cell(at) for row in fitting), conventions)) for each, at in used]
    for row in rows:
        values: dict[str, Json] = dict.fromkeys(reading.columns)
        errors = {"": misfits[row.number]} if row.number in misfits else {}
        for name, column, reader in readers:
            cell = row.cell(column)
            values[name] = "" if isinstance(cell, Broken) else str(cell)
            if "" in errors:
                continue
            try:
                values[name] = reader.read(cell)
            except ValueError as error:
                errors[name] = str(error)
            except Undecided as undecided:
                question = undecided.question
                text = f"Row {row.number}, {name}: {question.text}"
                reading.questions.setdefault(question.option, question._replace(text=text))
        reading.rows.append(ReadRow(row.number, values, errors))


def _mark_totals(reading: Reading, rows: list[Row]) -> None:
    def amounts(row: ReadRow) -> totals.Amounts | None:
        numbers = {name: value for name, value in row.input.items() if totals.is_amount(value)}
        return None if "" in row.errors else numbers

    found = set(totals.adding_up(reading.table, zip(rows, map(amounts, reading.rows), strict=True)))
    reading.rows = [row._replace(errors={"": totals.COMPLAINT}) if row.number in found else row for row in reading.rows]


def _misfit(table: Table, row: Row, usual_length: int, numeric: list[int]) -> str | None:
    """Why a row is not one of the table's records, if it is not."""
    if totals.is_labelled(table, row):
        return totals.COMPLAINT
    if table.grid.delimiter is None:
        return None
    width, length = table.header.extent, len(row.cells)
    # Some programs end every row with a delimiter. An unquoted 1,5 before an empty last cell looks the same.
    is_shifted = length > len(table.header.cells) and (length > usual_length or _may_be_split(table, row, numeric))
    if row.extent > width or is_shifted:
        return (
            f"The row has {length} cells and the header has {width}. "
            f"A value that holds {table.grid.delimiter!r} needs quotation marks around it."
        )
    if length == 1 < width and usual_length > 1:
        return f"The row has one cell and the header has {width}. Is it a remark?"
    return None


def _may_be_split(table: Table, row: Row, numeric: list[int]) -> bool:
    pairs = (f"{row.cell(column)},{row.cell(column + 1)}" for column in numeric)
    return table.grid.delimiter == "," and any(re.fullmatch(r"-?\d+,(?:\d\d?|\d{3}(?:\.\d+)?)", pair) for pair in pairs)


def _listed(rows: list[Row]) -> str:
    numbers = ", ".join(str(row.number) for row in rows[:5])
    return f"row {numbers}" if len(rows) == 1 else f"rows {numbers}{f' and {len(rows) - 5:,} more' * (len(rows) > 5)}"


def _notes(reading: Reading, names: list[str], rows: list[Row]) -> Iterator[str]:
    """Whatever was left out or filled in."""
    table = reading.table
    if table.above:
        yield f"Left out, above the header: {_listed(table.above)}."
    if len(rows) < len(table.rows):
        yield f"Left out, repeating the header: {_listed([row for row in table.rows if table.is_header_again(row)])}."
    if hidden := [row for row in rows if row.is_hidden]:
        yield f"Hidden or filtered out in the sheet, but read like the others: {_listed(hidden)}."
    if unused := [name for column, name in enumerate(names) if column not in reading.columns.values()]:
        yield f"Columns that no input uses: {', '.join(name[:40] for name in unused)}."
    empty = [each.name for each in reading.fields if reading.columns[each.name] is None]
    if empty := [name for name in empty if name not in reading.column_problems]:
        yield f"Inputs that have no column, and will be empty: {', '.join(empty)}."
    if table.grid.delimiter and (short := [row for row in rows if 1 < len(row.cells) < len(names)]):
        yield f"Shorter than the header, so read as ending in empty cells: {_listed(short)}."
