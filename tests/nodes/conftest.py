import pytest

from tests.nodes.servers import Postbox, Shop
from tests.runtime.scripted_model import ScriptedModel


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
