from uuid import UUID

from django.apps import AppConfig
from django.conf import settings


def _workflows_using(connection: UUID) -> list[str]:
    from designer.workflows.models import Workflow

    using = Workflow.objects.filter(published__document__icontains=str(connection))
    return list(using.order_by("name").values_list("name", flat=True)[:10])


class CatalogConfig(AppConfig):
    name = "designer.catalog"

    def ready(self) -> None:
        from designer.catalog import discovery, listing, python_nodes
        from designer.connections import changes
        from designer.nodes import registry
        from designer.runs import sweep

        changes.dependants.append(_workflows_using)
        found = discovery.discover(settings.PYTHON_WORKFLOW_MODULES)
        registry.added.extend(map(python_nodes.kind_for, found))
        listing.unlisted.extend(found)
        sweep.jobs.append(listing.list_python_workflows)
