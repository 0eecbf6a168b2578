"""A Redis and a PostgreSQL of the tests' own, on free loopback ports."""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg
import redis

from tests.support.certificates import self_signed
from tests.support.processes import Process, free_port


def program(name, package):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), key=lambda path: float(path.parts[-3]))
    found = debian[-1] if debian else shutil.which(name)
    assert found, f"{name} is not installed. Install the package {package}, or run scripts/test."
    return found


class Service:
    stop_signal = signal.SIGTERM

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="stepwell-service-"))
        self.port = free_port()
        self.prepare()
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def stop(self):
        self.process.stop(self.stop_signal)


class Redis(Service):
    options = ()

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        command = [program("redis-server", "redis-server"), "--port", self.port, "--bind", "127.0.0.1", "--save", ""]
        self.process = Process([*command, *self.options], self.folder / "log", cwd=self.folder)
        self.process.wait_until(self._answers)

    def _answers(self):
        try:
            with redis.Redis.from_url(self.url) as client:
                return client.ping()
        except redis.ConnectionError:
            return False


class TlsRedis(Redis):
    def prepare(self):
        self_signed(pem := self.folder / "redis.pem")
        self.options = ["--port", 0, "--tls-port", self.port, "--tls-auth-clients", "no"]
        self.options += ["--tls-cert-file", pem, "--tls-key-file", pem]

    @property
    def url(self):
        return f"rediss://127.0.0.1:{self.port}/0?ssl_ca_certs={self.folder / 'redis.pem'}"


class Postgres(Service):
    stop_signal = signal.SIGINT  # does not wait for clients
    _names = itertools.count()

    def prepare(self):
        # PostgreSQL refuses to run as root.
        self._options = {"cwd": self.folder, "user": "nobody" if os.geteuid() == 0 else None}
        if self._options["user"]:
            shutil.chown(self.folder, "nobody")
        command = [program("initdb", "postgresql"), "-D", "data", "-U", "stepwell", "-A", "trust", "-E", "UTF8", "-N"]
        subprocess.run(command, check=True, capture_output=True, **self._options)

    def url(self, database="postgres"):
        return f"postgres://stepwell@127.0.0.1:{self.port}/{database}"

    def start(self):
        command = [program("postgres", "postgresql"), "-D", "data", "-p", self.port, "-h", "127.0.0.1", "-k", ""]
        self.process = Process([*command, "-N", "300"], self.folder / "log", **self._options)
        self.process.wait_until(self._answers)

    def _answers(self):
        try:
            psycopg.connect(self.url()).close()
        except psycopg.OperationalError:
            return False
        return True

    def new_database(self, options=""):
        name = f"stepwell_{next(self._names)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} {options}")
        return self.url(name)
