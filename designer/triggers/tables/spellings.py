"""Numbers and dates as people write them. Each function gives every reading that a text has, by convention."""

import calendar
import math
import re
import unicodedata
from contextlib import suppress
from datetime import date
from decimal import Decimal

_PUNCTUATION = str.maketrans("\N{MINUS SIGN}\N{EN DASH}\N{RIGHT SINGLE QUOTATION MARK}", "--'")
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_PLAIN = _PUNCTUATION | _FULL_WIDTH  # NFKC would also turn 10² into 102
_CURRENCY = re.compile(r"(?:US|[ACR])?\$|[€£¥₹₩₽₺₪]|\b(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN)\b")


def _number_pattern(decimal: str, group: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<group>[{group} '])(?:\d{{3}}(?P=group))*\d{{3}}"
    lakhs = rf"[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}"
    return re.compile(
        rf"(?=[{decimal}]?\d)(?P<whole>\d*|{grouped}|{lakhs})(?:[{decimal}](?P<part>\d*))?(?P<power>[eE][+-]?\d{{1,3}})?",
        re.ASCII,
    )


_NUMBERS = {"point": _number_pattern(".", ","), "comma": _number_pattern(",", ".")}


def currency_of(text: str) -> str:
    return found[0] if (found := _CURRENCY.search(text)) else ""


def number_readings(text: str) -> dict[str, int | float]:
    if len(text) > 100:
        return {}
    text = _CURRENCY.sub("", text.translate(_PLAIN), 1)
    text = re.sub(r"\s", " ", text).strip()
    text = re.sub(r"(?<=\d[.,])--?$", "", text)  # 1.250,- has a dash for its cents, and is not negative
    negative = re.fullmatch(r"-(.*)|(.*)-|\((.*)\)", text)
    digits = ("".join(negative.groups("")) if negative else text.removeprefix("+")).strip()
    readings: dict[str, int | float] = {}
    for mark, pattern in _NUMBERS.items():
        if found := pattern.fullmatch(digits):
            whole, part = re.sub(r"\D", "", found["whole"]) or "0", found["part"] or ""
            exact = Decimal(f"{'-' if negative else ''}{whole}.{part}{found['power'] or ''}")
            if math.isfinite(exact):
                readings[mark] = int(exact) if exact == exact.to_integral_value() else float(exact)
    return readings


_MONTHS = {
    spelling: number
    for number, name in enumerate(calendar.month_name)
    for spelling in (name.lower(), name[:3].lower(), name[:4].lower())
    if number
}
_WEEKDAYS = {spelling for name in calendar.day_name for spelling in (name.lower(), name[:3].lower())}
_TIME = re.compile(r"(?:T|,? +)(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)?)(?: ?(?:Z|UTC|[+-]\d\d:?\d\d))?$", re.I)
_MIDNIGHT = re.compile(r"[0:.]+|12[0:.]+ ?AM", re.I)


def date_readings(text: str) -> dict[str, tuple[int, int, int]]:
    """(year, month, day) by order. A year below 100 was written with two digits."""
    text = unicodedata.normalize("NFKC", text)
    if time := _TIME.search(text[:100]):
        if not _MIDNIGHT.fullmatch(time[1]):
            raise ValueError(f"{text[:40]!r} has a time of day, which a date would lose.")
        text = text[: time.start()]
    if compact := re.fullmatch(r"((?:19|20)\d\d)(\d\d)(\d\d)", text):
        text = "-".join(compact.groups())
    words = re.split(r"[\s,./-]+", re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", text.lower()).strip(". "))
    parts = [word for word in words if word not in _WEEKDAYS]
    if len(parts) != 3:
        return {}
    # Only computers write two-digit years first, and they use neither dots nor the names of months.
    year_first = len(parts[0]) == 4 or re.fullmatch(r"\d\d-\d\d-\d\d", text)
    readings = {}
    for order in ("dmy", "mdy", "ymd") if year_first else ("dmy", "mdy"):
        year, month, day = (parts[order.index(letter)] for letter in "ymd")
        if re.fullmatch(r"\d\d|[1-9]\d{3}", year) and re.fullmatch(r"\d\d?", day):
            with suppress(ValueError, OverflowError):
                reading = int(year), _MONTHS.get(month) or int(month), int(day)
                date(reading[0] if len(year) == 4 else 2000 + reading[0], *reading[1:])
                readings[order] = reading
    return readings
