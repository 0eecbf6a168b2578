class NodeError(Exception):
    """A failure to show to the designer as it is. A transient one may pass if the node is tried again."""

    def __init__(self, message: str, *, transient: bool = False) -> None:
        super().__init__(message)
        self.transient = transient
