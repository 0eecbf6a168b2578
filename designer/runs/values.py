"""Store and load the large payloads of a run and its children."""

from collections.abc import Iterable
from uuid import UUID

from designer.nodes.payload import Payload
from designer.runs.models import LargeValue


def store(family_id: UUID, payloads: Iterable[Payload]) -> None:
    rows = [LargeValue(run_id=family_id, ref=each.ref, text=each.text or "") for each in payloads if each.is_large]
    if rows:
        LargeValue.objects.bulk_create(rows, ignore_conflicts=True, batch_size=10)


def load(family_id: UUID, payloads: list[Payload]) -> list[Payload]:
    if missing := [payload for payload in payloads if payload.text is None]:
        rows = LargeValue.objects.filter(run_id=family_id, ref__in={payload.ref for payload in missing})
        texts = dict(rows.values_list("ref", "text"))
        for payload in missing:
            payload.text = texts[payload.ref]
    return payloads
