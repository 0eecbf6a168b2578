import errno
import signal
import socket
import threading
from argparse import ArgumentParser
from typing import Any

from celery.worker import state as celery_state
from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import OperationalError, connection
from filelock import FileLock, Timeout

from designer.accounts.invitations import invite_first_admin
from designer.celery import app as celery
from designer.common.links import absolute_url
from designer.common.schema import migrate_if_needed
from designer.runs import leases
from designer.runs.tasks import worker

_EVERY_INTERFACE = ("0.0.0.0", "::")


class Command(BaseCommand):
    help = "Migrate the database, then run the web server and a worker in this one process."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
        parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell ignores it for a background job
        only_server = FileLock(settings.DATA_DIR / "serve.lock", timeout=0)
        try:
            only_server.acquire()
        except Timeout:
            raise CommandError(
                f"Another server is using {settings.DATA_DIR}. Stop it, or set STEPWELL_DATA to another folder."
            ) from None
        try:
            address, port = _free_address(host, port)
            self._serve(host, address, port, _prepare_database())
        except KeyboardInterrupt:  # during start-up; once serving, the reactor takes the signal
            pass
        finally:
            only_server.release()

    def _serve(self, host: str, address: str, port: int, first_admin_path: str | None) -> None:
        from daphne.server import Server  # importing it installs Twisted's reactor

        from designer.asgi import application

        shown_host = "127.0.0.1" if host in _EVERY_INTERFACE else f"[{host}]" if ":" in host else host
        settings.ALLOWED_HOSTS.append("*" if host in _EVERY_INTERFACE and not settings.PUBLIC_URL else shown_host)
        settings.LOCAL_URL = f"http://{shown_host}:{port}"
        url = absolute_url("")
        celery_worker = celery.WorkController(without_mingle=True, without_gossip=True, without_heartbeat=True)
        worker_thread = threading.Thread(target=celery_worker.start, name="celery", daemon=True)

        def ready() -> None:
            worker_thread.start()
            self.stdout.write(f"Stepwell is running at {url}/ (Ctrl-C stops it).")
            if first_admin_path:
                self.stdout.write(
                    f"Open this one-time link to create the first admin:\n\n    {url}{first_admin_path}\n"
                )
            self.stdout.flush()

        interface = address.replace(":", r"\:")
        server = Server(
            application,
            endpoints=[f"tcp:port={port}:interface={interface}:backlog=1024"],
            ready_callable=ready,
            websocket_timeout=-1,
        )
        server.run()
        if not server.listening_addresses:
            raise CommandError(f"Could not listen on {host}:{port}.")
        worker.stop()
        celery_state.should_stop = 0  # type: ignore[assignment]
        self.stdout.write("Stepwell has stopped.")


def _free_address(host: str, port: int) -> tuple[str, int]:
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not 0 <= port <= 65535:
            raise CommandError(f"{port} is not a port: choose one up to 65535.")
        with socket.create_server(address, family=family) as probe:
            bound_address, bound_port = probe.getsockname()[:2]
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CommandError(f"Port {port} is already in use on {host}. Choose another with --port.") from None
        raise CommandError(f"Cannot listen on {host}:{port}: {error.strerror}.") from None
    return bound_address, bound_port


def _prepare_database() -> str | None:
    try:
        migrate_if_needed()
    except OperationalError as error:
        raise CommandError(f"Cannot use the database: {' '.join(str(error).split())}") from None
    if connection.vendor == "sqlite" and not settings.REDIS_URL:
        leases.expire_all()
    return invite_first_admin()
