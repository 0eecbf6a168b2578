from django.db import models

from designer.common.fields import JSONTextField


class Fact(models.Model):
    """What one commit adds to the figures, until the sweep folds it into rollups. It is never updated."""

    entry = JSONTextField()  # [workflow id, when its run started, tally]


class Rollup(models.Model):
    """One workflow's tally for one stretch of time. Rollups outlive their runs."""

    seconds = models.PositiveIntegerField()  # the stretch's length; 0 for all time
    start = models.BigIntegerField()  # in seconds since 1970
    workflow_id = models.UUIDField()
    tally = JSONTextField(default=dict)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["seconds", "start", "workflow_id"], name="one_rollup_per_stretch")
        ]


class Folding(models.Model):
    """One row. Whoever holds its lock is the only one who changes rollups."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    reviews_until = models.DateTimeField()  # those that closed later are not in the rollups


class Heartbeat(models.Model):
    name = models.CharField(max_length=255, primary_key=True)
    started_at = models.DateTimeField()
    seen_at = models.DateTimeField()  # on the database's clock
    load = models.PositiveIntegerField()
    capacity = models.PositiveIntegerField()
