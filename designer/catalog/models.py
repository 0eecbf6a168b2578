from django.db import models

from designer.common.fields import JSONTextField
from designer.workflows.models import Workflow


class PythonWorkflow(models.Model):
    """The workflow that was made to start one of the operator's. If people delete it, it is not made again."""

    kind = models.CharField(max_length=200, primary_key=True)
    workflow = models.ForeignKey(Workflow, models.SET_NULL, null=True, related_name="+")
    document = JSONTextField()  # as it was made, to tell whether people have edited it since
