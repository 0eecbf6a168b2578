"""The settings of each kind of connection. None of them is secret."""

import re
from typing import Annotated, ClassVar, Literal, Self

import httpx2
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, model_validator

from designer.connections.mailboxes import mailboxes
from designer.connections.outbound import HEADER_NAME, OutboundError, web_address

Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=500, pattern=r"^[^\x00-\x1f\x7f]*$")]


def origin(url: httpx2.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def _checked_address(text: str) -> str:
    try:
        url = web_address(text)
    except OutboundError as error:
        raise ValueError(str(error)) from None
    if url.userinfo or url.query or url.fragment:
        raise ValueError("The address is stored as plain text, so it cannot hold a password, '?' or '#'.")
    return text


Address = Annotated[Line, AfterValidator(_checked_address)]


class Config(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)
    noun: ClassVar[str]

    def destinations(self) -> set[str]:
        """Where the secret may go. One that is added later needs the secret entered again."""
        raise NotImplementedError

    def needs_secret(self) -> bool:
        raise NotImplementedError


class WebConfig(Config):
    url: Address
    auth: Literal["bearer", "header", "basic", "query"] = "bearer"
    auth_name: Line = ""  # of the header, the user or the query parameter

    @model_validator(mode="after")
    def _auth_is_named(self) -> Self:
        if self.auth == "header" and not HEADER_NAME.fullmatch(self.auth_name):
            raise ValueError("Give the name of the header, such as X-Api-Key.")
        if self.auth == "query" and not self.auth_name:
            raise ValueError("Give the name of the query parameter.")
        if self.auth == "basic" and ":" in self.auth_name:
            raise ValueError("A user name cannot hold a colon.")
        return self

    def destinations(self) -> set[str]:
        return {origin(httpx2.URL(self.url))}

    def needs_secret(self) -> bool:
        return self.auth != "bearer"


class ModelConfig(WebConfig):
    noun = "A model connection"
    model: Annotated[Line, StringConstraints(min_length=1)]


class McpConfig(WebConfig):
    noun = "An MCP connection"


class HttpConfig(WebConfig):
    noun = "An HTTP connection"
    other_urls: list[Address] = Field([], max_length=20)

    def destinations(self) -> set[str]:
        return {origin(httpx2.URL(url)) for url in (self.url, *self.other_urls)}

    def needs_secret(self) -> bool:
        return True


def _checked_host(text: str) -> str:
    if not re.fullmatch(r"[a-z0-9_.-]+|[0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*", text.lower()):
        raise ValueError("Give only the host's name, such as smtp.example.com.")
    return text.lower()


def _checked_sender(text: str) -> str:
    if len(mailboxes(text)) != 1:
        raise ValueError("Give one address, such as Support <support@example.com>.")
    return text


class SmtpConfig(Config):
    noun = "An e-mail connection"
    host: Annotated[Line, AfterValidator(_checked_host)]
    port: int = Field(587, ge=1, le=65535)
    security: Literal["starttls", "tls", "none"] = "starttls"
    username: Line = ""
    sender: Annotated[Line, AfterValidator(_checked_sender)]

    @property
    def sender_domain(self) -> str:
        return mailboxes(self.sender)[0].domain

    def destinations(self) -> set[str]:
        scheme = {"starttls": "smtp+tls", "tls": "smtps", "none": "smtp"}[self.security]
        return {f"{scheme}://{self.host}:{self.port}"}

    def needs_secret(self) -> bool:
        return bool(self.username)


CONFIGS: dict[str, type[Config]] = {"model": ModelConfig, "http": HttpConfig, "mcp": McpConfig, "smtp": SmtpConfig}
