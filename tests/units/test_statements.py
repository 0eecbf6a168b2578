"""The quick statements lean on Django's internals, so they are held to the ORM's own results."""

from datetime import timedelta

import pytest
from django.db.models.functions import Now

from designer.accounts.models import User
from designer.common.statements import FromNow, Prepared, insert_rows, update_row
from designer.workflows.models import Workflow

pytestmark = pytest.mark.django_db


def test_they_agree_with_the_orm():
    user = User.objects.create(username="designer")
    rows = [Workflow(name=name, document={"n": 2**70}, owner=user, updated_by=user) for name in ("50%", "it's")]
    insert_rows(rows)

    @Prepared
    def named(id, name):
        return Workflow.objects.select_related("owner").filter(id=id, name=name).annotate(now=Now())

    assert update_row(Workflow, {"id": rows[1].id, "revision": 1}, {"document": None, "updated_at": FromNow(90)})
    assert not update_row(Workflow, {"id": rows[0].id, "revision": 2}, {"name": "changed"})
    first, second = (named.one(row.id, row.name) for row in rows)
    assert (first.document, first.owner, first.created_at) == ({"n": 2**70}, user, rows[0].created_at)
    assert second.document is None
    assert timedelta(seconds=60) < second.updated_at - second.now <= timedelta(seconds=90)
    assert named(rows[0].id, rows[1].name) == []
