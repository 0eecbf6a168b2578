"""Cron expressions in a time zone. Every moment that goes in or out is in UTC."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from designer.common.errors import InvalidFields

_FIELD_SIZES = {"minute": 60, "hour": 24, "day-of-month": 31, "month": 12, "day-of-week": 7}
_ENDINGS = {"1": "st", "2": "nd", "3": "rd"}


@cache
def _zones() -> set[str]:
    return available_timezones() - {"Factory", "localtime"}  # files beside the zones, which name no place


def _iterator(cron: str, time_zone: str, start: datetime) -> CronSim:
    if len(cron.split()) != 5:
        raise InvalidFields({"cron": "Write five fields: minute, hour, day of month, month and day of week."})
    if time_zone not in _zones():
        raise InvalidFields({"time_zone": "This is not a time zone. Write one like Europe/Paris or UTC."})
    try:
        times = CronSim(cron, start.astimezone(ZoneInfo(time_zone)))
    except CronSimError as error:
        raise InvalidFields({"cron": f"The {str(error).removeprefix('Bad ')} field is not valid."}) from error
    for (name, size), field in zip(_FIELD_SIZES.items(), cron.split(), strict=True):
        if any(int(step) > size for step in re.findall(r"/(\d+)", field)):  # */90 would run every 60 minutes
            raise InvalidFields({"cron": f"The {name} field starts again after {size}, so no step can be longer."})
    return times


def times_after(cron: str, time_zone: str, moment: datetime) -> Iterator[datetime]:
    # From the second pass of a repeated hour, the library gives the first pass's times, which are over.
    return (time for local in _iterator(cron, time_zone, moment) if (time := local.astimezone(UTC)) > moment)


def next_time(cron: str, time_zone: str, moment: datetime) -> datetime:
    time = next(times_after(cron, time_zone, moment), None)
    if time is None:
        raise InvalidFields({"cron": "No day matches this."})
    return time


def in_words(cron: str) -> str:
    times = _iterator(cron, "UTC", datetime.now(UTC))
    weekdays = {day % 7 for day in times.weekdays if isinstance(day, int)}
    # When either day field may match, a full one such as 1/1 means every day. The library would name only the other.
    if not times.day_and and (times.days >= set(range(1, 32)) or len(weekdays) == 7):
        minute, hour, _, month, _ = cron.split()
        return in_words(f"{minute} {hour} * {month} *")
    return re.sub(r"(?<=[2-9])([123])th\b", lambda last: last[1] + _ENDINGS[last[1]], times.explain())  # its "31th"
