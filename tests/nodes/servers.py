"""An MCP server made with the SDK and a mail server, both on loopback."""

import email
import email.policy
import socket
import threading
from typing import Literal

import uvicorn
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from tests.support.processes import eventually, free_port


class Shop:
    """Its tools: find_order, refund, whoami, broken and verdict."""

    def __init__(self):
        self.calls, self.keys, self.authorizations = [], [], []
        self.refuses_with = None
        self._socket = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}/mcp"
        self._server = uvicorn.Server(
            uvicorn.Config(self._application(), log_config=None, timeout_graceful_shutdown=1, interface="asgi3")
        )

    def _application(self):
        server = MCPServer("shop", log_level="CRITICAL")

        @server.tool()
        def find_order(number: int, detail: Literal["short", "full"] = "short") -> dict[str, int | str]:
            """Look up an order."""
            self.calls.append(("find_order", number))
            return {"number": number, "total": 40}

        @server.tool()
        def refund(number: int, amount: float, ctx: Context) -> str:
            """Pay money back."""
            self.calls.append(("refund", number, amount))
            self.keys.append(ctx.request_context.meta["stepwell/idempotencyKey"])
            return f"Refunded {amount:g}"

        @server.tool()
        def whoami() -> str:
            return f"You are {self.authorizations[-1]}"

        @server.tool()
        def broken() -> str:
            raise ToolError(f"No stock for {self.authorizations[-1]}")

        @server.tool()
        def verdict() -> dict[str, str]:
            return {"result": "pass"}

        inner = server.streamable_http_app()

        async def application(scope, receive, send):
            if scope["type"] == "http":
                self.authorizations.append(dict(scope["headers"]).get(b"authorization", b"").decode())
                if self.refuses_with is not None:
                    status, body = self.refuses_with
                    headers = [(b"content-type", b"application/json")]
                    await send({"type": "http.response.start", "status": status, "headers": headers})
                    return await send({"type": "http.response.body", "body": body})
            return await inner(scope, receive, send)

        return application

    def __enter__(self):
        self._thread = threading.Thread(target=self._server.run, args=([self._socket],), daemon=True)
        self._thread.start()
        eventually(lambda: self._server.started)
        return self

    def __exit__(self, *_):
        self._server.should_exit = True
        self._thread.join(10)


class Postbox:
    """Refuses recipients named nobody, and every password but `password`, which it then repeats."""

    def __init__(self, host="127.0.0.1", password=None, **options):
        self.host, self.port, self.password = host, free_port(), password
        self.envelopes, self.logins, self.data_replies = [], [], []
        self._controller = Controller(
            self, host, self.port, ready_timeout=30, authenticator=self._check, auth_require_tls=False, **options
        )

    def _check(self, server, session, envelope, mechanism, given):
        self.logins.append((given.login.decode(), given.password.decode()))
        if given.password.decode() == self.password:
            return AuthResult(success=True)
        return AuthResult(success=False, handled=False, message=f"535 Wrong password {given.password.decode()}")

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.envelopes.append(envelope)
        return self.data_replies.pop(0) if self.data_replies else "250 OK"

    @property
    def messages(self):
        return [email.message_from_bytes(each.content, policy=email.policy.default) for each in self.envelopes]

    @property
    def config(self):
        return {"host": self.host, "port": self.port, "security": "none", "sender": "Support <support@example.com>"}

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()
