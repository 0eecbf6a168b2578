from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from designer.common.errors import InvalidFields
from designer.triggers.cron import in_words, next_time

ZONE = "America/New_York"


def ticks(cron, start, count):
    """As the sweep finds them: each from the one before."""
    moment, found = datetime.fromisoformat(start).replace(tzinfo=UTC), []
    for _ in range(count):
        moment = next_time(cron, ZONE, moment)
        found.append(f"{moment.astimezone(ZoneInfo(ZONE)):%d %H:%M %Z}")
    return found


@pytest.mark.parametrize(
    ("cron", "start", "times"),
    [
        ("30 1 * * *", "2027-03-13T05:00", ["13 01:30 EST", "14 01:30 EST", "15 01:30 EDT"]),
        ("30 2 * * *", "2027-03-13T05:00", ["13 02:30 EST", "14 03:00 EDT", "15 02:30 EDT"]),
        ("0 16 * * *", "2027-03-13T05:00", ["13 16:00 EST", "14 16:00 EDT", "15 16:00 EDT"]),
        ("30 1 * * *", "2027-11-06T04:00", ["06 01:30 EDT", "07 01:30 EDT", "08 01:30 EST"]),
        ("30 2 * * *", "2027-11-06T04:00", ["06 02:30 EDT", "07 02:30 EST", "08 02:30 EST"]),
        ("0 16 * * *", "2027-11-06T04:00", ["06 16:00 EDT", "07 16:00 EST", "08 16:00 EST"]),
        ("30 * * * *", "2027-11-07T05:00", ["07 01:30 EDT", "07 01:30 EST", "07 02:30 EST"]),
        ("30 1 * * *", "2027-11-07T06:10", ["08 01:30 EST"]),  # asked during the hour's second pass
    ],
)
def test_a_skipped_time_runs_after_the_gap_and_a_repeated_one_runs_once(cron, start, times):
    assert ticks(cron, start, len(times)) == times


@pytest.mark.parametrize(
    ("cron", "zone", "cause"),
    [
        ("* * * * * *", "UTC", "five fields"),
        ("61 * * * *", "UTC", "minute field"),
        ("0 0 30 2 *", "UTC", "day-of-month field"),
        ("0 0 */30 2 5#3", "UTC", "No day matches"),
        ("0 0 * * *", "../zone", "not a time zone"),
    ],
)
def test_a_schedule_that_could_never_fire_is_refused(cron, zone, cause):
    with pytest.raises(InvalidFields, match=cause):
        next_time(cron, zone, datetime.now(UTC))


@pytest.mark.parametrize("cron", ["*/90 * * * *", "0 */36 * * *", "0 0 1/45 * *", "0 0 1 */18 *", "0 9 * * 1,*/14"])
def test_a_step_that_is_longer_than_its_field_is_refused(cron):
    with pytest.raises(InvalidFields, match="starts again"):
        next_time(cron, "UTC", datetime.now(UTC))


@pytest.mark.parametrize(
    ("cron", "words"),
    [
        ("0 9 31 * *", "At 09:00 on the 31st day of every month"),
        ("0 9 11,12,22,23 * *", "At 09:00 on the 11th, the 12th, the 22nd, and the 23rd day of month"),
        ("*/60 */24 * * *", "Every 60th minute past every 24th hour"),
        ("0 9 1/1 * MON", "At 09:00 every day"),
        ("0 9 1-31 * 1", "At 09:00 every day"),
        ("0 9 1 * 0-7", "At 09:00 every day"),
        ("0 9 * * 1", "At 09:00 on Monday"),
    ],
)
def test_the_words_say_when_it_runs(cron, words):
    assert in_words(cron) == words
