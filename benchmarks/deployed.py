"""Either set-up, on loopback and in a temporary folder."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tests.support.deployments import Cluster, SingleProcess
from tests.support.services import Postgres, Redis

SETUPS = ("single", "cluster")


@contextmanager
def deployed(setup: str) -> Iterator[Any]:
    with tempfile.TemporaryDirectory(prefix="stepwell-benchmark-") as folder:
        if setup == "single":
            with SingleProcess(folder) as stepwell:
                yield stepwell
        else:
            with Postgres() as postgres, Redis() as redis, Cluster(folder, postgres, redis) as stepwell:
                yield stepwell
