"""The address of a callback. It is signed rather than stored, so it exists before its node is reached."""

from typing import NamedTuple, Self
from uuid import UUID, uuid5

from django.core.signing import Signer

from designer.common.links import absolute_url


def _signer() -> Signer:
    return Signer(salt="stepwell.callback", sep=".")


class Callback(NamedTuple):
    run_id: UUID
    node: str
    lap: int  # the node's last visit on the way here, or 0

    @property
    def id(self) -> UUID:
        return uuid5(self.run_id, f"callback/{self.node}/{self.lap}")

    @property
    def url(self) -> str:
        return absolute_url(f"/api/callbacks/{_signer().sign_object([self.run_id.hex, self.node, self.lap])}/")

    @classmethod
    def from_token(cls, token: str) -> Self:
        """Raises `BadSignature`."""
        run_id, node, lap = _signer().unsign_object(token)
        return cls(UUID(run_id), node, lap)
