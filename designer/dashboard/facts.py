"""What runs tell the dashboard. This is inside every run's commit, so it is one insert, and it locks nothing."""

from collections.abc import Sequence

from designer.common.statements import insert_rows
from designer.dashboard import tallies
from designer.dashboard.models import Fact
from designer.dashboard.tallies import Tally
from designer.runs.hooks import NodeFigure, TokenCount
from designer.runs.models import ENDED, Run, RunStatus

_HELD_BACK = "_dashboard_tally"


def _is_counted(run: Run) -> bool:
    """The items of a For each are not, as the lists of runs leave them out. Their nodes and tokens are."""
    return not run.is_test and run.scope is None


def _metric(run: Run, name: str) -> str:
    return tallies.CALLED + name if run.depth else name


def _append(run: Run, tally: Tally) -> None:
    insert_rows([Fact(entry=[str(run.workflow_id), int(run.created_at.timestamp()), tally])])


def measured(run: Run, nodes: Sequence[NodeFigure], tokens: Sequence[TokenCount]) -> None:
    if run.is_test:
        return
    tally: Tally = {}

    def count(metric: str, key: str, number: float) -> None:
        numbers = tally.setdefault(metric, {})
        numbers[key] = numbers.get(key, 0) + number

    for node, seconds, failed in nodes:
        if node == run.scope:  # an item enters by its For each, whose one visit is the parent's
            continue
        count(tallies.NODE_VISITS, node, 1)
        count(tallies.NODE_SECONDS, node, round(seconds, 6))
        if failed:
            count(tallies.NODE_FAILURES, node, 1)
    for used in tokens:
        count(tallies.INPUT_TOKENS, used.model, used.input_tokens)
        count(tallies.OUTPUT_TOKENS, used.model, used.output_tokens)
    if run.status in ENDED and _is_counted(run):
        vars(run)[_HELD_BACK] = tally  # `ended` follows in this transaction, and one insert serves both
    else:
        _append(run, tally)


def ended(run: Run) -> None:
    if not _is_counted(run):
        return
    tally: Tally = vars(run).pop(_HELD_BACK, {})
    tally[_metric(run, tallies.RUNS)] = {run.status: 1}
    if run.status == RunStatus.SUCCEEDED and run.finished_at is not None:
        seconds = (run.finished_at - run.created_at).total_seconds()
        tally[_metric(run, tallies.DURATIONS)] = {tallies.bin_of(seconds): 1}
    _append(run, tally)


def retried(run: Run) -> None:
    if _is_counted(run):
        _append(run, {_metric(run, tallies.RUNS): {run.status: -1}})
