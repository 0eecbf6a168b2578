"""Log lines, as text or as one JSON object each. Those written while a run is advanced carry its id."""

import json
import logging
from contextvars import ContextVar
from datetime import UTC, datetime

current_run: ContextVar[str | None] = ContextVar("current_run", default=None)


def _run_of(record: logging.LogRecord) -> object:
    return getattr(record, "run", None) or current_run.get()


def hide_path(record: logging.LogRecord) -> bool:
    """Name a failed request by its route: the path of a webhook or a form is its secret."""
    request = getattr(record, "request", None)
    if request is not None and isinstance(record.args, tuple):
        match = request.resolver_match
        shown = f"/{match.route}" if match else "/".join(request.path.split("/")[:3])
        record.args = (*record.args[:-1], shown)
    return True


class TextFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        run = f" run={run_id}" if (run_id := _run_of(record)) else ""
        return f"{self.formatTime(record)} {record.levelname} {record.name}{run}: {record.message}"


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": record.getMessage(),
            "run": _run_of(record),
            "status": getattr(record, "status", None),
            "exception": self.formatException(record.exc_info) if record.exc_info else None,
        }
        return json.dumps({name: value for name, value in fields.items() if value is not None}, default=str)
