"""The settings of a node whose work can fail for a while: retries with back-off, and a timeout."""

from pydantic import Field

from designer.nodes.errors import NodeError
from designer.nodes.settings import MAX_SECONDS, Settings

_MAX_BACK_OFF = 24 * 3600
_SECTION: dict[str, str] = {"section": "If it fails"}


class AttemptSettings(Settings):
    retries: int | None = Field(
        None,
        ge=0,
        le=20,
        title="Retries",
        description="After a failure that may pass, such as a timeout. Unless set, only what is safe to repeat.",
        json_schema_extra={**_SECTION},
    )
    retry_delay: float = Field(
        0.5,
        ge=0,
        le=_MAX_BACK_OFF,
        title="First pause",
        description="Seconds before the first retry. Each later pause is twice as long.",
        json_schema_extra={**_SECTION},
    )
    timeout: float | None = Field(
        None,
        gt=0,
        le=MAX_SECONDS,
        title="Timeout",
        description="Seconds for each attempt.",
        json_schema_extra={**_SECTION},
    )

    def default_retries(self) -> int:
        return 0

    def default_timeout(self) -> float | None:
        return 30

    @property
    def time_limit(self) -> float | None:
        return self.timeout or self.default_timeout()

    def pause_after(self, attempt: int, error: NodeError) -> float | None:
        """Seconds until the next attempt, or None when `error` is final."""
        if not error.transient or attempt > (self.default_retries() if self.retries is None else self.retries):
            return None
        return min(max(self.retry_delay * 2.0 ** (attempt - 1), error.retry_after), _MAX_BACK_OFF)
