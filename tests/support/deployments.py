"""Stepwell as its operators run it, with a standing cast: one user for each role, and a second reviewer."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx2

from tests.support.client import Client
from tests.support.processes import ROOT, Process, free_port

CAST = {"admin": "admin", "designer": "designer", "reviewer": "reviewer", "colleague": "reviewer", "viewer": "viewer"}
PASSWORD = "correct horse battery"

_ADD_USERS = """
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from designer.accounts.models import User
from designer.accounts.tokens import create_token
from designer.common.schema import migrate_if_needed
migrate_if_needed()
password = PBKDF2PasswordHasher().encode({password!r}, "salt", iterations=1)
users = [User.objects.create(username=name, role=role, password=password) for name, role in {roles!r}.items()]
result = {{user.username: create_token(user, "tests") for user in users}}
"""


class Deployment:
    def __init__(self, folder, **environment):
        self.folder = Path(folder)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = {
            **os.environ,
            "STEPWELL_DATA": str(self.folder / "data"),
            "STEPWELL_ALLOW_HOSTS": "127.0.0.1",
            "PYTHONUNBUFFERED": "1",
            **environment,
        }
        self.processes = []

    def __enter__(self):
        try:
            vars(self).update(self.add_users(CAST))
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.kill()

    def kill(self):
        for process in self.processes:
            process.kill()

    def add_users(self, roles):
        tokens = self.python(_ADD_USERS.format(password=PASSWORD, roles=roles))
        return {name: Client(self.url, token) for name, token in tokens.items()}

    def manage(self, *arguments, **options):
        command = [sys.executable, "manage.py", *map(str, arguments)]
        return subprocess.run(command, cwd=ROOT, env=self.environment, capture_output=True, text=True, **options)

    def python(self, code):
        """Run `code` with this deployment's settings, and give the JSON value that it leaves in `result`."""
        script = f"result = None\n{code}\nimport json\nprint(json.dumps(result, default=str))"
        done = self.manage("shell", "--no-imports", "-c", script)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def spawn(self, *arguments):
        process = Process(
            [sys.executable, *arguments], self.folder / f"{len(self.processes)}.log", env=self.environment
        )
        self.processes.append(process)
        return process

    def is_healthy(self, port=None):
        try:
            return (
                httpx2.get(f"http://127.0.0.1:{port or self.port}/healthz", trust_env=False, verify=False).status_code
                == 200
            )
        except httpx2.TransportError:
            return False

    def logs(self):
        return "".join(process.output() for process in self.processes)

    @contextmanager
    def expecting_no_traceback(self):
        before = self.logs().count("Traceback")
        yield
        assert self.logs().count("Traceback") == before, [process.output()[-5000:] for process in self.processes]


class SingleProcess(Deployment):
    def start(self):
        self.server = self.spawn("manage.py", "serve", "--port", self.port)
        self.server.wait_until(self.is_healthy)


class Cluster(Deployment):
    def __init__(self, folder, postgres, redis, **environment):
        super().__init__(folder, DATABASE_URL=postgres.new_database(), REDIS_URL=redis.url, **environment)
        self.postgres, self.redis = postgres, redis

    def start(self):
        self.server = self.start_web(self.port)
        self.worker = self.start_worker()

    def start_web(self, port):
        web = self.spawn("-m", "daphne", "-v", "0", "-p", port, "designer.asgi:application")
        web.wait_until(lambda: self.is_healthy(port))
        return web

    def start_worker(self, *command):
        worker = self.spawn(
            *command or ["-m", "celery", "-A", "designer", "worker", "--without-mingle", "--without-gossip"]
        )
        worker.wait_until(lambda: "[queues]" in worker.output())
        return worker
