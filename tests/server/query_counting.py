"""Runs in a deployment's shell, with no server: stores rows of every kind, and counts the queries of requests."""

from uuid import uuid4

from django.conf import settings
from django.contrib.auth.models import Group
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from designer.accounts import invitations, tokens
from designer.accounts.models import User
from designer.common.database import write_transaction
from designer.common.schema import migrate_if_needed
from designer.connections.models import Connection
from designer.dashboard import facts
from designer.dashboard.models import Heartbeat
from designer.nodes.payload import INLINE_BYTES, Payload
from designer.nodes.review_request import Outcome
from designer.notices import digests
from designer.notices.models import Channel
from designer.reviews.assignments import Assignment
from designer.reviews.models import Action, Activity, Decision, Review
from designer.runs import events, values
from designer.runs.hooks import NodeFigure, TokenCount
from designer.runs.models import ChildGroup, Run, Wait
from designer.triggers import editing, pausing
from designer.triggers.models import Batch
from designer.workflows import drafts
from tests.support.documents import approval


def _published(user):
    workflow = drafts.create({**approval(), "name": user.username}, user)
    drafts.publish(workflow, user)
    workflow.refresh_from_db()
    return workflow


def _with_note(workflow, user):
    nodes = [*workflow.document["nodes"], {"id": user.username, "kind": "note"}]
    return drafts.save(workflow.pk, workflow.revision, {**workflow.document, "nodes": nodes}, user)


def _run(workflow, user, **columns):
    columns = {"status": "waiting", "input_ref": "{}", **columns}
    return Run.objects.create(workflow=workflow, version=workflow.published, started_by=user, **columns)


def _wait(run):
    return Wait.objects.create(id=uuid4(), run=run, node="check", kind="timer")


def _large_output(run, family):
    """Too large to be stored in its event."""
    payload = Payload.of({"text": uuid4().hex + "x" * INLINE_BYTES})
    values.store(family.pk, [payload])
    events.append(run.pk, run.last_seq, [events.event("output", "done", payload)], run.status, [payload.ref])
    run.last_seq += 1
    run.save()


def _review(run, **columns):
    outcomes = [Outcome(name="approve").model_dump()]
    fixed = {"node": "check", "title": "Pay?", "outcomes": outcomes, "editable": None, "data": {"total": 1}}
    return Review.objects.create(id=uuid4(), run=run, workflow=run.workflow, **fixed, **columns)


def _decided(run, user, **columns):
    return _review(run, status="decided", outcome="approve", decided_by=user, closed_at=timezone.now(), **columns)


def _add_history(review, user):
    Activity.objects.create(review=review, user=user, action=Action.COMMENTED, text="Why?")
    Decision.objects.create(review=review, user=user, revision=1, outcome="approve", comment="Fine.", changes=[])


def _batch(workflow, user):
    return Batch.objects.create(
        workflow=workflow, version=workflow.published, name="rows.csv", concurrency=1, total=0, started_by=user
    )


class Rows:
    """One workflow, draft, run, review and batch, whose own lists grow along with the installation's."""

    def __init__(self):
        self.admin = User.objects.create(username="admin", role="admin")
        self.workflow, self.draft = _published(self.admin), _published(self.admin)
        self.run = _run(self.workflow, self.admin)
        self.items = ChildGroup.objects.create(
            parent=self.run, wait=_wait(self.run), visit=1, total=0, concurrency=1, stop_on_failure=True
        )
        self.review = _review(self.run, visit=1000)
        self.batch = _batch(self.workflow, self.admin)
        self.group = Group.objects.create(name="Everyone")

    def add(self, number):
        """Each list gains a row that shares no person, group, workflow or run with its others."""
        user = User.objects.create(username=f"user{number}", role="designer")
        group = Group.objects.create(name=f"Group {number}")
        user.groups.add(group, self.group)
        tokens.create_token(user, "Script")
        invitations.invite("viewer", user, groups=[group])
        Connection.objects.create(name=user.username, kind="http", config={}, owner=user)
        channel = Channel.objects.create(name=user.username, url="http://127.0.0.1:1/", kinds=[], group=group)
        for destination in (user, channel):
            digests.trial().message_to(destination).save()
        Heartbeat.objects.create(name=number, started_at=timezone.now(), seen_at=timezone.now(), load=0, capacity=2)
        self._add_workflow(user, group)
        self._add_to_own_lists(number, user, group)

    def _add_workflow(self, user, group):
        workflow = _published(user)
        pausing.set_paused(workflow.pk, True, user)
        run = _run(workflow, user, source_id=_batch(workflow, user).pk)
        facts.measured(run, [NodeFigure("check", 1, True)], [TokenCount("check", user.username, 1, 1)])
        assignment = Assignment().plus([user], [group]).store()
        _add_history(_review(run, assignment=assignment, claimed_by=user), user)
        _add_history(_decided(run, user, assignment=assignment), user)

    def _add_to_own_lists(self, number, user, group):
        self.workflow = _with_note(self.workflow, user)
        drafts.publish(self.workflow, user)
        self.draft = _with_note(self.draft, user)
        self.workflow.refresh_from_db()
        editing.create(self.workflow.pk, "webhook", {}, user)
        _wait(self.run)
        _large_output(self.run, self.run)
        _run(self.workflow, user, parent=self.run, root_id=self.run.pk, group=self.items, depth=1, position=number)
        row = _run(self.workflow, user, source_id=self.batch.pk, position=number + 2, status="succeeded")
        _large_output(row, row)
        _add_history(_decided(self.run, user, visit=number), user)
        _add_history(self.review, user)
        self.review.assignment = Assignment.load(self.review.assignment).plus([user], [group]).store()
        self.review.created_at = timezone.now()  # after its earlier rounds
        self.review.save()


def _measure(path, token):
    headers = {"Authorization": f"Bearer {settings.METRICS_TOKEN if path == '/metrics' else token}"}
    client = Client(headers={"Host": "localhost", **headers})
    client.get(path)  # fills caches, and notes the token's use
    with CaptureQueriesContext(connection) as queries:
        response = client.get(path)
        body = response.getvalue().decode()
    assert response.status_code == 200, f"{path}: {response.status_code} {body}"
    return {"queries": len(queries), "values": body.count(",")}


def measure(paths, sizes):
    """For each size and path: the number of queries, and of values in the JSON, CSV or metrics."""
    migrate_if_needed()
    with write_transaction():
        rows = Rows()
    token, found = tokens.create_token(rows.admin, "Tests"), []
    ids = {name: getattr(rows, name).pk for name in ("workflow", "draft", "run", "review", "batch")}
    for before, size in zip([0, *sizes], sizes, strict=False):
        with write_transaction():
            for number in range(before, size):
                rows.add(number)
        found.append({path: _measure(path.format(**ids), token) for path in paths})
    return found
