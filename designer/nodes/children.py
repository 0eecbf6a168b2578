"""What the nodes that start child runs share."""

from typing import Any

from designer.common.jsontext import Json
from designer.nodes.attempts import AttemptSettings
from designer.nodes.errors import WaitFailed


class ChildSettings(AttemptSettings):
    def default_timeout(self) -> float | None:
        return None  # a child may wait days for a review


def results_of(answer: Json) -> list[dict[str, Any]]:
    """The answer to a `ChildRunsRequest`. Another attempt continues the children that failed."""
    if "error" in answer:
        raise WaitFailed(answer["error"], transient=True)
    results: list[dict[str, Any]] = answer["results"]
    return results


def value_of(outputs: list[Json]) -> Json:
    """A child's one output; null if it had none, and the list if it had several."""
    return outputs if len(outputs) > 1 else next(iter(outputs), None)
