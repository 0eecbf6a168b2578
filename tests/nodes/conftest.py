import os

import pytest

from tests.nodes.servers import Postbox, Shop
from tests.runtime.scripted_model import ScriptedModel

collect_ignore = [] if os.environ.get("TEST_MODEL_URL") else ["test_real_model.py"]


@pytest.fixture
def model():
    with ScriptedModel() as server:
        yield server


@pytest.fixture
def shop():
    with Shop() as server:
        yield server


@pytest.fixture
def postbox():
    with Postbox() as server:
        yield server
