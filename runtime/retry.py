"""When to try a failed invocation again."""

from collections.abc import Callable
from dataclasses import dataclass

from runtime.errors import WorkflowCheckpointException


@dataclass(frozen=True)
class RetryPolicy:
    """Up to `max_attempts` tries, `delay` seconds apart at first and `backoff` times longer after each."""

    max_attempts: int = 3
    delay: float = 0.5
    backoff: float = 2.0
    max_delay: float = 60.0
    retry_on: type[Exception] | tuple[type[Exception], ...] | Callable[[Exception], bool] = Exception

    def __post_init__(self) -> None:
        if self.max_attempts < 1 or self.delay < 0 or self.backoff < 1:
            raise ValueError("A RetryPolicy needs max_attempts >= 1, delay >= 0 and backoff >= 1.")

    def pause_after(self, attempt: int, error: Exception) -> float | None:
        """Seconds until the next attempt, or None when `error` is final."""
        if attempt >= self.max_attempts or isinstance(error, WorkflowCheckpointException):
            return None
        wanted = self.retry_on
        if not (isinstance(error, wanted) if isinstance(wanted, type | tuple) else wanted(error)):
            return None
        return min(self.delay * self.backoff ** min(attempt - 1, 64), self.max_delay)
