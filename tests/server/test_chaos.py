"""A short form of benchmarks/chaos.py, and the proof that it can fail."""

import subprocess
import sys

import pytest

from tests.support.processes import ROOT

pytestmark = pytest.mark.timeout(400)


def chaos(options):
    """With slack: a test judges what is lost or repeated, and leaves speed to the benchmark."""
    command = [sys.executable, "-m", "benchmarks.chaos", "--slack", "15", *options.split()]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


@pytest.mark.parametrize("options", ["--setup cluster --runs 140 --faults 7", "--setup single --runs 60 --faults 3"])
def test_nothing_is_lost(options):
    done = chaos(options)
    assert (done.returncode, done.stdout.endswith(" 0 violations\n")) == (0, True), done.stdout + done.stderr


def test_without_the_fence_the_harness_reports_damage():
    done = chaos("--runs 60 --faults 1 --only freeze_a_worker --without-fence")
    assert (done.returncode, "\n    order " in done.stdout) == (1, True), done.stdout + done.stderr
