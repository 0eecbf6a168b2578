"""The quick statements lean on Django's internals, so they are held to the ORM's own results."""

from datetime import timedelta

import pytest
from django.db.models import Model
from django.db.models.functions import Now

from designer.accounts.models import User
from designer.common.statements import FromNow, Prepared, insert_rows, update_row
from designer.workflows import drafts
from designer.workflows.models import Workflow
from tests.support.documents import approval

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


@pytest.mark.parametrize(
    "shape",
    [
        lambda rows: rows.select_related("published", "owner").defer("document", "owner__password"),
        lambda rows: rows.values_list("archived_at", "document", "id", "owner__is_active"),
        lambda rows: rows.values_list("created_at", flat=True),
    ],
)
def test_prepared_rows_are_the_ones_that_the_orm_gives(shape):
    user = User.objects.create(username="designer")
    drafts.create(approval(), user)
    drafts.publish(drafts.create(approval(), user), user)

    def owned_by(id):
        return shape(Workflow.objects.filter(owner=id).order_by("created_at"))

    def contents(row):
        if not isinstance(row, Model):
            return row
        related = {name: contents(value) for name, value in row._state.fields_cache.items()}
        return type(row), {**vars(row), "_state": (row._state.adding, row._state.db, related)}

    assert list(map(contents, Prepared(owned_by)(user.pk))) == list(map(contents, owned_by(user.pk)))
    assert len(owned_by(user.pk)) == 2
