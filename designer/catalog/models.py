from django.db import models

from designer.common.fields import JSONTextField
from designer.runs.models import Run
from designer.workflows.models import Workflow


class PythonWorkflow(models.Model):
    """The workflow that was made to start one of the operator's. If people delete it, it is not made again."""

    kind = models.CharField(max_length=200, primary_key=True)
    workflow = models.ForeignKey(Workflow, models.SET_NULL, null=True, related_name="+")
    document = JSONTextField()  # as it was made, to tell whether people have edited it since


class CallbackState(models.Model):
    """One callback address, from its first POST or its node's first wait, whichever comes first."""

    id = models.UUIDField(primary_key=True)
    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    visit = models.PositiveIntegerField(null=True)
    wait_id = models.UUIDField(null=True)
    received_at = models.DateTimeField(null=True)
    early_body = JSONTextField(default=None)  # until its node waits
