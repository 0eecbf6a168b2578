"""A file as people save it gives the clean file's rows, or a message that names the cause."""

import io
import zipfile
from datetime import date

import pytest
from openpyxl import load_workbook

from designer.common.errors import Refusal
from designer.nodes.fields import DeclaredField
from designer.triggers.tables.options import Options
from designer.triggers.tables.reading import read_file
from tests.triggers.helpers import workbook

FIELDS = [
    DeclaredField(name="id"),
    DeclaredField(name="unit_price", type="number", label="Price"),
    DeclaredField(name="due", type="date"),
    DeclaredField(name="note", required=False),
]
CLEAN = 'id,unit_price,due,note\n007,1234.5,2027-01-31,"Café, two\nlines"\n008,2,2027-02-01,\n'
ROWS = [
    {"id": "007", "unit_price": 1234.5, "due": "2027-01-31", "note": "Café, two\nlines"},
    {"id": "008", "unit_price": 2, "due": "2027-02-01", "note": None},
]
HEADER = ["id", "unit_price", "due", "note"]


def read(content, fields=FIELDS, **options):
    return read_file(content.encode() if isinstance(content, str) else content, fields, Options(**options))


def inputs(reading):
    assert (reading.column_problems, reading.questions) == ({}, {})
    assert [row.complaint for row in reading.rows if row.errors] == []
    return [row.input for row in reading.rows]


def column(type, *cells, **options):
    lines = "".join(f"{number};{cell}\n" for number, cell in enumerate(cells))
    return read(f"n;x\n{lines}", [DeclaredField(name="x", type=type)], **options)


SAVED_AS = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "German Excel": 'id;unit_price;due;note\n007;1.234,50;31.01.2027;"Café, two\nlines"\n008;2,00;01.02.2027;\n',
    "American Excel": 'id,unit_price,due,note\n007,"$1,234.50",1/31/2027,"Café, two\nlines"\n008,$2.00,2/1/2027,\n',
    "tabs": 'id\tunit_price\tdue\tnote\n007\t1234.5\t31 Jan 2027\t"Café, two\nlines"\n008\t2\tFeb 1, 2027\t\n',
    "delimiter line": "sep=,\n" + CLEAN,
    "header case and spaces": CLEAN.replace("id,unit_price,due,note", " ID , Unit Price,DUE ,Note"),
    "label as header": CLEAN.replace("unit_price", "price"),
    "title": "Orders, January\nExported by accounts,,,\n\n" + CLEAN,
    "blank rows": CLEAN.replace("\n008", "\n\n,,,\n008") + ",,,\n\n",
    "header again": CLEAN.replace("\n008", "\nid,unit_price,due,note\n008"),
    "trailing delimiters": CLEAN.replace('"\n008', '",\n008').replace("01,\n", "01,,\n"),
    "last empty cell dropped": CLEAN.replace("01,\n", "01\n"),
    "zeros kept by a formula": CLEAN.replace("007", '="007"'),
    "midnight": CLEAN.replace("01-31", "01-31 00:00:00"),
    "workbook": workbook(
        {"A4": "000"},
        Notes=[["Read me"]],
        Orders=[
            ["Orders"],
            [],
            HEADER,
            [7, 1234.5, date(2027, 1, 31), ROWS[0]["note"]],
            ["008", "2", "2027-02-01"],
        ],
    ),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_gives_the_clean_files_rows(way):
    assert inputs(read(SAVED_AS[way])) == ROWS


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16"])
def test_another_encoding_is_asked_for_and_not_guessed(encoding):
    with pytest.raises(Refusal, match="not text in the encoding UTF-8") as refusal:
        read(CLEAN.encode(encoding))
    assert encoding in [answer["value"] for answer in refusal.value.extra["questions"][0]["answers"]]
    assert inputs(read(CLEAN.encode(encoding), encoding=encoding)) == ROWS


@pytest.mark.parametrize(
    ("type", "cells", "values"),
    [
        ("number", ["1.234", "0.5"], [1.234, 0.5]),
        ("number", ["1.234", "0,5"], [1234, 0.5]),
        ("number", ["0.125", "1234,567"], [0.125, 1234.567]),
        ("number", ["1\xa0234,5 €", "\N{MINUS SIGN}3", "(4,5)", "7-"], [1234.5, -3, -4.5, -7]),
        ("number", ["1.250,-", "5,\N{EN DASH} €", "-7,-", "8,00-"], [1250, 5, -7, -8]),
        ("number", ["CHF 1'250.-", "12.--"], [1250, 12]),
        ("number", ["1'234.50", "12,34,567.5", "1e3"], [1234.5, 1234567.5, 1000]),
        ("number", ["\uff11\uff12\uff0e\uff15"], [12.5]),
        ("integer", ["9007199254740993", "1,000,000", "12.0"], [2**53 + 1, 10**6, 12]),
        ("date", ["01/02/2027", "13/02/2027"], ["2027-02-01", "2027-02-13"]),
        ("date", ["01/02/2027", "02/13/2027"], ["2027-01-02", "2027-02-13"]),
        ("date", ["03/03/2027", "2027/2/1", "20270201"], ["2027-03-03", "2027-02-01", "2027-02-01"]),
        ("date", ["Monday, February 1st, 2027"], ["2027-02-01"]),
        ("boolean", ["TRUE", "no", "WAHR", "0"], [True, False, True, False]),
        ("list", ["[1, 2]"], [[1, 2]]),
        ("text", ["=SUM(A1)", "{{ 7 * 7 }}", "1,50"], ["=SUM(A1)", "{{ 7 * 7 }}", "1,50"]),
    ],
)
def test_cells_become_their_declared_type(type, cells, values):
    assert [row["x"] for row in inputs(column(type, *cells))] == values


@pytest.mark.parametrize(
    ("type", "cells", "option", "values"),
    [
        ("number", ["1.234", "5"], "decimal_mark", {"point": 1.234, "comma": 1234}),
        ("integer", ["1,000"], "decimal_mark", {"point": 1000, "comma": 1}),
        ("number", ["1,234", "0.5", "0,5"], "decimal_mark", {"point": 1234}),
        ("date", ["01/02/2027"], "date_order", {"dmy": "2027-02-01", "mdy": "2027-01-02"}),
        ("date", ["01/02/2027", "13 Feb 2027", "2027-02-13"], "date_order", {"mdy": "2027-01-02"}),
        ("date", ["01/02/2027", "13/02/2027", "02/13/2027"], "date_order", {"dmy": "2027-02-01"}),
        ("date", ["31-Jan-85"], "short_years", {"2000s": "2085-01-31", "past": "1985-01-31"}),
    ],
)
def test_what_has_two_readings_is_asked(type, cells, option, values):
    assert f"Row 2, x: {cells[0]!r}" in column(type, *cells).questions[option].text
    assert {answer: column(type, *cells, **{option: answer}).rows[0].input["x"] for answer in values} == values


@pytest.mark.parametrize(
    ("type", "cells", "cause"),
    [
        ("number", ["1,23,4"], "must be a number"),
        ("number", ["10²"], "must be a number"),
        ("number", ["1e999"], "must be a number"),
        ("number", ["15%"], "percentage"),
        ("number", ["$5", "€5"], "mixes $ and €"),
        ("number", [""], "required"),
        ("integer", ["2,5"], "whole number"),
        ("text", ["1.23457E+15"], "rounded this long number"),
        ("date", ["31/02/2027"], "must be a date"),
        ("date", ["46418"], "must be a date"),
        ("date", ["2027-01-31 23:30"], "time of day"),
        ("list", ["a, b"], "must be JSON"),
    ],
)
def test_a_cell_that_cannot_be_read_says_why(type, cells, cause):
    assert cause in column(type, *cells).rows[0].errors["x"]


def test_a_value_that_contradicts_the_answer_is_an_error():
    assert "day first" in column("date", "02/13/2027", date_order="dmy").rows[0].errors["x"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("009,1,5,2027-01-31,x", "needs quotation marks"),
        ("009,1,5,2027-01-31,", "needs quotation marks"),
        ("Total,1236.5,,", "totals"),
        ("End of report", "one cell"),
    ],
)
def test_a_line_that_is_no_record_is_an_error_in_its_row(line, cause):
    *good, bad = read(CLEAN + line).rows
    assert [row.input for row in good] == ROWS
    assert bad.number == 4
    assert cause in bad.errors[""]


PAYMENTS = [DeclaredField(name="to", required=False), DeclaredField(name="amount", type="number")]


def totals_among(*lines):
    reading = read("\n".join(["to,amount,currency", "Acme,10.1,EUR", "Bolt,20.2,EUR", *lines]), PAYMENTS)
    return [row.number for row in reading.rows if "totals" in row.complaint]


@pytest.mark.parametrize("label", ["Total", "Total due:", "TOTAL (2 invoices)", "Totaal", "Gesamtergebnis", ""])
def test_a_row_that_adds_up_the_others_is_no_record_however_it_is_labelled(label):
    assert totals_among(f"{label},30.3,EUR") == [4]


def test_subtotals_are_no_records():
    assert totals_among("May Total,30.3,", "Core,1,", "Dart,2,", "June Total,3,", "Total 2027,33.3,") == [4, 7, 8]


@pytest.mark.parametrize("line", ["Total Tools Ltd,5,", "Core,30.3,EUR", ",5,EUR"])
def test_a_name_or_an_amount_alone_makes_no_total(line):
    assert totals_among(line) == []


def zipped(**parts):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, size in parts.items():
            archive.writestr(name, bytes(size))
    return packed.getvalue()


REFUSED = {
    "NUL character in line 5": lambda: CLEAN + "\0",
    "is empty": lambda: "\n,,\n",
    "no rows below it": lambda: "id,unit_price,due\n",
    "Row 4 has a quotation mark": lambda: CLEAN + '009,1,2027-01-31,"open\n010,1,2027-01-31,\n',
    "more than 50,000 rows": lambda: "id\n" + "1\n" * 50_001,
    "more than 500 columns": lambda: workbook(A=[HEADER, {"XFD": 1}]),
    "Which sheet": lambda: workbook(January=[HEADER, ["1"]], February=[HEADER, ["2"]]),
    "damaged": lambda: SAVED_AS["workbook"][:2000],
    "not an XLSX": lambda: zipped(letter=1),
    "unpacks to more than": lambda: zipped(sheet=100_000_001),
    "old .xls": lambda: b"\xd0\xcf\x11\xe0\xa1\xb1",
    "Is it the header": lambda: "007,1,2027-01-31\n008,2,2027-01-31\n",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_file_that_cannot_be_read_says_why(cause):
    with pytest.raises(Refusal, match=cause):
        read(REFUSED[cause]())


def test_a_missing_or_doubled_column_is_chosen_by_hand():
    content = "id,ID,cost,due\na,b,5,2027-01-31\n"
    problems = read(content).column_problems
    assert problems == {
        "id": "Columns A and B could each be 'id'. Choose one.",
        "unit_price": "No column is named 'Price'. Choose the one that holds it.",
    }
    chosen = read(content, columns={"id": 1, "unit_price": 2})
    assert inputs(chosen) == [{"id": "b", "unit_price": 5, "due": "2027-01-31", "note": None}]
    assert chosen.notes == ["Columns that no input uses: id.", "Inputs that have no column, and will be empty: note."]


def test_a_file_without_a_header_keeps_its_first_row():
    columns = {name: at for at, name in enumerate(HEADER)}
    assert inputs(read(CLEAN.partition("\n")[2], header_row=0, columns=columns)) == ROWS


def test_without_declared_fields_each_column_is_text():
    reading = read("Report\n\nCode;Total\n007;1,5\n008;2\n", [])
    assert inputs(reading) == [{"Code": "007", "Total": "1,5"}, {"Code": "008", "Total": "2"}]
    assert "as text" in reading.notes[0]
    assert reading.notes[1:] == ["Left out, above the header: row 1."]


def test_one_column_may_hold_decimal_commas():
    assert inputs(read("x\n1,5\n2\n", [DeclaredField(name="x", type="number")])) == [{"x": 1.5}, {"x": 2}]


@pytest.mark.parametrize(
    ("type", "cell", "number_format", "value"),
    [
        ("text", 42, '"INV-"0000', "INV-0042"),
        ("text", 12345678, r"000\-0000", "1234-5678"),
        ("text", 7.0, "General", "7"),
        ("text", 4.1, "0.00", "4.10"),
        ("text", 4, "0.0#", "4.0"),
        ("text", -4.1, "00.00", "-04.10"),
        ("text", 1250.5, '#,##0.00 "EUR";[Red]-#,##0.00 "EUR"', "1250.50"),
        ("text", 4.126, "0.00", "4.126"),
        ("text", 0.5, "0.00%", "0.5"),
        ("text", 42, '"v1.00-"0', "v1.00-42"),
        ("integer", 4, "0.000", 4),
        ("text", date(2027, 2, 1), "mm-dd-yy", "2027-02-01"),
        ("number", 1.234, "0.000", 1.234),
        ("number", 0.1 + 0.2, "0%", 0.3),
        ("boolean", True, "General", True),
    ],
)
def test_a_workbooks_own_values_need_no_question(type, cell, number_format, value):
    content = workbook({"A2": number_format}, Sheet=[["x"], [cell]])
    assert inputs(read(content, [DeclaredField(name="x", type=type)])) == [{"x": value}]


@pytest.mark.parametrize(
    ("cell", "cause"), [("#DIV/0!", "#DIV/0!"), ("=A2", "no saved result"), (4111111111111110, "rounded")]
)
def test_a_workbooks_lost_value_is_not_read_as_empty(cell, cause):
    [row] = read(workbook(Sheet=[HEADER, ["1", 2, "2027-01-31", cell]])).rows
    assert cause in row.errors["note"]


@pytest.mark.parametrize(
    ("other", "is_mixed"), [("[$£-809]#,##0.00", True), ('"$"0', True), ('0 "€"', False), ("[$-409]0.00", False)]
)
def test_currencies_in_a_workbooks_formats_must_not_be_mixed(other, is_mixed):
    content = workbook({"B2": "#,##0.00 [$€-407]", "B3": other}, Sheet=[["to", "amount"], ["Acme", 5], ["Bolt", 5.5]])
    assert ["mixes" in row.complaint for row in read(content, PAYMENTS).rows] == [is_mixed] * 2


def test_merged_cells_are_errors_and_hidden_rows_are_mentioned():
    book = load_workbook(io.BytesIO(workbook(Sheet=[["Orders"], HEADER, *[["1", 2, "2027-01-31", "Shared"]] * 3])))
    for cells in ("A1:D1", "D3:D4"):
        book.active.merge_cells(cells)
    book.active.row_dimensions[5].hidden = True
    book.save(saved := io.BytesIO())
    reading = read(saved.getvalue())
    merged = "note: The cell is merged with D3. Unmerge them and fill in each row."
    assert [row.complaint for row in reading.rows] == ["", merged, ""]
    assert "Hidden or filtered out in the sheet, but read like the others: row 5." in reading.notes


def test_unquoted_decimal_commas_in_every_row_are_not_taken_for_trailing_delimiters():
    reading = read("id,unit_price,note\na,1,5,\nb,2,25,\n", [each for each in FIELDS if each.name != "due"])
    assert ["needs quotation marks" in row.complaint for row in reading.rows] == [True, True]
