"""CSV for spreadsheets, in which text stays text."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from designer.common import jsontext
from designer.common.jsontext import Json


def _cell(value: Json) -> str:
    if not isinstance(value, str):
        return "" if value is None else jsontext.dump(value)
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) or value[:1] in ("\t", "\r") else value


def _pieces(rows: Iterator[Sequence[Json]]) -> Iterator[str]:
    yield "\ufeff"  # without it, Excel does not read UTF-8
    while some := list(islice(rows, 500)):
        text = io.StringIO()
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(_cell, row) for row in some)
        yield text.getvalue()


def csv_response(filename: str, rows: Iterable[Sequence[Json]]) -> StreamingHttpResponse:
    headers = {"Content-Disposition": str(content_disposition_header(True, filename))}
    return StreamingHttpResponse(_pieces(iter(rows)), content_type="text/csv; charset=utf-8", headers=headers)
