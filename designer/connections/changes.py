"""The rules for adding, changing and deleting a connection."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.db import IntegrityError
from django.shortcuts import get_object_or_404
from django.utils import timezone
from pydantic import ValidationError

from designer.accounts import audit
from designer.accounts.access import Access, may
from designer.accounts.models import User
from designer.common.database import write_transaction
from designer.common.errors import Conflict, Forbidden, InvalidFields, field_errors
from designer.connections.kinds import CONFIGS, Config
from designer.connections.models import Connection
from designer.connections.redaction import SHORTEST_SECRET

# From higher parts: each gives the names of the things that would break without a connection.
dependants: list[Callable[[UUID], list[str]]] = []


def may_change(user: User, connection: Connection) -> bool:
    return connection.owner_id == user.pk or may(user, Access.ADMINISTER)


def _config(kind: str, given: Any) -> Config:
    try:
        return CONFIGS[kind].model_validate(given)
    except ValidationError as error:
        faults = field_errors(error).items()
        raise InvalidFields({f"config.{path}".rstrip("."): message for path, message in faults}) from None


def _set_secret(connection: Connection, secret: str) -> None:
    if not secret.isprintable():
        raise InvalidFields({"secret": "A secret cannot hold a line break or another invisible character."})
    if 0 < len(secret) < SHORTEST_SECRET:
        raise InvalidFields(
            {
                "secret": f"A secret needs at least {SHORTEST_SECRET} characters, so that it can be told from other "
                "text and removed from replies. If the server checks none, leave it empty."
            }
        )
    connection.secret, connection.has_secret = secret, bool(secret)


def _apply(connection: Connection, given: dict[str, Any], user: User) -> None:
    config = _config(connection.kind, given.get("config", connection.config))
    if "secret" in given:
        _set_secret(connection, given["secret"])
    elif connection.has_secret:
        added = config.destinations() - _config(connection.kind, connection.config).destinations()
        if added:
            raise InvalidFields({"secret": f"Enter the secret again, to send it to {', '.join(sorted(added))}."})
    if config.needs_secret() and not connection.has_secret:
        raise InvalidFields({"secret": "This is required."})
    allowed_in_tests = given.get("allowed_in_tests", connection.allowed_in_tests)
    if allowed_in_tests != connection.allowed_in_tests and not may(user, Access.ADMINISTER):
        raise Forbidden("Only an admin can change whether test runs may use a connection.")
    connection.name = given.get("name", connection.name)
    connection.config, connection.allowed_in_tests = config.model_dump(), allowed_in_tests
    connection.updated_at = timezone.now()
    try:
        connection.save()
    except IntegrityError:
        raise InvalidFields({"name": "Another connection has this name."}) from None


def _destinations(connection: Connection) -> str:
    return ", ".join(sorted(_config(connection.kind, connection.config).destinations()))


def create(given: dict[str, Any], user: User) -> Connection:
    connection = Connection(kind=given["kind"], owner=user)
    with write_transaction():
        _apply(connection, given, user)
        summary = f"Added the connection {connection.name}, to {_destinations(connection)}"
        audit.record(user, "connection.created", connection.pk, summary)
    return connection


def _locked_for(id: UUID, user: User) -> Connection:
    connection = get_object_or_404(Connection.objects.select_for_update(), pk=id)
    if not may_change(user, connection):
        raise Forbidden("Only an admin, or whoever added a connection, can change it.")
    return connection


def update(id: UUID, given: dict[str, Any], user: User) -> Connection:
    with write_transaction():
        connection = _locked_for(id, user)
        name, config, allowed = connection.name, connection.config, connection.allowed_in_tests
        _apply(connection, given, user)
        made = {
            f"renamed from {name}": name != connection.name,
            f"new settings, to {_destinations(connection)}": config != connection.config,
            "new secret" if connection.has_secret else "no secret": "secret" in given,
            "barred from test runs" if allowed else "allowed in test runs": allowed != connection.allowed_in_tests,
        }
        if what := "; ".join(change for change, happened in made.items() if happened):
            audit.record(user, "connection.changed", id, f"Changed the connection {connection.name}: {what}")
    return connection


def delete(id: UUID, user: User) -> None:
    with write_transaction():
        connection = _locked_for(id, user)
        if names := [name for find in dependants for name in find(id)]:
            raise Conflict(
                f"It is used by {', '.join(names)}. "
                "First publish a version that does without it, and let the runs that need it end or cancel them."
            )
        audit.record(user, "connection.deleted", id, f"Deleted the connection {connection.name}")
        connection.delete()
