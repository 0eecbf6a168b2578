"""The two set-ups, and what can be done to them. A fault returns when it has been put right."""

import os
import random
import resource
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psycopg
import redis
from celery import Celery

from tests.support.deployments import Cluster, SingleProcess
from tests.support.processes import eventually, free_port

LEASE_SECONDS = 10  # the default

# A worker that believes every lease it ever took is still its own.
_WORKER_WITHOUT_FENCE = """
import sys
from designer.celery import app
import django
django.setup()
from designer.runs import commits, leases
update_row = commits.update_row
commits.update_row = lambda model, where, values: update_row(model, {"id": where["id"]}, values)
commits._locked_at_fence = lambda run_id, fence: True
leases.still_held = set
app.worker_main(["worker", "--without-mingle", "--without-gossip"])
"""


class ChaoticCluster(Cluster):
    """Two web processes and two workers."""

    without_fence = False

    def start(self) -> None:
        if self.without_fence:  # these stop some stale writes too, which would make the outcome a matter of luck
            with psycopg.connect(self.environment["DATABASE_URL"]) as database:
                database.execute("ALTER TABLE runs_run DROP CONSTRAINT the_sweep_finds_all_work")
                database.execute("ALTER TABLE runs_eventpage DROP CONSTRAINT one_page_per_seq")
        self.ports = [self.port, free_port()]
        self.urls = [f"http://127.0.0.1:{port}" for port in self.ports]
        self.webs = [self.start_web(port) for port in self.ports]
        self.workers = [self.start_worker() for _ in range(2)]

    def start_worker(self) -> Any:
        return super().start_worker("-c", _WORKER_WITHOUT_FENCE) if self.without_fence else super().start_worker()

    def faults(self) -> list[Callable[[random.Random], None]]:
        return [
            self.kill_a_worker,
            self.freeze_a_worker,
            self.kill_a_web_process,
            self.flush_redis,
            self.restart_redis,
            self.restart_postgres,
            self.deliver_tasks_twice,
        ]

    def kill_a_worker(self, rng: random.Random) -> None:
        index = rng.randrange(2)
        self.workers[index].kill()
        self.workers[index] = self.start_worker()

    def freeze_a_worker(self, rng: random.Random) -> None:
        worker = rng.choice(self.workers)
        worker.send(signal.SIGSTOP)
        time.sleep(LEASE_SECONDS + rng.uniform(0.5, 2))
        if self.without_fence:  # a stale write does damage only once the other worker has taken the run
            with psycopg.connect(self.environment["DATABASE_URL"], autocommit=True) as database:
                eventually(lambda: not database.execute("SELECT FROM runs_run WHERE lease_until < now()").rowcount, 60)
        worker.send(signal.SIGCONT)

    def kill_a_web_process(self, rng: random.Random) -> None:
        index = rng.randrange(2)
        self.webs[index].kill()
        self.webs[index] = self.start_web(self.ports[index])

    def flush_redis(self, rng: random.Random) -> None:
        with redis.Redis.from_url(self.redis.url) as client:
            for _ in range(50):
                client.flushall()
                time.sleep(0.01)

    def restart_redis(self, rng: random.Random) -> None:
        self.redis.process.kill()
        time.sleep(rng.uniform(0, 3))
        self.redis.start()

    def restart_postgres(self, rng: random.Random) -> None:
        self.postgres.process.stop(signal.SIGQUIT)  # no shutdown checkpoint: it recovers as from a crash
        time.sleep(rng.uniform(0, 3))
        self.postgres.start()

    def deliver_tasks_twice(self, rng: random.Random) -> None:
        with (
            psycopg.connect(self.environment["DATABASE_URL"], autocommit=True) as database,
            Celery(broker=self.redis.url) as app,
        ):
            for _ in range(10):
                for (run_id,) in database.execute(
                    "SELECT id FROM runs_run ORDER BY created_at DESC LIMIT 50"
                ).fetchall():
                    app.send_task("stepwell.advance", [str(run_id)], queue="stepwell")
                time.sleep(0.1)


class ChaoticSingleProcess(SingleProcess):
    small_disk: Path | None = None

    @property
    def urls(self) -> list[str]:
        return [self.url]

    def faults(self) -> list[Callable[[random.Random], None]]:
        return [self.kill_the_server, self.fill_the_disk, self.kill_the_server]

    def kill_the_server(self, rng: random.Random) -> None:
        self.server.kill()
        self.start()

    def fill_the_disk(self, rng: random.Random) -> None:
        if self.small_disk is None:  # without a file system to spare, make every write to a file fail
            pid, unlimited = self.server.popen.pid, resource.RLIM_INFINITY
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, unlimited))
            time.sleep(rng.uniform(1, 4))
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
            return
        ballast = self.small_disk / "ballast"
        with ballast.open("wb", buffering=0) as file, suppress(OSError):
            for _ in range(os.statvfs(self.small_disk).f_bavail + 1):
                file.write(bytes(4096))
        time.sleep(rng.uniform(1, 4))
        ballast.unlink()
