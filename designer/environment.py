"""Read the operator's environment variables and the data folder."""

import math
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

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


def address(name: str, example: str, *schemes: str, takes_options: bool = False) -> SplitResult:
    """All parts are empty if it is not set. A refusal never shows the value, which may hold a password."""
    if not (url := os.environ.get(name)):
        return urlsplit("")
    with suppress(ValueError):
        parts = urlsplit(url)
        # An unescaped password spills into the path or the fragment, or leaves a port that raises when it is read.
        is_whole = parts.port != 0 and not parts.fragment and "@" not in parts.path
        if parts.scheme in schemes and is_whole and (takes_options or (parts.hostname and not parts.query)):
            return parts
    advice = f" It may begin with {' or '.join(f'{scheme}://' for scheme in schemes)}."
    if "PASSWORD" in example:
        advice += " Percent-encode any of / ? # % [ ] in the password."
    raise ImproperlyConfigured(f"{name} must look like {example}.{advice}")


def data_folder(default: Path, must_be_writable: bool) -> Path:
    folder = Path(os.environ.get("STEPWELL_DATA") or default).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if must_be_writable:
            tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise ImproperlyConfigured(f"Cannot use {folder} as the data folder: {error.strerror}.") from error
    return folder


def key(variable: str, file: Path) -> str:
    """A key from the environment, or else from a file that only its owner can read, made on first use."""
    if given := os.environ.get(variable):
        return given
    try:
        if not file.exists():
            _make_key(file)
        return file.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(f"Cannot use {file}: {error.strerror}. Mend that, or set {variable}.") from error


def _make_key(file: Path) -> None:
    """Linked into place whole, so that two processes starting together agree on one key."""
    with tempfile.NamedTemporaryFile("w", dir=file.parent) as draft, suppress(FileExistsError):
        draft.write(secrets.token_urlsafe(48))
        draft.flush()
        os.fsync(draft.fileno())
        os.link(draft.name, file)


def public_url() -> str:
    """The origin at which browsers reach the server, or an empty string."""
    parts = address("STEPWELL_PUBLIC_URL", "https://stepwell.example.com", "https", "http")
    if parts.path.strip("/"):
        raise ImproperlyConfigured(f"STEPWELL_PUBLIC_URL must not have a path, and has {parts.path}.")
    return parts.geturl().rstrip("/").lower().removesuffix(":443" if parts.scheme == "https" else ":80")
