"""The kinds of notice. A higher part registers its own."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple
from uuid import UUID

from designer.accounts.models import User


class Item(NamedTuple):
    """One line of a message."""

    title: str
    path: str
    detail: str
    people: frozenset[User]
    group_ids: frozenset[int] = frozenset()


class Kind(NamedTuple):
    name: str
    label: str
    one: str  # goes before an item's title
    many: str  # goes after the number of items
    list_path: str
    # Asked when the message is written, so it can leave out what no longer needs telling.
    items: Callable[[Sequence[UUID]], Iterable[Item]]
    is_timed: bool = False  # a batch's come due one by one, with no run at work in between
    has_groups: bool = True  # its items can name groups, and so reach a group's channel


registry: dict[str, Kind] = {}


def register(*kinds: Kind) -> None:
    registry.update((kind.name, kind) for kind in kinds)
