"""Run Schemathesis against a server's own OpenAPI schema. It fails on any 5xx.

pip install schemathesis    # in any environment whose `st` is on PATH
python -m benchmarks.fuzz_api [--setup single|cluster] [OPTIONS FOR st run]
"""

import subprocess
import sys
from typing import Any

from benchmarks.deployed import deployed, parser_with_setup
from tests.support.documents import approval

# These would send requests to made-up addresses, or end the fuzzer's own access.
_LEFT_OUT = r"/test/$|/tools/$|/channels/|/tokens/\{|/archive/$"


def _known_ids(server: Any) -> str:
    """Real things for its requests to name: with made-up ids, most routes would only ever answer 404."""
    admin = server.admin
    run = admin.run(approval(), {"total": 1})
    triggers = f"/api/workflows/{run['workflow']}/triggers/"
    hook, form = (admin.expect(201, "POST", triggers, {"kind": kind}) for kind in ("webhook", "form"))
    upload = {"file": ("rows.csv", b"total\n1\n")}
    batch = admin.post(f"/api/workflows/{run['workflow']}/batches/", files=upload).raise_for_status().json()
    known = {
        "workflows": {"id": run["workflow"], "node": "check"},
        "dashboard/workflows": {"id": run["workflow"]},
        "versions": {"id": run["version"]},
        "runs": {"id": admin.start(run["workflow"])["id"]},
        "reviews": {"id": admin.reviews(run)[0]["id"]},
        "triggers": {"id": admin.expect(201, "POST", triggers, {"kind": "webhook"})["id"]},
        "batches": {"id": batch["id"]},
        "hooks": {"secret": hook["url"].rstrip("/").rpartition("/")[2]},
        "forms": {"secret": form["url"].rstrip("/").rpartition("/")[2]},
    }
    return "".join(
        f'[[operations]]\ninclude-path-regex = "^/api/{part}/"\n[operations.parameters]\n'
        + "".join(f'"path.{name}" = "{value}"\n' for name, value in values.items())
        for part, values in known.items()
    )


def main() -> int:
    own, options = parser_with_setup(__doc__).parse_known_args()
    with deployed(own.setup, STEPWELL_ALLOW_HOSTS="") as server:
        (server.folder / "schemathesis.toml").write_text(_known_ids(server))
        command = ["st", "run", f"{server.url}/api/schema/", "-H", f"Authorization: Bearer {server.admin.token}"]
        command += ["--checks", "not_a_server_error", "--exclude-path-regex", _LEFT_OUT, "--seed", "1", *options]
        code = subprocess.run(command, cwd=server.folder).returncode
        if code:
            print(server.logs())
        return code


if __name__ == "__main__":
    sys.exit(main())
