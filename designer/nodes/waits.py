"""What a node can wait for. A higher part registers a handler for each `kind`."""

import hashlib
from dataclasses import dataclass, field
from typing import ClassVar
from uuid import UUID

from designer.common.jsontext import Json
from designer.nodes.messages import Visit
from designer.nodes.payload import Payload


@dataclass(frozen=True, kw_only=True)
class WaitRequest:
    kind: ClassVar[str]
    due_in: float | None = None  # seconds until the handler's `due` is called
    memo: Json = None  # the node's own notes, which it gets back as `ctx.memo`

    def summary(self) -> dict[str, Json]:
        """What the run's `request_info` event says about it."""
        return {}


@dataclass(frozen=True, slots=True)
class Waits:
    """Several waits at once, by id. `resume` is called for each answer; with none here, the others go on."""

    requests: dict[UUID, WaitRequest]


WITHDRAWN: Json = {"withdrawn": True}  # the answer to a wait that its node has given up


@dataclass(frozen=True, kw_only=True)
class TimerRequest(WaitRequest):
    """Answered with null when it is due."""

    kind = "timer"

    def summary(self) -> dict[str, Json]:
        return {"seconds": self.due_in}


@dataclass(frozen=True, kw_only=True)
class CallbackRequest(WaitRequest):
    """Answered with {"body": ...}, with null when it is due, or with {"error": text}."""

    kind = "callback"
    lap: int
    url: str | None  # to show in the run view

    def summary(self) -> dict[str, Json]:
        return {"url": self.url} if self.url else {}


@dataclass(frozen=True, kw_only=True)
class ChildRunsRequest(WaitRequest):
    """A run of `workflow` or, without one, of the node's own body for each of `inputs`.

    Answered with {"results": [{"run", "error", "outputs"}]} in the inputs' order, or with {"error": text}.
    """

    kind = "children"
    inputs: Payload  # a list
    workflow: UUID | None = None
    ancestry: dict[str, Visit] = field(default_factory=dict)
    variables: dict[str, Json] = field(default_factory=dict)
    concurrency: int = 1
    stop_on_failure: bool = True
    key: str = ""  # tells apart requests of one visit that are open together

    def summary(self) -> dict[str, Json]:
        return {"runs": len(self.inputs.value)}

    def digest(self, phase: int) -> str:
        """The same when an attempt asks again for the same work."""
        return hashlib.sha256(f"{self.key or phase} {self.workflow} {self.inputs.ref}".encode()).hexdigest()
