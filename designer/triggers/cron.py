"""Cron expressions in a time zone. Every moment that goes in or out is in UTC."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from designer.common.errors import InvalidFields


@cache
def _zones() -> set[str]:
    return available_timezones() - {"Factory", "localtime"}  # files beside the zones, which name no place


def _iterator(cron: str, time_zone: str, start: datetime) -> CronSim:
    if len(cron.split()) != 5:
        raise InvalidFields({"cron": "Write five fields: minute, hour, day of month, month and day of week."})
    if time_zone not in _zones():
        raise InvalidFields({"time_zone": "This is not a time zone. Write one like Europe/Paris or UTC."})
    try:
        return CronSim(cron, start.astimezone(ZoneInfo(time_zone)))
    except CronSimError as error:
        raise InvalidFields({"cron": f"The {str(error).removeprefix('Bad ')} field is not valid."}) from error


def times_after(cron: str, time_zone: str, moment: datetime) -> Iterator[datetime]:
    # From the second pass of a repeated hour, the library gives the first pass's times, which are over.
    return (time for local in _iterator(cron, time_zone, moment) if (time := local.astimezone(UTC)) > moment)


def next_time(cron: str, time_zone: str, moment: datetime) -> datetime:
    time = next(times_after(cron, time_zone, moment), None)
    if time is None:
        raise InvalidFields({"cron": "No day matches this."})
    return time


def in_words(cron: str) -> str:
    return _iterator(cron, "UTC", datetime.now(UTC)).explain()
