"""Read the operator's environment variables and the data folder."""

import math
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

_LARGEST_NUMBER = 100_000


def listed(name: str) -> list[str]:
    return [item.strip() for item in os.environ.get(name, "").split(",") if item.strip()]


def number(name: str, default: float, least: float = 0) -> float:
    try:
        value = float(os.environ.get(name) or default)
    except ValueError:
        value = math.nan
    if not least <= value <= _LARGEST_NUMBER:
        raise ImproperlyConfigured(
            f"{name} must be a number from {least:g} to {_LARGEST_NUMBER}, not {os.environ[name]!r}."
        )
    return value


def choice(name: str, default: str, choices: tuple[str, ...]) -> str:
    value = os.environ.get(name, "").lower()
    if value and value not in choices:
        raise ImproperlyConfigured(f"{name} must be one of {', '.join(choices)}, not {os.environ[name]!r}.")
    return value or default


def required(name: str, by: str) -> str:
    """A variable that must be set if the variable `by` is."""
    if os.environ.get(by) and not os.environ.get(name):
        raise ImproperlyConfigured(f"{by} is set, so {name} must be too.")
    return os.environ.get(name, "")


def data_folder(default: Path) -> Path:
    folder = Path(os.environ.get("STEPWELL_DATA") or default).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"Cannot use {folder} as the data folder: {error.strerror}.") from error
    return folder


def key(variable: str, file: Path) -> str:
    """A key from the environment, or else from a file that only its owner can read, made on first use."""
    if given := os.environ.get(variable):
        return given
    if not file.exists():
        # Linked into place whole, so that two processes starting together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=file.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, file)
    return file.read_text().strip()


def public_url() -> str:
    """The origin at which browsers reach the server, or an empty string."""
    url = os.environ.get("STEPWELL_PUBLIC_URL", "").rstrip("/")
    parts = urlsplit(url)
    if url and (parts.scheme not in ("http", "https") or not parts.hostname or parts.path or parts.query):
        raise ImproperlyConfigured(f"STEPWELL_PUBLIC_URL must look like https://stepwell.example.com, not {url!r}.")
    return url.lower().removesuffix(":443" if parts.scheme == "https" else ":80")
