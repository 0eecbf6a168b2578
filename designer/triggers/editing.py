"""Create, change and delete triggers."""

import secrets
from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from django.utils import timezone

from designer.accounts import audit
from designer.accounts.models import User
from designer.accounts.tokens import digest_of
from designer.common.database import write_transaction
from designer.common.errors import InvalidFields, Refusal
from designer.runs import control
from designer.triggers import cron
from designer.triggers.models import Kind, Trigger
from designer.workflows.models import Workflow

MAX_PER_WORKFLOW = 50
_FORM_RUNS_PER_MINUTE = 60
SETTINGS: dict[str, tuple[str, ...]] = {
    Kind.WEBHOOK: (
        "returns_output",
        "wait_seconds",
        "runs_per_minute",
        "max_kilobytes",
        "idempotency_header",
        "signature_header",
        "signing_secret",
        "callback_url",
    ),
    Kind.SCHEDULE: ("cron", "time_zone", "input", "missed"),
    Kind.FORM: ("description", "is_public", "returns_output", "runs_per_minute"),
}


def create(workflow_id: UUID, kind: str, settings: dict[str, Any], user: User) -> Trigger:
    with write_transaction():
        workflow = get_object_or_404(Workflow.objects.defer("document"), pk=workflow_id)
        if workflow.triggers.count() >= MAX_PER_WORKFLOW:
            raise Refusal(f"A workflow may have at most {MAX_PER_WORKFLOW} triggers.")
        trigger = Trigger(workflow=workflow, kind=kind)
        if kind == Kind.FORM:
            trigger.runs_per_minute = _FORM_RUNS_PER_MINUTE
        if kind != Kind.SCHEDULE:
            _new_address(trigger)
        _apply(trigger, settings)
        return _saved(trigger, user, "created", "Created a")


def change(trigger_id: UUID, settings: dict[str, Any], user: User) -> Trigger:
    with write_transaction():
        trigger = _locked(trigger_id)
        _apply(trigger, settings)
        return _saved(trigger, user, "changed", f"Changed {', '.join(settings) or 'nothing'} in a")


def replace_address(trigger_id: UUID, user: User) -> Trigger:
    with write_transaction():
        trigger = _locked(trigger_id)
        if trigger.kind == Kind.SCHEDULE:
            raise Refusal("A schedule has no address.")
        _new_address(trigger)
        return _saved(trigger, user, "address_replaced", "Replaced the address of a")


def delete(trigger_id: UUID, user: User) -> None:
    with write_transaction():
        trigger = _locked(trigger_id)
        _record(trigger, user, "deleted", "Deleted a")
        trigger.delete()


def _locked(trigger_id: UUID) -> Trigger:
    return get_object_or_404(Trigger.objects.select_for_update(no_key=True), pk=trigger_id)


def _new_address(trigger: Trigger) -> None:
    trigger.secret = secrets.token_urlsafe(24)
    trigger.secret_digest = digest_of(trigger.secret)


def _apply(trigger: Trigger, settings: dict[str, Any]) -> None:
    if foreign := settings.keys() - {"name", "enabled", *SETTINGS[trigger.kind]}:
        raise InvalidFields(dict.fromkeys(sorted(foreign), f"A {trigger.kind} has no such setting."))
    # These are empty, but one that was encrypted with a lost key would hold up every later rotation.
    if trigger.kind != Kind.WEBHOOK:
        trigger.signing_secret = trigger.callback_url = ""
    if trigger.kind == Kind.SCHEDULE:
        trigger.secret = ""
    timing = (trigger.cron, trigger.time_zone)
    vars(trigger).update(settings)
    if "callback_url" in settings:
        trigger.problem = ""
    if trigger.kind != Kind.SCHEDULE:
        return
    if not trigger.enabled:
        trigger.next_at = None
    if trigger.enabled or settings.keys() != {"enabled"}:  # a broken schedule can always be switched off
        upcoming = cron.next_time(trigger.cron, trigger.time_zone, timezone.now())
        _check_input(trigger)
        trigger.problem = ""
        # A tick that is due stays due through a change that leaves the times alone.
        if trigger.enabled and (trigger.next_at is None or timing != (trigger.cron, trigger.time_zone)):
            trigger.next_at = upcoming


def _check_input(schedule: Trigger) -> None:
    if (version_id := schedule.workflow.published_id) is not None:
        try:
            control.prepare(schedule.workflow_id, version_id, schedule.input)
        except InvalidFields as error:
            fields = error.extra["fields"].items()
            raise InvalidFields({name if name == "input" else f"input.{name}": why for name, why in fields}) from error


def _saved(trigger: Trigger, user: User, action: str, words: str) -> Trigger:
    trigger.save()
    _record(trigger, user, action, words)
    return trigger


def _record(trigger: Trigger, user: User, action: str, words: str) -> None:
    audit.record(user, f"trigger.{action}", trigger.pk, f"{words} {trigger.kind} of {trigger.workflow.name}")
