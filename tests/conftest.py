"""Shared set-up. Servers under test are real processes; the tests' own Django serves only the unit tests."""

import atexit
import os
import shutil
import tempfile

import django
import pytest

for name in [name for name in os.environ if name.startswith("STEPWELL_") or name in ("DATABASE_URL", "REDIS_URL")]:
    del os.environ[name]  # never touch the developer's own installation
os.environ["STEPWELL_DATA"] = tempfile.mkdtemp(prefix="stepwell-tests-")
atexit.register(shutil.rmtree, os.environ["STEPWELL_DATA"], ignore_errors=True)
os.environ["DJANGO_SETTINGS_MODULE"] = "designer.settings"
django.setup()

from tests.support.deployments import Cluster, SingleProcess  # noqa: E402
from tests.support.remote import Remote  # noqa: E402
from tests.support.services import Postgres, Redis  # noqa: E402


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as service:
        yield service


@pytest.fixture(scope="session")
def single(tmp_path_factory):
    """The default set-up, shared by the tests that do not stop it."""
    with SingleProcess(tmp_path_factory.mktemp("single")) as deployment:
        yield deployment


@pytest.fixture(scope="session")
def cluster(tmp_path_factory, postgres):
    """Daphne and a separate Celery worker on PostgreSQL and Redis, shared likewise."""
    with Redis() as redis, Cluster(tmp_path_factory.mktemp("cluster"), postgres, redis) as deployment:
        yield deployment


@pytest.fixture(params=["single", "cluster"])
def stepwell(request):
    """Runs the test against both set-ups. It fails if the server logged a traceback meanwhile."""
    deployment = request.getfixturevalue(request.param)
    with deployment.expecting_no_traceback():
        yield deployment


@pytest.fixture
def own_single(tmp_path):
    with SingleProcess(tmp_path) as deployment:
        yield deployment


@pytest.fixture
def own_cluster(tmp_path, postgres):
    with Redis() as redis, Cluster(tmp_path, postgres, redis, STEPWELL_LEASE_SECONDS="2") as deployment:
        yield deployment


@pytest.fixture
def remote():
    """A web service on loopback for workflows to call."""
    with Remote() as server:
        yield server
