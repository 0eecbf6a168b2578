"""The chat client: one model call, through the `openai` SDK, to any compatible server."""

import asyncio
import importlib
import json
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Protocol, Self

from runtime.agents.messages import Message, Usage
from runtime.agents.tools import Tool
from runtime.agents.wire import Reply, to_wire
from runtime.errors import BrokenStreamError, ModelError

if TYPE_CHECKING:
    import httpx2

    from runtime.agents.agent import Agent

OnText = Callable[[str], None]


class ChatClient(Protocol):
    async def complete(
        self,
        messages: Sequence[Message],
        *,
        tools: Sequence[Tool],
        schema: Mapping[str, Any] | None,
        options: Mapping[str, Any],
        on_text: OnText | None,
    ) -> tuple[Message, Usage]:
        """The model's next message. With `on_text`, its text is passed on as it arrives."""


class OpenAIChatClient:
    """Connection failures, 408, 409, 429 and 5xx are retried `max_retries` times, honouring Retry-After.

    `OPENAI_API_KEY` is used only with the default address, so that it never goes to another server
    by accident. An `http_client` stays its caller's to close.
    """

    def __init__(
        self,
        model: str,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        http_client: "httpx2.AsyncClient | None" = None,
        default_headers: Mapping[str, str] | None = None,
        max_retries: int = 3,
        timeout: float = 300.0,
    ) -> None:
        self.model = model
        self._base_url = base_url
        self._api_key = api_key
        self._http_client = http_client
        self._headers = dict(default_headers or {})
        self._limits = {"max_retries": max_retries, "timeout": timeout}
        self._sdk_clients: dict[asyncio.AbstractEventLoop, Any] = {}  # connections belong to one loop

    def as_agent(self, **options: Any) -> "Agent":
        from runtime.agents.agent import Agent

        return Agent(self, **options)

    def _connect(self) -> Any:
        openai = importlib.import_module("openai")
        key = self._api_key or (None if self._base_url else os.environ.get("OPENAI_API_KEY"))
        address = self._base_url or os.environ.get("OPENAI_BASE_URL")
        if not key and not address:
            raise ModelError("The chat client needs an api_key (or OPENAI_API_KEY), or the base_url of a server.")
        headers: dict[str, Any] = {}
        if self._base_url:  # what the SDK takes from the environment is meant for another server
            custom = [
                line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
            ]
            ambient = [name for name in custom if name and name.lower() != "authorization"]
            headers = dict.fromkeys(["OpenAI-Organization", "OpenAI-Project", *ambient], openai.omit)
            headers["Authorization"] = f"Bearer {key or 'none'}"
        headers |= self._headers
        return openai.AsyncOpenAI(
            api_key=key or "none",
            base_url=address,
            http_client=self._http_client,
            default_headers=headers,
            **self._limits,
        )

    async def _sdk(self) -> Any:
        loop = asyncio.get_running_loop()
        if loop not in self._sdk_clients:
            client = await asyncio.to_thread(self._connect)  # the import alone would block the loop for half a second
            self._sdk_clients = {each: kept for each, kept in self._sdk_clients.items() if not each.is_closed()}
            self._sdk_clients.setdefault(loop, client)
        return self._sdk_clients[loop]

    async def complete(
        self,
        messages: Sequence[Message],
        *,
        tools: Sequence[Tool] = (),
        schema: Mapping[str, Any] | None = None,
        options: Mapping[str, Any] | None = None,
        on_text: OnText | None = None,
    ) -> tuple[Message, Usage]:
        body: dict[str, Any] = {"model": self.model, "messages": to_wire(messages)}
        if tools:
            described = [
                {"name": each.name, "description": each.description, "parameters": each.parameters} for each in tools
            ]
            body["tools"] = [{"type": "function", "function": function} for function in described]
        if schema is not None:
            body["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
        if on_text is not None:
            body["stream_options"] = {"include_usage": True}
        body.update(options or {})
        body["stream"] = on_text is not None
        headers = body.pop("extra_headers", None) or {}
        sdk = await self._sdk()
        import openai

        reply = Reply()
        try:
            # Not `chat.completions.create`, whose typed copy of each message and token costs more than all the rest.
            response = await sdk.post(
                "/chat/completions",
                body={name: value for name, value in body.items() if value is not None},
                options={"headers": headers, "security": {"bearer_auth": True}},
                cast_to=str,
                stream=on_text is not None,
                stream_cls=openai.AsyncStream[object],
            )
        except openai.APIStatusError as error:
            raise _rejection(error) from error
        except (openai.APIError, ValueError) as error:
            raise ModelError(f"The call to the model '{self.model}' failed: {_cause(error)}") from error
        if on_text is not None:
            await _read_stream(response, reply, on_text)
        else:
            reply.add(_completion_in(response), "message")
        return reply.message(), reply.usage

    async def aclose(self) -> None:
        client = self._sdk_clients.pop(asyncio.get_running_loop(), None)
        if client is not None and self._http_client is None:
            await client.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()


def _completion_in(text: str) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(received := json.loads(text), dict) and received.get("choices"):
            return received
    raise ModelError(f"The server's reply is not a chat completion: {text[:300]}")


async def _read_stream(stream: Any, reply: Reply, on_text: OnText) -> None:
    import openai

    try:
        async with stream:
            async for chunk in stream:
                if text := reply.add(chunk, "delta"):
                    on_text(text)
    except (openai.APIError, json.JSONDecodeError) as error:
        raise BrokenStreamError(f"The model's reply broke off: {_cause(error)}") from error
    media_type = stream.response.headers.get("content-type", "").partition(";")[0]
    if reply == Reply() and media_type not in ("", "text/event-stream"):
        raise ModelError(f"The model's server answered with {media_type}, not with a stream. Check its base URL.")
    if reply.finish_reason is None:
        raise BrokenStreamError("The model's reply broke off: the stream ended before the model had finished.")


def _cause(error: BaseException) -> str:
    """The SDK says only "Connection error."; the reason is in the error beneath."""
    return f"{error} {error.__cause__ or ''}".strip()


def _rejection(error: Any) -> ModelError:
    said = error.body.get("message") if isinstance(error.body, dict) else error.body
    try:
        retry_after = float(error.response.headers.get("retry-after", ""))
    except ValueError:
        retry_after = None
    message = f"The model's server answered {error.status_code}: {str(said or error.message)[:1000]}"
    return ModelError(message, error.status_code, retry_after)
