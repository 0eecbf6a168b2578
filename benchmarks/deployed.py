"""Either set-up, on loopback and in a temporary folder."""

import argparse
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tests.support.deployments import Cluster, SingleProcess
from tests.support.services import Postgres, Redis

SETUPS = ("single", "cluster")


def parser_with_setup(description: str | None, default: str = "single") -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--setup", choices=SETUPS, default=default, help="one process, or PostgreSQL and Redis")
    return parser


@contextmanager
def deployed(setup: str, **environment: str) -> Iterator[Any]:
    with tempfile.TemporaryDirectory(prefix="stepwell-benchmark-") as folder:
        if setup == "single":
            with SingleProcess(folder, **environment) as stepwell:
                yield stepwell
        else:
            with Postgres() as postgres, Redis() as redis, Cluster(folder, postgres, redis, **environment) as stepwell:
                yield stepwell
