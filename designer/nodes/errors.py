MAX_ERROR_LENGTH = 2000  # characters of a message that are kept


class NodeError(Exception):
    """A failure to show to the designer as it is.

    A transient one may pass if the node is tried again, after at least `retry_after` seconds.
    """

    def __init__(self, message: str, *, transient: bool = False, retry_after: float = 0) -> None:
        super().__init__(message)
        self.transient = transient
        self.retry_after = retry_after


class WaitFailed(NodeError):
    """The answer to a wait is itself a failure, so another attempt starts the node afresh."""
