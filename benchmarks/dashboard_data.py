"""Made-up history for the dashboard, written straight to the tables. Import it where Django is set up."""

import random
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from time import time
from typing import Any
from uuid import UUID

from django.contrib.auth.models import Group
from django.db import connections
from django.db.models import Model

from designer.common.database import write_transaction
from designer.dashboard import rollups, tallies
from designer.reviews.assignments import Assignment
from designer.reviews.models import Action, Activity, Review
from designer.runs.models import Run
from designer.workflows.models import Workflow

_DAYS = 90
_CHUNK = 20_000
_GROUPS = ["Finance", "Legal", "Support leads", "Procurement"]
_MODELS = ["gpt-4.1-mini", "llama-3.3-70b", "mistral-small"]
_REVIEWED_SHARE = 0.2
_OUTCOMES = [{"name": "approve", "label": "Approve"}]


def _insert(model: type[Model], rows: list[dict[str, Any]], **shared: Any) -> None:
    """Each row gives the same few columns; the others come from `shared` and the model's defaults."""
    if not rows:
        return
    database, template = connections["default"], model(**shared)
    fields = [field for field in model._meta.concrete_fields if field is not model._meta.auto_field]
    varying = [field for field in fields if field.attname in rows[0]]
    fixed = [field for field in fields if field not in varying]
    constants = [field.get_db_prep_save(getattr(template, field.attname), database) for field in fixed]
    columns = ", ".join(f'"{field.column}"' for field in (*varying, *fixed))
    with database.cursor() as cursor:
        cursor.executemany(
            f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES ({", ".join(["%s"] * len(fields))})',
            [
                [*(field.get_db_prep_save(row[field.attname], database) for field in varying), *constants]
                for row in rows
            ],
        )


def _moment(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)


def _start_times(count: int, chance: random.Random, now: float) -> Iterator[float]:
    """Busier by day, and on weekdays."""
    while count:
        moment = datetime.fromtimestamp(at := now - 120 - chance.random() * _DAYS * 86_400, UTC)
        if chance.random() < (1 - abs(moment.hour - 13) / 15) * (0.5 if moment.weekday() > 4 else 1):
            count -= 1
            yield at


class _History:
    def __init__(self) -> None:
        self.chance, self.now = random.Random(7), time()
        self.workflows = list(Workflow.objects.select_related("published").order_by("created_at"))
        self.weights = [1 / (rank + 2) for rank in range(len(self.workflows))]
        with write_transaction():
            groups = [Group.objects.get_or_create(name=name)[0] for name in _GROUPS]
            self.assignments = [Assignment().plus(groups=[group]).store() for group in groups]

    def write(self, times: list[float]) -> None:
        runs, reviews, entries = [], [], []
        for at, rank in zip(
            times, self.chance.choices(range(len(self.workflows)), self.weights, k=len(times)), strict=True
        ):
            workflow = self.workflows[rank]
            nodes = [node["id"] for node in workflow.published.document["nodes"]]
            status, seconds, reviewed = self._outcome(rank, at)
            ended_at = None if status == "waiting" else at + seconds
            failed_node = nodes[1 + rank % (len(nodes) - 2)] if status == "failed" else None
            ids = [UUID(int=self.chance.getrandbits(128), version=4) for _ in range(2)]
            shared = {"workflow_id": workflow.pk, "created_at": _moment(at)}
            ending = {"status": status, "finished_at": _moment(ended_at), "failed_node": failed_node}
            runs.append({"id": ids[0], "version_id": workflow.published_id, **shared, **ending})
            if reviewed:
                state = {"status": "decided" if ended_at else "open", "closed_at": _moment(ended_at)}
                assignment = self.assignments[rank % len(self.assignments)]
                reviews.append({"id": ids[1], "run_id": ids[0], "assignment": assignment, **shared, **state})
            tally = self._tally(rank, nodes, failed_node)
            if ended_at:
                tally[tallies.RUNS] = {status: 1}
            if status == "succeeded":
                tally[tallies.DURATIONS] = {tallies.bin_of(seconds): 1}
            entries.append(rollups.Entry(str(workflow.pk), at, tally))
        chased = [{"review_id": review["id"]} for review in reviews[::7] if review["status"] == "open"]
        with write_transaction():
            _insert(Run, runs, input_ref="null", trigger="api", last_seq=1)
            _insert(Review, reviews, node="check", title="Check this", outcomes=_OUTCOMES, data={})
            _insert(Activity, chased, action=Action.REMINDED)
            rollups.store(entries)

    def _outcome(self, rank: int, at: float) -> tuple[str, float, bool]:
        chance = self.chance
        if chance.random() < 0.004 + rank % 4 * 0.015:
            return chance.choices(["failed", "cancelled"], [5, 1])[0], 0.5, False
        if chance.random() >= _REVIEWED_SHARE:
            return "succeeded", min(chance.lognormvariate(rank % 4 - 1.5, 0.7), 100), False
        seconds = chance.lognormvariate(8 + rank % 3 / 2, 1.3)
        is_forgotten = chance.random() < 0.02
        return "waiting" if is_forgotten or at + seconds > self.now else "succeeded", seconds, True

    def _tally(self, rank: int, nodes: list[str], failed_node: str | None) -> tallies.Tally:
        model = _MODELS[rank % len(_MODELS)]
        return {
            tallies.NODE_VISITS: dict.fromkeys(nodes, 1),
            tallies.NODE_SECONDS: {
                node: (rank * 3 + n * 7) % 11 / 4 * self.chance.random() for n, node in enumerate(nodes[1:-1])
            }
            | dict.fromkeys((nodes[0], nodes[-1]), 0.0001),
            tallies.NODE_FAILURES: {failed_node: 1} if failed_node else {},
            tallies.INPUT_TOKENS: {model: self.chance.randrange(300, 2500)},
            tallies.OUTPUT_TOKENS: {model: self.chance.randrange(20, 400)},
        }


def seed(count: int) -> None:
    """Spread `count` runs over 90 days and the published workflows. Their reviews are folded as real ones are."""
    history = _History()
    times = iter(sorted(_start_times(count, history.chance, history.now)))
    while chunk := list(islice(times, _CHUNK)):
        history.write(chunk)
    while rollups.fold() < 1:
        pass
