"""Give each of the operator's Python workflows a published workflow, so that it is started like any other."""

import logging

from designer.accounts.models import Role, User
from designer.catalog.discovery import Found
from designer.catalog.models import PythonWorkflow
from designer.catalog.python_nodes import input_shapes
from designer.common.database import write_transaction
from designer.common.errors import Refusal
from designer.common.jsontext import Json
from designer.nodes.schemas import fits_a_form
from designer.runs import sweep
from designer.workflows import drafts

logger = logging.getLogger(__name__)

unlisted: list[Found] = []


def _document(found: Found) -> Json:
    shapes = input_shapes(found.build())
    has_form = len(shapes) == 1 and fits_a_form(shapes[0].schema)
    fields = [field.model_dump(exclude_defaults=True) for field in shapes[0].fields] if has_form else []
    return {
        "format": 1,
        "name": found.label,
        "description": found.description,
        "nodes": [
            {"id": "start", "kind": "start", "position": {"x": 0, "y": 0}, "config": {"fields": fields}},
            {"id": "python", "kind": found.kind, "position": {"x": 260, "y": 0}},
            {"id": "done", "kind": "output", "position": {"x": 520, "y": 0}},
        ],
        "edges": [{"from": "start", "to": "python"}, {"from": "python", "to": "done"}],
    }


def _list(found: Found, owner: User) -> None:
    document = _document(found)
    with write_transaction():
        listed, is_new = PythonWorkflow.objects.select_for_update().get_or_create(
            kind=found.kind, defaults={"document": document}
        )
        workflow = listed.workflow
        if is_new:
            workflow = drafts.create(document, owner)
        elif workflow is not None and workflow.document == listed.document != document:
            workflow = drafts.save(workflow.pk, workflow.revision, document, workflow.owner)
        else:
            return
        drafts.publish(workflow, workflow.owner)
        listed.workflow, listed.document = workflow, document
        listed.save()


def list_python_workflows() -> float:
    """For the sweep, since a workflow needs an owner and a new installation has no user yet."""
    if unlisted:
        designers = User.objects.filter(is_active=True, role__in=(Role.ADMIN, Role.DESIGNER))
        if (owner := designers.order_by("role", "pk").first()) is not None:
            while unlisted:
                try:
                    _list(unlisted[-1], owner)
                except Refusal as refusal:  # trying again would not help, and it is still in the palette
                    logger.warning("No workflow could be made for %s: %s", unlisted[-1].kind, refusal)
                unlisted.pop()
    return sweep.INTERVAL
