"""Celery's side of a worker: one task, and a boot step that runs the sweep and renews leases."""

from typing import Any
from uuid import UUID

from celery import bootsteps
from celery.concurrency.thread import TaskPool
from django.core.exceptions import ImproperlyConfigured

from designer.celery import app
from designer.runs.dispatch import ADVANCE_TASK
from designer.runs.worker import Worker

worker = Worker()


@app.task(name=ADVANCE_TASK)
def advance(run_id: str) -> None:
    worker.advance(UUID(run_id))


class WorkerStep(bootsteps.StartStopStep):
    requires = ("celery.worker.components:Pool",)

    def start(self, parent: Any) -> None:
        if not isinstance(parent.pool, TaskPool):
            raise ImproperlyConfigured("Stepwell's workers need Celery's threads pool. Leave out the --pool option.")
        worker.start()

    def close(self, parent: Any) -> None:
        worker.stop()  # before the pool, which waits for its threads


app.steps["worker"].add(WorkerStep)
