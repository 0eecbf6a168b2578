from typing import Any

from django.core.management import BaseCommand

from designer.catalog.reference import reference


class Command(BaseCommand):
    help = "Print the reference of the built-in node kinds, which is kept as docs/nodes.md."

    def handle(self, *args: Any, **options: Any) -> str:
        return reference()
