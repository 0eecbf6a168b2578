"""What unfinished runs still need. Each is pinned to versions that may no longer be the published ones."""

from uuid import UUID

from designer.runs.models import UNFINISHED, Run
from designer.workflows.models import Version

_MOST_NAMED = 10


def runs_using(connection: UUID) -> list[str]:
    pinned = Run.objects.filter(status__in=UNFINISHED).values_list("version", "called_versions").distinct()
    ids = {UUID(str(id)) for own, called in pinned for id in (own, *called.values())}
    using = Version.objects.filter(pk__in=ids, document__icontains=str(connection)).order_by("workflow__name", "number")
    return [
        f"unfinished runs of {name} ({'a test' if number is None else f'version {number}'})"
        for name, number in using.values_list("workflow__name", "number").distinct()[:_MOST_NAMED]
    ]
