"""Child runs: the items of a For each, and sub-workflows. Their parent wakes once, when the outcome is known."""

import json
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from uuid import UUID

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Now

from designer.common import jsontext
from designer.common.database import after_commit, write_transaction
from designer.common.errors import Refusal
from designer.common.jsontext import Json
from designer.common.statements import Prepared, update_row
from designer.nodes import payload as payloads
from designer.nodes.messages import Visit, decode_ancestry, encode_ancestry
from designer.nodes.payload import Payload
from designer.nodes.waits import ChildRunsRequest
from designer.runs import control, events, interventions, transitions, values, waits, windows
from designer.runs.models import PARKED, UNFINISHED, ChildGroup, Run, RunStatus, Wait
from designer.runs.waits import NewWait, WaitHandler

MAX_DEPTH = 10
_CHUNK = 200
_WITH_PARENT = "Stopped with the run that it is part of."


def _children(group: ChildGroup) -> QuerySet[Run]:
    return Run.objects.filter(group=group)


def _locked_children(groups: list[ChildGroup], *statuses: RunStatus) -> list[Run]:
    children = Run.objects.filter(group__in=groups, status__in=statuses)
    return list(children.select_for_update(no_key=True).defer("input_ref").order_by("group", "position"))


def _window(group_id: int) -> str:
    return f"items:{group_id}"


def _open_window(group: ChildGroup) -> None:
    if group.called_workflow is None:
        windows.set_size(_window(group.pk), group.concurrency)


def _close(groups: list[ChildGroup], unfinished: list[Run], status: RunStatus) -> None:
    for group in groups:  # first, so that the children stopped here do not try to answer their parent
        update_row(ChildGroup, {"id": group.pk}, {"is_active": False})
    interventions.stop_all(unfinished, status, _WITH_PARENT if status == RunStatus.FAILED else None)
    for group in groups:
        if group.called_workflow is None:
            windows.set_size(_window(group.pk), None)


def _fail(parent: Run, group: ChildGroup, error: str) -> None:
    if waits.answer(parent, group.wait_id, {"error": error}):
        _close([group], _locked_children([group], *UNFINISHED), RunStatus.FAILED)


def _go_on(groups: list[ChildGroup]) -> None:
    """After a retry, or in another attempt at a visit. Their parents' rows are locked."""
    failed = _locked_children(groups, RunStatus.FAILED)
    for group in groups:
        update_row(ChildGroup, {"id": group.pk}, {"is_active": True, "wait": group.wait_id})
        _open_window(group)
    interventions.revive_all(failed)
    revived = {child.group_id for child in failed}
    for group in groups:
        if group.total == 1 and group.pk in revived:
            continue
        parent = transitions.lock_run(group.parent_id)
        _create_more(parent, group)
        if group.stop_on_failure and (cancelled := _children(group).filter(status=RunStatus.CANCELLED).first()):
            _fail(parent, group, _failure(group, cancelled))
        _finish_if_done(group)


@Prepared
def _deadline(wait_id: UUID) -> QuerySet[Wait, datetime | None]:
    return Wait.objects.filter(id=wait_id).values_list("due_at", flat=True)


def _create_more(parent: Run, group: ChildGroup) -> None:
    if group.created == group.total:
        return
    inputs = values.load(parent.family_id, [Payload(group.inputs_ref)])[0].value
    shared = {
        "parent": parent,
        "root_id": parent.family_id,
        "group": group,
        "depth": parent.depth + 1,
        "trigger": "parent",
        "is_test": parent.is_test,
        "started_by_id": parent.started_by_id,
        "called_versions": parent.called_versions,
    }
    positions = range(group.created, min(group.created + _CHUNK, group.total))
    try:
        if parent.depth >= MAX_DEPTH:
            raise Refusal(f"Runs may be nested at most {MAX_DEPTH} deep. Does a workflow call itself without end?")
        if group.called_workflow is None:
            shared.update(workflow_id=parent.workflow_id, version_id=parent.version_id, scope=group.node)
            prepared = [_item_run(Payload.of(inputs[n]), n, group, shared) for n in positions]
        else:
            version_id = UUID(parent.called_versions[str(group.called_workflow)])
            # With a timeout it begins at once, or it could use up its time waiting for a place.
            window = None if _deadline.one(group.wait_id) else windows.of_called(parent.window, group.called_workflow)
            prepared = [control.prepare(group.called_workflow, version_id, inputs[0], window=window, **shared)]
    except Refusal as refusal:
        _fail(parent, group, f"The child run could not start. {refusal}")
        return
    control.launch(prepared)
    group.created = positions.stop
    update_row(ChildGroup, {"id": group.pk}, {"created": group.created})
    if group.created < group.total:
        after_commit(waits.sweep_wanted.set)


def _item_run(item: Payload, position: int, group: ChildGroup, shared: dict[str, Json]) -> tuple[Run, Payload]:
    title = f"Item {position + 1} of {group.total}"
    return Run(input_ref=item.ref, position=position, title=title, window=_window(group.pk), **shared), item


def create_remaining() -> float:
    """For the sweep: a long list becomes runs a chunk at a time, as the last chunk gets under way."""
    unfinished = ChildGroup.objects.filter(ChildGroup.HAS_MORE_TO_CREATE)
    found = list(unfinished.values_list("pk", "parent"))
    for group_id, parent_id in found:
        if Run.objects.filter(PARKED, window=_window(group_id))[_CHUNK:].exists():
            continue
        with write_transaction():
            parent = transitions.lock_run(parent_id)
            if (group := unfinished.filter(pk=group_id).first()) is not None:
                _create_more(parent, group)
    return 0.1 if found else 1.0


def _failure(group: ChildGroup, child: Run) -> str:
    which = "The sub-workflow" if group.called_workflow else f"Item {child.position + 1}"
    return f"{which} was cancelled." if child.error is None else f"{which} failed. {child.error}"


@Prepared
def _active_group(group_id: int) -> QuerySet[ChildGroup]:
    return ChildGroup.objects.filter(id=group_id, is_active=True).defer("context", "inputs_ref")


@Prepared
def _any_unfinished(group_id: int) -> QuerySet[Run, str]:
    # Without the index's order, PostgreSQL expects an early match and reads the table, for every item that ends.
    unfinished = Run.objects.filter(group_id=group_id, status__in=UNFINISHED).order_by("status")
    return unfinished.values_list("status", flat=True)[:1]


@Prepared
def _outcomes(group_id: int) -> QuerySet[Run, tuple[UUID, str, str | None]]:
    return Run.objects.filter(group_id=group_id).order_by("position").values_list("id", "status", "error")


def child_ended(child: Run) -> None:
    """The parent's row is locked: see `lock_to_end`."""
    for group in _active_group(child.group_id) if child.group_id else ():
        if child.status != RunStatus.SUCCEEDED and group.stop_on_failure:
            _fail(transitions.lock_run(group.parent_id), group, _failure(group, child))
        else:
            _finish_if_done(group)


def _finish_if_done(group: ChildGroup) -> None:
    if group.created < group.total or _any_unfinished(group.pk):
        return
    parent, outputs = transitions.lock_run(group.parent_id), events.output_payloads_of_group(group.pk)
    everything = [payload for own in outputs.values() for payload in own]
    if sum(payload.size for payload in everything) > payloads.MAX_BYTES:
        _fail(parent, group, f"The outputs together are larger than {payloads.MAX_BYTES // 10**6} MB.")
        return
    values.load(parent.family_id, everything)
    results = [
        {
            "run": str(id),
            "error": "Cancelled." if status == RunStatus.CANCELLED else error,
            "outputs": [payload.value for payload in outputs.get(id, ())],
        }
        for id, status, error in _outcomes(group.pk)
    ]
    try:
        if waits.answer(parent, group.wait_id, {"results": results}):
            _close([group], [], RunStatus.SUCCEEDED)
    except jsontext.Unwritable as error:
        _fail(parent, group, str(error))


def _groups_waiting(wait_ids: Sequence[UUID]) -> list[ChildGroup]:
    return list(ChildGroup.objects.filter(wait__in=wait_ids).defer("context", "inputs_ref"))


@Prepared
def _group_of_request(parent_id: UUID, visit: int, digest: str) -> QuerySet[ChildGroup]:
    return ChildGroup.objects.filter(parent_id=parent_id, visit=visit, digest=digest)


@Prepared
def _group_of_visit(parent_id: UUID, visit: int, digest: str) -> QuerySet[ChildGroup]:
    """For a node's only request. Children that have begun go on, even if their inputs would now be others."""
    groups = ChildGroup.objects.filter(Q(created__gt=0) | Q(digest=digest), parent_id=parent_id, visit=visit)
    return groups.order_by("-created")


class ChildWaits(WaitHandler):
    def opened(self, run: Run, new: Sequence[NewWait]) -> None:
        for wait_id, node, visit, request, phase in new:
            assert isinstance(request, ChildRunsRequest)
            values.store(run.family_id, [request.inputs])
            # Another attempt at the same visit keeps the children that succeeded.
            find = _group_of_request if request.key else _group_of_visit
            if earlier := find(run.pk, visit, digest := request.digest(phase)):
                earlier[0].wait_id = wait_id
                _go_on(earlier)
                continue
            group = ChildGroup.objects.create(
                parent=run,
                visit=visit,
                digest=digest,
                wait_id=wait_id,
                node=node,
                called_workflow=request.workflow,
                inputs_ref=request.inputs.ref,
                context=json.dumps({"ancestry": encode_ancestry(request.ancestry), "variables": request.variables}),
                total=len(request.inputs.value),
                concurrency=request.concurrency,
                stop_on_failure=request.stop_on_failure,
            )
            _open_window(group)
            _create_more(run, group)
            if not group.total:
                _finish_if_done(group)

    def due(self, run: Run, wait: Wait) -> None:
        _fail(run, ChildGroup.objects.get(wait=wait), "It did not finish within its timeout.")

    def closed(self, run: Run, wait_ids: Sequence[UUID], status: RunStatus) -> None:
        groups = _groups_waiting(wait_ids)
        _close(groups, _locked_children(groups, *UNFINISHED), status)

    def reopened(self, run: Run, wait_ids: Sequence[UUID]) -> None:
        # The children stood still while the run had failed, so their timeout begins again.
        timed = Wait.objects.filter(pk__in=wait_ids, due_at__isnull=False)
        timed.update(created_at=Now(), due_at=Now() + (F("due_at") - F("created_at")))
        _go_on(_groups_waiting(wait_ids))


@lru_cache(maxsize=32)
def inherited(group_id: int) -> tuple[dict[str, Visit], dict[str, Json]]:
    """The ancestry and variables that an item starts with."""
    context = jsontext.load(ChildGroup.objects.values_list("context", flat=True).get(pk=group_id))
    return decode_ancestry(context["ancestry"]), context["variables"]
