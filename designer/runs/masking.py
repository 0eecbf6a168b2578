"""A callback's address lets anyone answer it, so those who may only watch are not shown one."""

import re
from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse

from designer.accounts.access import Access, may

_ADDRESS = re.compile(rb"(callbacks(?:/|%2F))[\w.-]{40,}")


def masked_for(user: Any, text: bytes) -> bytes:
    if b"callbacks" not in text or not may(user, Access.OBSERVE) or may(user, Access.DESIGN):
        return text
    return _ADDRESS.sub(rb"\1hidden", text)


def middleware(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Around every view, because a run's values also reach lists, titles, errors and exports."""

    def serve(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if response.streaming:
            chunks = response.streaming_content  # type: ignore[attr-defined]
            response.streaming_content = (masked_for(request.user, chunk) for chunk in chunks)  # type: ignore[attr-defined]
        else:
            response.content = masked_for(request.user, response.content)
        return response

    return serve
