"""Answer "Wait for callback" nodes. The run's lock orders a POST, the start of its wait and the timeout."""

from collections.abc import Sequence
from uuid import UUID

from django.utils import timezone

from designer.common.database import write_transaction
from designer.common.errors import Conflict, Refusal
from designer.common.jsontext import Json
from designer.nodes.callbacks import Callback
from designer.nodes.waits import CallbackRequest
from designer.runs import transitions, waits
from designer.runs.models import Run, RunStatus, Wait, WaitState
from designer.runs.waits import NewWait, WaitHandler
from designer.triggers.models import CallbackState


class Gone(Refusal):
    status = 410


def _state(callback: Callback) -> CallbackState:
    return CallbackState.objects.get_or_create(pk=callback.id, defaults={"run_id": callback.run_id})[0]


def _deliver(run: Run, state: CallbackState) -> None:
    if state.received_at and state.wait_id and waits.answer(run, state.wait_id, {"body": state.early_body}):
        state.early_body = None
    state.save()


def receive(callback: Callback, body: Json) -> None:
    """A failed run keeps the body, since it may be retried."""
    with write_transaction():
        run = transitions.lock_run(callback.run_id)
        state = _state(callback)
        if state.received_at is not None:
            raise Conflict("This address has been used. It takes one callback.")
        if run.status in (RunStatus.SUCCEEDED, RunStatus.CANCELLED):
            raise Gone("The run has ended, and no longer waits for this callback.")
        answered = Wait.objects.filter(state__in=(WaitState.ANSWERED, WaitState.CONSUMED))
        if state.wait_id and answered.filter(pk=state.wait_id).exists():
            raise Gone("The time for this callback has passed.")
        state.received_at, state.early_body = timezone.now(), body
        _deliver(run, state)


class CallbackWaits(WaitHandler):
    def opened(self, run: Run, new: Sequence[NewWait]) -> None:
        for wait in new:
            assert isinstance(wait.request, CallbackRequest)
            state = _state(Callback(run.pk, wait.node, wait.request.lap))
            if state.visit not in (None, wait.visit):
                error = "Two messages reached this node with one address. Join them first, or use a For each."
                waits.answer(run, wait.id, {"error": error})
                continue
            state.visit, state.wait_id = wait.visit, wait.id
            _deliver(run, state)

    def reopened(self, run: Run, wait_ids: Sequence[UUID]) -> None:
        runs = Wait.objects.filter(pk__in=wait_ids).values("run")
        received = CallbackState.objects.filter(run__in=runs, wait_id__in=wait_ids, received_at__isnull=False)
        for state in received.select_related("run"):
            _deliver(state.run, state)
