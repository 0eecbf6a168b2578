from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from designer.accounts.invitations import invite
from designer.accounts.models import Role
from designer.common.links import absolute_url
from designer.common.schema import migrate_if_needed


class Command(BaseCommand):
    help = "Print a one-time link that creates an account, such as a cluster's first admin."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("role", choices=Role.values)

    def handle(self, *args: Any, role: str, **options: Any) -> None:
        migrate_if_needed()
        self.stdout.write(absolute_url(invite(role, None)))
