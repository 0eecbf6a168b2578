from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError

from designer.accounts import audit, people
from designer.accounts.models import Role, User
from designer.accounts.tokens import create_token
from designer.common.database import write_transaction
from designer.common.errors import Refusal
from designer.common.schema import migrate_if_needed


class Command(BaseCommand):
    help = "Print a new API token for NAME, creating the user if needed."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--role", choices=Role.values, help="a new user is a designer unless this says otherwise")

    def handle(self, *args: Any, name: str, role: str | None, **options: Any) -> None:
        try:
            User._meta.get_field("username").clean(name, None)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        migrate_if_needed()
        with write_transaction():
            user = people.named(name)
            if user is None:
                user = User.objects.create_user(name, role=role or Role.DESIGNER)
                audit.record(None, "user.created", user.pk, f"Created {user.username} as {user.role}.")
            elif not user.is_active:
                raise CommandError(f"{user.username} is deactivated.")
            elif role and role != user.role:
                try:
                    people.change(user.pk, None, role=role)
                except Refusal as refusal:
                    raise CommandError(str(refusal)) from None
                self.stderr.write(f"The role of {user.username} has changed from {user.role} to {role}.")
            secret = create_token(user, "Command line")
        self.stdout.write(secret)
