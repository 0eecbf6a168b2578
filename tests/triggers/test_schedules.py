from datetime import UTC, datetime, timedelta

from tests.support.documents import node
from tests.support.processes import eventually
from tests.triggers.helpers import add_trigger, change, orders, pause, runs_of, triggers_of, upload

INPUT = {"id": "1", "total": "5"}


def daily(client, workflow, ago=timedelta(hours=6), **settings):
    """A schedule whose last time was `ago`, so that its next is far off."""
    last = datetime.now(UTC) - ago
    return add_trigger(client, workflow, "schedule", cron=f"{last.minute} {last.hour} * * *", input=INPUT, **settings)


def make_due(deployment, schedules, ago=0, then=""):
    deployment.python(f"""
from datetime import timedelta
from django.utils import timezone
from designer.common.database import write_transaction
from designer.triggers.models import Trigger
with write_transaction():
    due = timezone.now() - timedelta(seconds={ago})
    Trigger.objects.filter(pk__in={[each["id"] for each in schedules]}, enabled=True).update(next_at=due)
{then}
""")


def after_tick(client, workflow, schedule):
    def ticked():
        [now] = [each for each in triggers_of(client, workflow) if each["id"] == schedule["id"]]
        return now["next_at"] == schedule["next_at"] and now

    return eventually(ticked)


SIX_MORE_SWEEPS = """
from concurrent.futures import ThreadPoolExecutor
from designer.triggers.schedules import fire_due
with ThreadPoolExecutor(6) as pool:
    list(pool.map(lambda _: fire_due(), range(6)))
"""


def test_racing_schedulers_start_one_run_a_tick_of_the_newest_version(stepwell):
    client = stepwell.designer
    workflow = client.publish(orders())
    schedules = [daily(client, workflow) for _ in range(15)]
    changed = orders(done=node("output", value="new"))
    client.expect(200, "PUT", f"/api/workflows/{workflow}/draft/", {"revision": 1, "document": changed})
    client.expect(201, "POST", f"/api/workflows/{workflow}/publish/")
    make_due(stepwell, schedules, then=SIX_MORE_SWEEPS)
    assert all(after_tick(client, workflow, schedule)["last_fired_at"] for schedule in schedules)
    runs = runs_of(client, workflow)
    assert [(run["trigger"], run["version_number"]) for run in runs] == [("schedule", 2)] * 15
    assert client.until(runs[0], "succeeded")["outputs"] == ["new"]


def test_after_downtime_each_rule_holds_and_a_broken_schedule_stops_no_other(own_single):
    client = own_single.designer
    workflow = client.publish(orders())
    broken, once, skipping = daily(client, workflow), daily(client, workflow), daily(client, workflow, missed="skip")
    barely_late = daily(client, workflow, timedelta(minutes=1), missed="skip")
    own_single.server.kill()
    spoil = f"Trigger.objects.filter(pk={broken['id']!r}).update(cron='x', next_at=due - timedelta(days=1))"
    make_due(own_single, [once, skipping, barely_late], ago=3 * 86_400, then=spoil)
    assert own_single.python("from designer.triggers.schedules import lag_seconds\nresult = lag_seconds()") > 86_400
    own_single.start()
    assert after_tick(client, workflow, once)["last_fired_at"]
    assert after_tick(client, workflow, barely_late)["last_fired_at"]
    assert "skips missed times" in after_tick(client, workflow, skipping)["problem"]
    assert len(runs_of(client, workflow)) == 2
    assert "five fields" in triggers_of(client, workflow)[0]["problem"]
    assert change(client, broken, cron="0 0 1 1 *")["problem"] == ""


def test_a_tick_that_cannot_run_passes_and_says_why(single):
    client = single.designer
    paused, outgrown = client.publish(orders()), client.publish(orders())
    held, unfit = daily(client, paused), daily(client, outgrown)
    pause(client, paused)
    stricter = orders(fields=[{"name": "id"}, {"name": "country"}])
    client.expect(200, "PUT", f"/api/workflows/{outgrown}/draft/", {"revision": 1, "document": stricter})
    client.expect(201, "POST", f"/api/workflows/{outgrown}/publish/")
    make_due(single, [held, unfit])
    assert after_tick(client, paused, held)["problem"] == ""
    assert "country: This is required" in after_tick(client, outgrown, unfit)["problem"]
    assert runs_of(client, paused) == runs_of(client, outgrown) == []
    assert change(client, unfit, enabled=False)["next_at"] is None
    assert "input.country" in change(client, unfit, 400, enabled=True)["fields"]


def test_the_preview_is_what_the_schedule_will_do(single):
    client = single.designer
    preview = client.read("/api/cron-preview/?cron=0 9 1 1 *&time_zone=Asia/Tokyo")
    assert "09:00" in preview["in_words"]
    assert [time[4:] for time in preview["times"]] == ["-01-01T00:00:00Z"] * 5
    workflow = client.publish(orders())
    schedule = add_trigger(client, workflow, "schedule", cron="0 9 1 1 *", time_zone="Asia/Tokyo", input=INPUT)
    assert schedule["next_at"] == preview["times"][0]
    assert change(client, schedule, time_zone="UTC")["next_at"].endswith("T09:00:00Z")
    assert "no such setting" in change(client, schedule, 400, is_public=True)["detail"]
    assert "cron" in add_trigger(client, workflow, "schedule", 400)["fields"]


def test_an_archived_workflows_triggers_do_not_fire(single):
    client = single.designer
    workflow = client.publish(orders())
    schedule = daily(client, workflow)
    webhook, form = add_trigger(client, workflow, "webhook"), add_trigger(client, workflow, "form")
    single.python(f"""
from designer.workflows.models import Workflow
Workflow.objects.filter(pk={workflow!r}).update(archived_at="2027-01-01T00:00Z")""")
    make_due(single, [schedule])
    assert after_tick(client, workflow, schedule)["last_fired_at"] is None
    assert "archived" in client.expect(409, "POST", webhook["path"], INPUT)["detail"]
    client.expect(409, "POST", f"/api{form['path']}/", {"input": INPUT})
    upload(client, workflow, "id,total\n1,1\n", 409)
    assert runs_of(client, workflow) == []
