import json
import sys
import threading
from collections import Counter, defaultdict, deque
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import Path
from typing import Literal, NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

import pytest
from pydantic import BaseModel, HttpUrl

from runtime import FileCheckpointStorage, WorkflowCheckpointException, register_checkpoint_type
from runtime.checkpoints.codec import Codec
from runtime.copying import clone
from tests.runtime.helpers import chain, relay, sink


class Colour(Enum):
    RED = 1


class Pair(NamedTuple):
    left: int
    colour: Colour


@dataclass(frozen=True, slots=True)
class Line:
    pair: Pair


class Invoice(BaseModel):
    lines: list[Line]
    link: HttpUrl | None = None


class Urgent(Invoice):
    days: int = 1


VALUES = [
    None,
    2**70,
    -0.0,
    float("inf"),
    "\0\ud800",
    b"\xff",
    (1, [2]),
    {1: "a", (2,): "b"},
    {"$": "tuple", "v": []},
    {1},
    frozenset({1}),
    Decimal("0.10"),
    UUID(int=1),
    Path("a/b"),
    date(2020, 1, 2),
    datetime(2020, 1, 2, tzinfo=UTC),
    time(9, 30),
    time(2, 30, tzinfo=ZoneInfo("Europe/Paris"), fold=1),
    timedelta(1),
    Counter("aa"),
    deque([1], 2),
    defaultdict(list, a=[1]),
    bytearray(b"a"),
    Urgent(lines=[Line(Pair(1, Colour.RED))], link="https://example.com/"),
    *([{"a": 1.5}] * 9 + [odd] for odd in ({"a": 1}, {"a": float("nan")}, {"$": "set", "v": []}, {1: 1}, {"a": (1,)})),
]


@pytest.mark.parametrize("value", VALUES, ids=lambda value: type(value).__name__)
def test_value_comes_back_as_it_went_in(value):
    stored = json.dumps(Codec([Invoice]).encode(value), allow_nan=False)
    assert repr(Codec([Invoice]).decode(json.loads(stored))) == repr(clone(value)) == repr(value)


@pytest.mark.parametrize("annotation", [int, None, dict[str, list[Line]], Literal["a", 1] | None, tuple[int, ...]])
def test_response_type_comes_back(annotation):
    stored = json.dumps(Codec([Line]).encode_type(annotation))
    assert Codec([Line]).decode_type(json.loads(stored)) == (annotation or type(None))


def test_stored_data_cannot_make_a_module_load():
    with pytest.raises(WorkflowCheckpointException, match="does not know"):
        Codec().decode({"$": "tabnanny:NannyNag", "v": {}})
    assert "tabnanny" not in sys.modules


async def test_unsavable_value_fails_at_its_first_save(storage):
    cyclic = []
    cyclic.append(cyclic)
    for value, named in [(threading.Lock(), "lock"), (cyclic, "contains itself"), (Colour.RED, "Colour")]:
        with pytest.raises(WorkflowCheckpointException, match=named):
            await chain(sink(), checkpoint_storage=storage).run(value)


def test_dataclass_that_is_also_a_list_is_refused_instead_of_losing_its_items():
    @dataclass
    class Batch(list):
        name: str

    batch = Batch("first")
    batch.append(1)
    with pytest.raises(WorkflowCheckpointException, match="not all of its contents"):
        Codec([Batch]).encode(batch)


def test_registered_type_has_its_own_name_and_form():
    class Money:
        def __init__(self, cents):
            self.cents = cents

    register_checkpoint_type(Money, name="money", encode=lambda money: money.cents, decode=Money)
    stored = Codec().encode(Money(5))
    assert (stored, Codec().decode(stored).cents) == ({"$": "money", "v": 5}, 5)


@dataclass
class Allowed:
    n: int


async def test_file_storage_can_allow_further_types(tmp_path):
    files = FileCheckpointStorage(tmp_path, allowed_checkpoint_types=[f"{__name__}:Allowed"])
    await chain(relay("a"), name="w", checkpoint_storage=files).run(Allowed(1))
    assert (await files.list_checkpoints(workflow_name="w"))[0].messages == {"internal:a": [Allowed(1)]}


def test_class_that_copies_as_itself_is_shared():
    @dataclass
    class Shared:
        def __deepcopy__(self, memo):
            return self

    shared = Shared()
    assert clone({"a": [shared]})["a"][0] is shared
