"""Install Stepwell as its users do, in a new environment outside the checkout."""

import subprocess
import sys

from tests.support.processes import ROOT


def _pip(python, *arguments):
    done = subprocess.run([python, "-m", "pip", "--quiet", *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]


def install_wheel(folder):
    """Gives the installed `stepwell` command."""
    _pip(sys.executable, "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    (wheel,) = folder.glob("*.whl")
    subprocess.run([sys.executable, "-m", "venv", folder / "environment"], check=True)
    _pip(folder / "environment/bin/python", "install", "--no-compile", wheel)
    return folder / "environment/bin/stepwell"
