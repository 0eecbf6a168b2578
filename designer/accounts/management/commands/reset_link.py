from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from designer.accounts import passwords, people
from designer.common.errors import Refusal
from designer.common.links import absolute_url
from designer.common.schema import migrate_if_needed


class Command(BaseCommand):
    help = "Print a one-time link with which NAME can choose a new password."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        migrate_if_needed()
        user = people.named(name)
        if user is None:
            raise CommandError(f"Nobody has the username {name}.")
        try:
            self.stdout.write(absolute_url(passwords.issue_reset_path(user, None)))
        except Refusal as refusal:
            raise CommandError(str(refusal)) from None
