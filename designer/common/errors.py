"""Refusals that a rule raises and the API reports."""

from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails


class Refusal(Exception):
    """Nothing was changed. `extra` joins the message in the reply."""

    status = 400

    def __init__(self, message: str, **extra: Any) -> None:
        super().__init__(message)
        self.extra = extra


class Forbidden(Refusal):
    status = 403


class Conflict(Refusal):
    status = 409


class InvalidFields(Refusal):
    def __init__(self, fields: dict[str, str]) -> None:
        super().__init__(" ".join(f"{name}: {message}" for name, message in fields.items()), fields=fields)


def _sentence(error: ErrorDetails) -> str:
    plain = {
        "missing": "This is required.",
        "extra_forbidden": "Unknown name. Check its spelling.",
        "model_type": "This must be an object.",
    }
    message = plain.get(error["type"]) or error["msg"].removeprefix("Value error, ")
    return message if message.endswith((".", "?")) else f"{message}."


def field_errors(error: ValidationError) -> dict[str, str]:
    """Pydantic's complaints as sentences, by dotted path."""
    return {".".join(map(str, each["loc"])): _sentence(each) for each in error.errors(include_url=False)}
