from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from designer.accounts import audit
from designer.accounts.access import Access, may
from designer.accounts.models import User
from designer.common.database import write_transaction
from designer.common.errors import Refusal
from designer.common.schema import migrate_if_needed
from designer.triggers import workflow_files
from designer.workflows import drafts
from designer.workflows.models import Workflow


class Command(BaseCommand):
    help = "Create or update workflows from JSON files, or from folders of them. Either all are imported or none."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="path")
        parser.add_argument("--publish", action="store_true", help="publish each one that has changed")
        parser.add_argument("--overwrite", action="store_true", help="replace drafts that have unpublished changes")
        parser.add_argument("--user", help="who is recorded as the author; the first admin or designer by default")

    def handle(self, *args: Any, paths: list[Path], publish: bool, overwrite: bool, **options: Any) -> None:
        documents = {}
        for file in _files(paths):
            with _about(file):
                documents[file] = workflow_files.read(file)
        migrate_if_needed()
        user = _author(options["user"])
        stored: dict[Path, Workflow] = {}
        outcomes = {}
        with write_transaction():
            for file, document in documents.items():
                with _about(file):
                    workflow, outcomes[file] = workflow_files.store(file, document, user, overwrite=overwrite)
                    if same := [other for other in stored if stored[other] == workflow]:
                        raise Refusal(f"It is the same workflow as {same[0]}.")
                stored[file] = workflow
                if outcomes[file] != "unchanged":
                    audit.record(user, "workflow.imported", workflow.pk, f"Imported {workflow.name} from {file.name}")
            if publish:
                for file, number in _publish(stored, user):
                    outcomes[file] += f", published as version {number}"
        for file, workflow in stored.items():
            self.stdout.write(f"{workflow.pk} {workflow.name}: {outcomes[file]}")


@contextmanager
def _about(file: Path) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise CommandError(f"{file}: {refusal} Nothing was imported.") from refusal


def _files(paths: list[Path]) -> Iterator[Path]:
    for path in paths:
        found = sorted(path.glob("*.json")) if path.is_dir() else [path]
        if not found:
            raise CommandError(f"{path} holds no .json file.")
        yield from found


def _author(name: str | None) -> User:
    users = User.objects.filter(is_active=True, **{"username__iexact": name} if name else {}).order_by("role", "pk")
    for user in users:
        if may(user, Access.DESIGN):
            return user
    raise CommandError(
        f"There is no admin or designer{f' named {name}' if name else ''}. `create_token NAME` makes one."
    )


def _publish(stored: dict[Path, Workflow], user: User) -> Iterator[tuple[Path, int | None]]:
    """In rounds, because a workflow can be published only after those that it calls."""
    waiting = [file for file, workflow in stored.items() if workflow.has_changes]
    while waiting:
        refused = {}
        for file in waiting:
            try:
                yield file, drafts.publish(stored[file], user).number
            except Refusal as refusal:
                refused[file] = refusal
        if len(refused) == len(waiting):
            causes = "\n".join(f"{file}: {refusal}" for file, refusal in refused.items())
            raise CommandError(f"{causes}\nNothing was imported.")
        waiting = list(refused)
