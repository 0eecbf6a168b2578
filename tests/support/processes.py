"""Child processes, ports and patience."""

import itertools
import os
import random
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


# Below the range that the system gives to outgoing connections, which could take a port before its server binds it.
_PORTS = itertools.cycle(random.sample(range(20_000, 32_000), 12_000))


def free_port():
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", port := next(_PORTS))):
            return port


def eventually(check, timeout=20, interval=0.03):
    """The first truthy result of `check`."""
    deadline = time.monotonic() + timeout
    while not (result := check()):
        assert time.monotonic() < deadline, f"still {result!r} after {timeout} s"
        time.sleep(interval)
    return result


class Process:
    def __init__(self, command, log, **options):
        self.log = Path(log)
        with self.log.open("ab") as output:
            self.popen = subprocess.Popen(
                [str(part) for part in command],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                **{"cwd": ROOT, **options},
            )

    def output(self):
        return self.log.read_text()

    def wait_until(self, is_ready, timeout=60):
        def check():
            assert self.popen.poll() is None, f"it exited:\n{self.output()[-4000:]}"
            return is_ready()

        return eventually(check, timeout)

    def send(self, number):
        self.popen.send_signal(number)

    def stop(self, number=signal.SIGTERM):
        self.send(number)
        return self.popen.wait(30)

    def kill(self):
        if self.popen.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(self.popen.pid, signal.SIGKILL)
        self.popen.wait()
