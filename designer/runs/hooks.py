"""Where higher parts attach themselves to runs, from their `ready()`. All are called inside the run's transaction."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from designer.runs.models import Run


class NodeFigure(NamedTuple):
    """One invocation: the node's own working time, without its waits."""

    node: str
    seconds: float
    failed: bool


class TokenCount(NamedTuple):
    node: str
    model: str
    input_tokens: int
    output_tokens: int


# The run's status, error and finished_at are set. A run that is retried ends again.
ended: list[Callable[[Run], None]] = []
# The run still has the status and finished_at of its failure.
retried: list[Callable[[Run], None]] = []
measured: list[Callable[[Run, Sequence[NodeFigure], Sequence[TokenCount]], None]] = []
