import sys

import pytest

from runtime import InMemoryCheckpointStorage, OpenAIChatClient
from tests.runtime.scripted_model import ScriptedModel

_NEEDS_PYTHON = {"test_type_statements.py": (3, 12), "test_lazy_annotations.py": (3, 14)}
collect_ignore = [name for name, version in _NEEDS_PYTHON.items() if sys.version_info < version]


@pytest.fixture
def storage():
    return InMemoryCheckpointStorage()


@pytest.fixture
def model():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture
async def client(model):
    async with OpenAIChatClient("scripted", base_url=model.url) as chat:
        yield chat


@pytest.fixture(autouse=True)
def long_grace(monkeypatch):
    """So that no stall of the machine makes a run pause before all its branches have asked."""
    monkeypatch.setattr("runtime.replay.activity.GRACE", 30)


@pytest.fixture
def short_grace(monkeypatch, long_grace):
    """A pause need not wait long for a branch that the test has stuck on purpose."""
    monkeypatch.setattr("runtime.replay.activity.GRACE", 0.02)
