"""The executor: a unit of work that receives messages."""

from collections.abc import Awaitable, Callable, Iterable, Iterator
from typing import Any, ClassVar

from runtime.graph.handlers import Signature
from runtime.retry import RetryPolicy
from runtime.typecheck import Matcher, type_name

Handler = Callable[..., Awaitable[Any]]


class Executor:
    """Subclass this and mark methods with `@handler`.

    `retry` repeats a failed invocation; `timeout` limits each attempt, in seconds.
    """

    _marked: ClassVar[list[tuple[str, Signature]]] = []

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        members = {name: member for base in reversed(cls.__mro__) for name, member in vars(base).items()}
        cls._marked = [
            (name, signature)
            for name, member in sorted(members.items())
            if isinstance(signature := getattr(member, "_handler_signature", None), Signature)
        ]

    def __init__(self, id: str, *, retry: RetryPolicy | None = None, timeout: float | None = None) -> None:
        if not isinstance(id, str) or not id:
            raise ValueError("An executor's id must be a non-empty string.")
        if timeout is not None and timeout <= 0:
            raise ValueError(f"Executor '{id}': timeout must be above 0 seconds.")
        self.id = id
        # Private, because subclasses commonly have a `timeout` or `retry` of their own.
        self._retry_policy = retry
        self._attempt_timeout = timeout
        self._signatures: list[Signature] = []
        self._handlers: list[tuple[Matcher, Handler]] = []
        self._response_handlers: list[tuple[Matcher, Matcher, Handler]] = []
        for function, signature in self._declared_handlers():
            self._add_handler(function, signature)
        if not self._handlers:
            raise ValueError(f"Executor '{id}' ({self.type}) has no method marked with @handler.")

    def _declared_handlers(self) -> Iterable[tuple[Handler, Signature]]:
        """The handlers in the order in which they are tried."""
        return [(getattr(self, name), signature) for name, signature in self._marked]

    def _add_handler(self, function: Handler, signature: Signature) -> None:
        if any(known.accepts == signature.accepts for known in self._signatures):
            accepted = " and ".join(map(type_name, signature.accepts))
            raise ValueError(f"Executor '{self.id}' has two handlers for {accepted}.")
        self._signatures.append(signature)
        first, *rest = signature.matchers
        if rest:
            self._response_handlers.append((first, rest[0], function))
        else:
            self._handlers.append((first, function))

    def _handler_for(self, message: Any) -> Handler | None:
        for accepts, function in self._handlers:
            if accepts(message):
                return function
        return None

    def _response_handler_for(self, request: Any, response: Any) -> Handler | None:
        for accepts_request, accepts_response, function in self._response_handlers:
            if accepts_request(request) and accepts_response(response):
                return function
        return None

    def _takes_responses_to(self, request: Any) -> bool:
        return any(accepts_request(request) for accepts_request, _, _ in self._response_handlers)

    def _annotations(self) -> Iterator[Any]:
        """Every type that this executor names, which its checkpoints may therefore hold."""
        for known in self._signatures:
            yield from (*known.accepts, *known.sends, *known.yields)

    def _code(self) -> list[Any]:
        """The functions in which to look for further types."""
        return [function for _, function in self._handlers]

    def _on_withdrawal(self, request_id: str) -> Any:
        """A message for this executor when one of its requests is withdrawn, if it needs one."""

    def _describe(self) -> Any:
        """JSON that must be unchanged for a checkpoint to be restored."""
        return type(self).__qualname__

    @property
    def input_types(self) -> list[Any]:
        return [known.accepts[0] for known in self._signatures if len(known.accepts) == 1]

    @property
    def output_types(self) -> list[Any]:
        return list(dict.fromkeys(sent for known in self._signatures for sent in known.sends))

    @property
    def workflow_output_types(self) -> list[Any]:
        return list(dict.fromkeys(yielded for known in self._signatures for yielded in known.yields))

    async def on_checkpoint_save(self) -> dict[str, Any]:
        """Override to keep instance fields across a restart."""
        return {}

    async def on_checkpoint_restore(self, state: dict[str, Any]) -> None:
        """Override to take back what `on_checkpoint_save` gave."""

    def to_dict(self) -> dict[str, Any]:
        return {"id": self.id, "type": self.type}

    def __repr__(self) -> str:
        return f"{self.type}(id={self.id!r})"

    @property
    def type(self) -> str:
        return self.__class__.__name__
