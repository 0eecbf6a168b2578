"""Retention removes whole families that have ended, and nothing else."""

import pytest
from django.apps import apps
from django.db.models import CASCADE

from designer.runs.models import Run
from tests.support.documents import approval, document, node, switch
from tests.support.processes import eventually
from tests.triggers.helpers import batch_when, order_rows, orders, upload

AGE = """
from datetime import timedelta
from django.db.models import F
from designer.runs.models import Run
from designer.triggers.models import Batch
from designer.operations.retention import remove_old_runs
month = timedelta(days=30)
Run.objects.exclude(pk={recent!r}).update(created_at=F("created_at") - month, finished_at=F("finished_at") - month)
Run.objects.filter(pk={recent!r}).update(created_at=F("created_at") - month)
Batch.objects.update(created_at=F("created_at") - month)
before = Run.objects.count()
remove_old_runs()
result = before - Run.objects.count()
"""
LEFT = """
from designer.operations.models import Removal
from designer.runs.models import Run, Window
from designer.reviews.models import Review
result = [model.objects.count() for model in (Run, Review, Removal)]
result.append(Window.objects.filter(key__startswith="batch:").count())
"""


def items():
    """Items that are true wait for a review."""
    inside = {"which": switch(ask="input"), "check": node("review"), "result": node("output")}
    return document(
        "start > loop > done; loop:item > which:default > result; which:ask > check:approve > result",
        loop=node("for_each"),
        **{id: {**step, "parent": "loop"} for id, step in inside.items()},
    )


@pytest.mark.timeout(400)
@pytest.mark.parametrize("set_up", ["own_single", "own_cluster"])
def test_old_families_go_and_whatever_is_unfinished_or_recent_stays(request, set_up):
    server = request.getfixturevalue(set_up)
    designer, reviewer = server.designer, server.reviewer
    large = designer.until(designer.run(items(), [False] * 105), "succeeded", 90)
    decided, recent, waiting = (designer.run(approval(), "x" * 50_000) for _ in range(3))
    for run in (decided, recent):
        reviewer.decide(reviewer.reviews(run)[0])
        designer.until(run, "succeeded")
    half_done = designer.run(items(), [False, True])
    workflow = designer.publish(
        orders(
            "start > which:default > done; which:ask > check", which=switch(ask="input.total > 1"), check=node("review")
        )
    )
    finished = batch_when(designer, upload(designer, workflow, order_rows(2)), "finished")
    unfinished = upload(designer, workflow, order_rows(3))
    eventually(lambda: len(reviewer.read("/api/reviews/?status=open")["results"]) == 3)
    assert batch_when(designer, unfinished, "waiting")["counts"]["succeeded"] == 2
    counted = designer.read("/api/dashboard/?range=90d")["runs"]

    server.kill()
    assert server.python(AGE.format(recent=recent["id"])) == 0  # it is off unless asked for
    server.environment["STEPWELL_RETENTION_DAYS"] = "7"
    server.start()
    eventually(lambda: server.python(LEFT) == [8, 4, 0, 1], 60)

    gone = [f"runs/{large['id']}", f"runs/{decided['id']}", f"batches/{finished['id']}"]
    assert [designer.get(f"/api/{path}/").status_code for path in gone] == [404] * 3
    assert designer.read("/api/dashboard/?range=90d")["runs"] == counted
    for review in reviewer.read("/api/reviews/?status=open")["results"]:
        reviewer.decide(review)
    assert designer.until(half_done, "succeeded")["outputs"] == [[False, True]]
    assert designer.until(waiting, "succeeded")["outputs"] == designer.reload(recent)["outputs"] == ["x" * 50_000]
    assert batch_when(designer, unfinished, "finished")["counts"]["succeeded"] == 3
    assert "Traceback" not in server.logs()


def test_whatever_refers_to_a_run_goes_with_it():
    doomed, fields = {Run}, [field for model in apps.get_models() for field in model._meta.concrete_fields]
    while referring := [f for f in fields if f.related_model in doomed and f.model not in doomed]:
        assert [str(field) for field in referring if field.remote_field.on_delete is not CASCADE] == []
        doomed |= {field.model for field in referring}
    assert len(doomed) > 5
