"""Advance one leased run until it ends or waits."""

import logging

from designer.common.jsontext import storable_text
from designer.nodes.errors import MAX_ERROR_LENGTH, NodeError
from designer.runs.commits import Ending
from designer.runs.journal import Journal
from designer.runs.models import RunStatus
from designer.runs.program import Program
from runtime import WorkflowException, WorkflowRunState

logger = logging.getLogger(__name__)


async def drive(program: Program, journal: Journal) -> None:
    while not await journal.end(await _until_idle(program, journal)):
        pass


async def _until_idle(program: Program, journal: Journal) -> Ending:
    try:
        state = await program.graph.drive(journal, program.first_message, services=journal)
    except Exception as error:
        message = str(error)
        if not isinstance(error, NodeError | WorkflowException):
            logger.exception("Run %s met an unexpected error", journal.run_id)
            message = f"{type(error).__name__}: {error}"
        node = journal.recorder.failed_node
        return Ending(
            RunStatus.FAILED, storable_text(f"{node}: {message}" if node else message, MAX_ERROR_LENGTH), node
        )
    return Ending(RunStatus.SUCCEEDED if state is WorkflowRunState.IDLE else RunStatus.WAITING)
