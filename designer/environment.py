"""Read the operator's environment variables and the data folder."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured


def listed(name: str) -> list[str]:
    return [item.strip() for item in os.environ.get(name, "").split(",") if item.strip()]


def number(name: str, default: float) -> float:
    try:
        return float(os.environ.get(name) or default)
    except ValueError:
        raise ImproperlyConfigured(f"{name} must be a number, not {os.environ[name]!r}.") from None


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
