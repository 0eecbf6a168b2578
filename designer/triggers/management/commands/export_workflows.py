from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from designer.common.errors import Refusal
from designer.common.schema import migrate_if_needed
from designer.triggers import workflow_files
from designer.workflows.models import Workflow


class Command(BaseCommand):
    help = "Write workflows to FOLDER, one JSON file each. The same workflow always gives the same bytes."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)
        parser.add_argument(
            "workflows", nargs="*", metavar="workflow", help="a name or an id; without any, all but the archived"
        )
        parser.add_argument("--published", action="store_true", help="the published versions instead of the drafts")

    def handle(self, *args: Any, folder: Path, workflows: list[str], published: bool, **options: Any) -> None:
        migrate_if_needed()
        try:
            chosen = [_named(each) for each in workflows] or Workflow.objects.filter(archived_at=None).order_by(
                "name", "pk"
            ).iterator(20)
            folder.mkdir(parents=True, exist_ok=True)
            for workflow in chosen:
                if (source := workflow.published if published else workflow) is not None:
                    self.stdout.write(str(workflow_files.write(workflow, source.document, folder)))
                elif workflows:
                    raise Refusal(f"{workflow.name!r} has not been published.")
                else:
                    self.stderr.write(f"Left out {workflow.name!r}, which has not been published.")
        except (Refusal, OSError) as error:
            raise CommandError(error) from error


def _named(name_or_id: str) -> Workflow:
    workflow = workflow_files.find(None, name_or_id) or workflow_files.find(
        workflow_files.id_in(name_or_id), name_or_id
    )
    if workflow is None:
        raise Refusal(f"No workflow has the name or id {name_or_id!r}.")
    return workflow
