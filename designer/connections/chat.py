"""A model connection, as the engine's chat client."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from designer.connections import outbound
from designer.connections.addresses import AddressRefused
from designer.connections.links import Link
from designer.connections.outbound import OutboundError
from runtime import Content, Message, ModelError, OpenAIChatClient, Tool, Usage

CALL_SECONDS = 300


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


class Chat:
    """The transport cannot see a secret that is spread over several tokens, so the reply is cleaned again here."""

    def __init__(self, link: Link, model: str, on_usage: Callable[[str, int, int], None]) -> None:
        self.model = model
        self._link = link
        self._on_usage = on_usage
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
        redactor, held = self._link.redactor, ""

        def pass_on(text: str) -> None:
            nonlocal held
            shown, held = redactor.split(held + text)
            if shown and on_text is not None:
                on_text(shown)

        try:
            async with asyncio.timeout(CALL_SECONDS):
                reply, usage = await _engine_client(self._link, self.model).complete(
                    messages, tools=tools, schema=schema, options=options, on_text=pass_on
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
        if held and on_text is not None:
            on_text(held)
        if not all(type(count) is int and 0 <= count < 2**31 for count in (usage.input_tokens, usage.output_tokens)):
            usage = Usage()
        self._on_usage(self.model, usage.input_tokens, usage.output_tokens)
        for part in reply.contents:
            if isinstance(part, Content):
                part.text, part.arguments = redactor.value([part.text, part.arguments])
        return reply, usage
