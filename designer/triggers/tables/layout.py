"""Find the table in a file: its sheet or delimiter, its header, and the column of each input."""

import re
import unicodedata
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from designer.common.errors import InvalidFields, Refusal
from designer.nodes.fields import DeclaredField
from designer.triggers.tables import delimited, workbook
from designer.triggers.tables.grid import MAX_COLUMNS, MAX_ROWS, Grid, Row, column_letter
from designer.triggers.tables.options import Options, Question, Unanswered

_TOP_ROWS = 50  # the header is one of these


def _key(name: str) -> str:
    """The same for `Unit price`, `unit_price` and `UnitPrice`."""
    plain = unicodedata.normalize("NFKC", name).casefold()
    return "".join(letter for letter in plain if unicodedata.category(letter)[0] in "LNM" or letter in "%#") or plain


@dataclass
class Table:
    grid: Grid
    sheets: list[str]
    header: Row  # numbered 0 if the file has none
    above: list[Row]
    rows: list[Row]

    @property
    def names(self) -> list[str]:
        width = max(self.header.extent, 0 if self.grid.delimiter else max(row.extent for row in self.rows))
        return [str(self.header.cell(column)) or f"Column {column_letter(column)}" for column in range(width)]

    def is_header_again(self, row: Row) -> bool:
        return row.extent > 1 and row.cells[: row.extent] == self.header.cells[: self.header.extent]


@dataclass
class _Trial:
    """How well the top of one grid fits the inputs."""

    grid: Grid
    header: Row
    matches: int
    evenness: float  # the share of rows that are as long as the header


def _try(grid: Grid, fields: list[DeclaredField], options: Options) -> _Trial | None:
    top: list[Row] = []
    with suppress(Refusal):  # with the wrong delimiter, quotes look broken; with the right one, it is raised again
        top.extend(islice(grid.rows(), _TOP_ROWS))
    if not top:
        return None
    wanted = [{_key(name) for name in (field.name, field.label) if name} for field in fields]
    extents = Counter(row.extent for row in top)
    # A title is narrower than the table; rows whose last cells are empty are too.
    usual = max(extents, key=lambda extent: (extent > 1 and extents[extent] * 5 > len(top), extents[extent], extent))

    def matches(row: Row) -> int:
        keys = {_key(cell[:200]) for cell in row.cells[:MAX_COLUMNS] if cell}
        return sum(bool(names & keys) for names in wanted)

    chosen = [row for row in top if row.number == options.header_row]
    header = max(chosen or top, key=lambda row: (matches(row), row.extent >= usual))
    below = [row for row in top if row.number >= header.number]
    evenness = sum(len(row.cells) == len(header.cells) for row in below) / len(below)
    return _Trial(grid, header, matches(header), evenness)


def _best_delimiter(trials: list[_Trial]) -> _Trial:
    return max(trials, key=lambda trial: (trial.matches, trial.header.extent > 1, trial.evenness, trial.header.extent))


def _chosen_sheet(trials: list[_Trial], options: Options) -> _Trial:
    most = max(trial.matches for trial in trials)
    if options.sheet is None:
        fitting = [trial for trial in trials if trial.matches == most]
    else:
        fitting = [trial for trial in trials if trial.grid.sheet == options.sheet]
    if len(fitting) != 1:
        names = {str(trial.grid.sheet): str(trial.grid.sheet) for trial in trials}
        raise Unanswered(Question("sheet", f"Which sheet holds the rows to run: {', '.join(names)}?", names))
    return fitting[0]


def find_table(raw: bytes, fields: list[DeclaredField], options: Options) -> Table:
    is_workbook = workbook.is_workbook(raw)
    grids = workbook.Workbook(raw).grids() if is_workbook else delimited.grids(raw, options)
    trials = [trial for grid in grids if (trial := _try(grid, fields, options))]
    if not trials:
        for grid in grids:
            next(grid.rows(), None)  # raises the cause, if there is one
        raise Refusal("The file is empty.")
    trial = _chosen_sheet(trials, options) if is_workbook else _best_delimiter(trials)
    rows = list(islice(trial.grid.rows(), MAX_ROWS + _TOP_ROWS + 1))
    header = _header(trial, rows, options)
    if header.extent > MAX_COLUMNS:
        raise Refusal(f"The file has more than {MAX_COLUMNS} columns.")
    below = [row for row in rows if row.number > header.number]
    if len(below) > MAX_ROWS or len(rows) > MAX_ROWS + _TOP_ROWS:
        raise Refusal(f"The file has more than {MAX_ROWS:,} rows. Split it into several batches.")
    if not below:
        raise Refusal(f"The file has a header in row {header.number}, but no rows below it.")
    sheets = [each.grid.sheet for each in trials if each.grid.sheet]
    return Table(trial.grid, sheets, header, [row for row in rows if row.number < header.number], below)


def _header(trial: _Trial, rows: list[Row], options: Options) -> Row:
    if options.header_row == 0:
        lengths = Counter(len(row.cells) for row in rows)
        width = min(lengths.most_common(1)[0][0] if trial.grid.delimiter else max(lengths), MAX_COLUMNS + 1)
        return Row(0, [f"Column {column_letter(column)}" for column in range(width)])
    if options.header_row is not None:
        if chosen := [row for row in rows if row.number == options.header_row]:
            return chosen[0]
        raise Refusal(f"Row {options.header_row} is empty, so it cannot be the header.")
    number = trial.header.number
    if not trial.matches and (data := [cell for cell in trial.header.cells if re.fullmatch(r"[\d.,/-]*\d", cell)]):
        text = f"Row {number} holds {data[0][:40]!r}, which does not look like the name of a column. Is it the header?"
        answers = {str(number): f"Row {number} is the header", "0": "The file has no header"}
        raise Unanswered(Question("header_row", text, answers))
    return trial.header


def match_columns(
    names: list[str], fields: list[DeclaredField], options: Options
) -> tuple[dict[str, int | None], dict[str, str]]:
    """The column of each input, and what is wrong with any of them."""
    if unknown := options.columns.keys() - {field.name for field in fields}:
        raise InvalidFields({"options.columns": f"There is no input named {min(unknown)[:100]!r}."})
    keys = [_key(name) for name in names]
    taken = {field.name for field in fields}
    columns: dict[str, int | None] = {}
    problems = {}
    for field in fields:
        title = field.label or field.name
        if field.name in options.columns:
            chosen = options.columns[field.name]
            if chosen is not None and not 0 <= chosen < len(names):
                raise InvalidFields({"options.columns": f"The file has no column {chosen}. They count from 0."})
            found = [] if chosen is None else [chosen]
        else:
            own = {_key(field.name), _key(title)}
            found = [at for at, key in enumerate(keys) if key in own and names[at] not in taken - {field.name}]
        columns[field.name] = found[0] if len(found) == 1 else None
        if len(found) > 1:
            letters = " and ".join(map(column_letter, found))
            problems[field.name] = f"Columns {letters} could each be {title!r}. Choose one."
        elif not found and field.required:
            problems[field.name] = f"No column is named {title!r}. Choose the one that holds it."
    return columns, problems
