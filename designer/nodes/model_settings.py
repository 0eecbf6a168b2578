"""What the nodes that call a model share."""

from typing import Any

from pydantic import Field

from designer.connections.chat import Chat
from designer.connections.kinds import ModelConfig
from designer.nodes.attempts import AttemptSettings
from designer.nodes.context import NodeContext
from designer.nodes.settings import ModelConnection, NeedsConnection

_TUNING: dict[str, Any] = {"section": "Model options"}


class ModelSettings(AttemptSettings, NeedsConnection):
    connection: ModelConnection = Field(title="Model connection")
    model: str = Field(
        "", max_length=200, title="Model", description="Instead of the connection's own.", json_schema_extra=_TUNING
    )
    temperature: float | None = Field(None, ge=0, le=2, title="Temperature", json_schema_extra=_TUNING)
    max_tokens: int | None = Field(
        None,
        ge=1,
        le=10_000_000,
        title="Most tokens in a reply",
        description="A reply that is cut off fails the node.",
        json_schema_extra=_TUNING,
    )

    def default_retries(self) -> int:
        return 3

    def default_timeout(self) -> float | None:
        return None  # each call has a limit of its own

    async def chat(self, ctx: NodeContext) -> Chat:
        link = await ctx.connection(self.connection)
        assert isinstance(link.config, ModelConfig)
        return Chat(link, self.model or link.config.model, ctx.count_tokens)

    def request_options(self, chat: Chat) -> dict[str, Any]:
        return {"temperature": self.temperature, chat.token_limit_name: self.max_tokens}
