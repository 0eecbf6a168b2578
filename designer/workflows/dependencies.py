"""What a document needs from the rest of the installation, which can change after it is published."""

from collections.abc import Iterator
from functools import cache
from uuid import UUID

from designer.common.errors import Conflict
from designer.common.jsontext import Json
from designer.workflows.compiler import compile_analysis, compiled_version
from designer.workflows.document import read_document
from designer.workflows.field_types import FieldTypes
from designer.workflows.models import Workflow
from designer.workflows.validation import Analysis, Problem


def _published(workflow_ids: set[UUID]) -> dict[UUID, UUID]:
    rows = Workflow.objects.filter(pk__in=workflow_ids).values_list("pk", "published")
    return {id: version for id, version in rows if version is not None}


def _further_problems(analysis: Analysis) -> Iterator[Problem]:
    published = _published({id for needs in analysis.needs.values() for id in needs.workflows})
    inputs = {id: compiled_version(version).start.fields for id, version in published.items()}
    yield from FieldTypes(analysis).problems(inputs)
    checked = cache(lambda find_problem, arguments: find_problem(*arguments))  # many nodes share one connection
    for node, needs in analysis.needs.items():
        if needs.workflows - published.keys():
            yield Problem("The workflow that it runs does not exist or has not been published.", node)
        for setting, find_problem, arguments in needs.checks:
            if (message := checked(find_problem, arguments)) is not None:
                yield Problem(message, node, setting=setting)


def _analysed(document: Json) -> Analysis:
    analysis = Analysis(read_document(document))
    analysis.problems += _further_problems(analysis)
    return analysis


def problems_of(document: Json) -> list[Problem]:
    return _analysed(document).problems


def require_runnable(document: Json) -> None:
    compile_analysis(_analysed(document))


def pin_called_versions(version_id: UUID) -> dict[str, str]:
    """The published version, as of now, of each workflow that a run could come to call."""
    pinned: dict[UUID, UUID] = {}
    wanted = set(compiled_version(version_id).calls)
    while wanted:
        found = _published(wanted)
        if gone := wanted - found.keys():
            raise Conflict(f"It calls the workflow {min(gone)}, which is no longer published.")
        pinned |= found
        wanted = {id for version in found.values() for id in compiled_version(version).calls} - pinned.keys()
    return {str(workflow): str(version) for workflow, version in pinned.items()}
