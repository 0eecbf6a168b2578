"""Read a node's config as its kind's settings."""

from functools import lru_cache
from typing import Any, NamedTuple

from pydantic import ValidationError

from designer.common import jsontext
from designer.common.errors import field_errors
from designer.nodes.settings import Needs, Settings

_LONGEST_KEPT = 2000  # characters of a config, which with the cache's size bounds its memory


class Reading(NamedTuple):
    """Shared between documents: never change it."""

    settings: Settings | None  # None if there are faults
    needs: Needs
    faults: dict[str, str]  # by the setting's dotted path


def _read(model: type[Settings], text: str) -> Reading:
    needs = Needs()
    try:
        return Reading(model.model_validate(jsontext.load(text), context=needs), needs, {})
    except ValidationError as error:
        return Reading(None, needs, field_errors(error))


_kept = lru_cache(maxsize=4096)(_read)


def read_settings(model: type[Settings], config: dict[str, Any]) -> Reading:
    """Each save checks the whole draft, in which most nodes have not changed, and parsing is most of that work."""
    text = jsontext.dump(config)
    return (_kept if len(text) <= _LONGEST_KEPT else _read)(model, text)
