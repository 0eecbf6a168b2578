"""How one file writes numbers and dates. Values that have only one reading settle those that have two."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date
from functools import cache
from typing import Generic, TypeVar

from django.utils import timezone

from designer.triggers.tables import spellings
from designer.triggers.tables.options import Options, Question

T = TypeVar("T")

_MARKS = {"point": "The decimal mark is a point", "comma": "The decimal mark is a comma"}
_ORDERS = {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}


class Undecided(Exception):
    def __init__(self, option: str, text: str, answers: dict[str, str]) -> None:
        self.question = Question(option, text, answers)


class _Convention(Generic[T]):
    def __init__(
        self,
        readings: Callable[[str], dict[str, T]],
        texts: Iterable[str],
        chosen: str | None,
        is_neutral: Callable[[str], bool],
    ) -> None:
        self._readings, self._chosen, self._is_neutral = cache(readings), chosen, is_neutral
        self._shown: set[frozenset[str]] = set()
        for text in texts:
            with suppress(ValueError):
                if (possible := self._readings(text)) and not is_neutral(text):
                    self._shown.add(frozenset(possible))
        self._fitting = frozenset.intersection(*self._shown) if self._shown else frozenset()

    def narrow(self, text: str) -> dict[str, T]:
        """The readings of `text` that the file, or its uploader, leaves open."""
        possible = self._readings(text)
        if not possible or self._is_neutral(text):
            return possible
        allowed = {self._chosen} if self._chosen else self._fitting or possible.keys()
        if remaining := {name: value for name, value in possible.items() if name in allowed}:
            return remaining
        said = (_MARKS | _ORDERS)[str(self._chosen)].lower()
        raise ValueError(f"{text[:40]!r} does not fit the answer that was given: {said}.")


def _shows_no_order(text: str) -> bool:
    """2027-01-31 and 31 Jan 2027 say nothing about how the same file means 01/02/2027."""
    return text[:4].isdigit() or any(letter.isalpha() for letter in text.split(":")[0].rstrip("T0123456789"))


class Conventions:
    def __init__(self, numbers: Iterable[str], dates: Iterable[str], options: Options) -> None:
        self._numbers = _Convention(spellings.number_readings, numbers, options.decimal_mark, str.isdigit)
        self._dates = _Convention(spellings.date_readings, dates, options.date_order, _shows_no_order)
        self._short_years = options.short_years

    def number(self, text: str) -> int | float | None:
        readings = self._numbers.narrow(text)
        if len(set(readings.values())) > 1:
            answers = {mark: f"{_MARKS[mark]}: {_in_words(value)}" for mark, value in readings.items()}
            raise Undecided("decimal_mark", f"{text!r} could have a decimal mark or a thousands separator.", answers)
        return next(iter(readings.values()), None)

    def date(self, text: str) -> str | None:
        readings = self._dates.narrow(text)
        if len(set(readings.values())) > 1:
            days = {
                order: f"{day} {date(2000, month, 1):%B} {year:02}" for order, (year, month, day) in readings.items()
            }
            answers = {order: f"{_ORDERS[order]}: {day}" for order, day in days.items()}
            raise Undecided("date_order", f"{text!r} could be {' or '.join(days.values())}.", answers)
        for year, month, day in readings.values():
            return date(year if year >= 100 else self._full_year(year, text), month, day).isoformat()
        return None

    def _full_year(self, year: int, text: str) -> int:
        if self._short_years is None:
            answers = {"2000s": "All years are 2000 or later", "past": "No year is in the future"}
            raise Undecided("short_years", f"{text!r} has a year of two digits, so its century is unknown.", answers)
        return year + (1900 if self._short_years == "past" and 2000 + year > timezone.now().year else 2000)


def _in_words(value: int | float) -> str:
    return f"between {int(value // 1)} and {int(value // 1) + 1}" if value % 1 else str(value)
