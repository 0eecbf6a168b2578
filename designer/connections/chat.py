"""A model connection, as the engine's chat client."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from designer.connections import outbound, sdks
from designer.connections.addresses import AddressRefused
from designer.connections.links import Link
from designer.connections.outbound import OutboundError
from designer.connections.redaction import Redactor
from runtime import Content, Message, ModelError, OpenAIChatClient, Tool, Usage

CALL_SECONDS = 300
_SECONDS_BETWEEN_TEXTS = 0.05


@lru_cache(maxsize=64)
def _engine_client(link: Link, model: str) -> OpenAIChatClient:
    # The node retries, so that a long Retry-After is a wait and holds no worker.
    return OpenAIChatClient(model, base_url=link.web.url, http_client=link.client, max_retries=0, timeout=CALL_SECONDS)


def _failure(link: Link, error: ModelError) -> OutboundError:
    cause: BaseException | None = error
    while cause is not None:
        if error.status is not None and (response := getattr(cause, "response", None)) is not None:
            transient = error.status in (408, 429) or error.status >= 500
            pause = outbound.retry_after(response.headers)
            return OutboundError(link.redactor.text(str(error)), transient=transient, retry_after=pause)
        if type(error) is ModelError and (failure := outbound.as_failure(cause, link.web.url)) is not None:
            return failure
        cause = cause.__cause__
    return OutboundError(link.redactor.text(str(error)))


class _Trickle:
    """Passes the first text on at once and gathers the rest: showing a token costs more than reading it."""

    def __init__(self, redactor: Redactor, on_text: Callable[[str], None]) -> None:
        self._redactor, self._on_text = redactor, on_text
        self._unsent = ""
        self._pause: asyncio.TimerHandle | None = None

    def add(self, text: str) -> None:
        self._unsent += text
        if self._pause is None:
            self._send()

    def _send(self) -> None:
        self._pause = None
        shown, self._unsent = self._redactor.split(self._unsent)
        if shown:
            self._on_text(shown)
            self._pause = asyncio.get_running_loop().call_later(_SECONDS_BETWEEN_TEXTS, self._send)

    def stop(self) -> None:
        if self._pause is not None:
            self._pause.cancel()

    def send_the_rest(self) -> None:
        if self._unsent:
            self._on_text(self._redactor.text(self._unsent))


class Chat:
    """The transport cannot see a secret that is spread over several tokens, so the reply is cleaned again here."""

    def __init__(self, link: Link, model: str, on_usage: Callable[[str, int, int], None]) -> None:
        self.model = model
        self._link = link
        self._on_usage = on_usage
        self.before_call: Callable[[], Awaitable[object]] | None = None
        # OpenAI's reasoning models refuse the older name, and some other servers ignore the newer one.
        is_openai = outbound.web_address(link.web.url).host.endswith((".openai.com", ".openai.azure.com"))
        self.token_limit_name = "max_completion_tokens" if is_openai else "max_tokens"

    async def complete(
        self,
        messages: Sequence[Message],
        *,
        tools: Sequence[Tool],
        schema: Mapping[str, Any] | None,
        options: Mapping[str, Any],
        on_text: Callable[[str], None] | None,
    ) -> tuple[Message, Usage]:
        redactor = self._link.redactor
        trickle = _Trickle(redactor, on_text or (lambda text: None))
        await sdks.load("openai")
        if self.before_call is not None:
            await self.before_call()
        try:
            async with asyncio.timeout(CALL_SECONDS):
                reply, usage = await _engine_client(self._link, self.model).complete(
                    messages, tools=tools, schema=schema, options=options, on_text=trickle.add
                )
        except ModelError as error:
            raise _failure(self._link, error) from None
        except AddressRefused as error:
            raise OutboundError(str(error)) from None
        except (AttributeError, LookupError, TypeError, UnicodeError) as error:
            raise OutboundError(
                f"The request or its reply is not a chat completion ({type(error).__name__})."
            ) from None
        except TimeoutError:
            raise OutboundError(f"The model did not finish its reply within {CALL_SECONDS} s.") from None
        finally:
            trickle.stop()
        trickle.send_the_rest()
        if not all(type(count) is int and 0 <= count < 2**31 for count in (usage.input_tokens, usage.output_tokens)):
            usage = Usage()
        self._on_usage(self.model, usage.input_tokens, usage.output_tokens)
        for part in reply.contents:
            if isinstance(part, Content):
                part.text, part.arguments = redactor.value([part.text, part.arguments])
        return reply, usage
