"""No expression and no code takes down a server whose memory is capped."""

import resource
import sys

import pytest

from tests.support.deployments import SingleProcess
from tests.support.documents import document, node, through

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It caps another process, which needs prlimit.")

HEADROOM = 900_000_000
INPUT = {"text": "x" * 1_000_000, "rows": list(range(1000))}


def _data_bytes(pid):
    with open(f"/proc/{pid}/status") as status:  # noqa: PTH123
        return 1024 * int(next(line for line in status if line.startswith("VmData:")).split()[1])


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    with SingleProcess(tmp_path_factory.mktemp("capped")) as deployment:
        deployment.designer.run(through(node("python", code="1")))
        pid = deployment.server.popen.pid
        resource.prlimit(pid, resource.RLIMIT_DATA, (_data_bytes(pid) + HEADROOM,) * 2)
        with deployment.expecting_no_traceback():
            yield deployment
        assert deployment.designer.run(through(node("python", code="1 + 1")))["outputs"] == [2]


def _loops(depth, over, body=""):
    return f"{{% for i in {over} %}}" * depth + body + "{% endfor %}" * depth


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("{{ input.text * 100000 }}", "needs a number"),
        ("{{ [input.text] * 100000 }}", "needs a number"),
        ("{{ 9 ** 9 ** 9 ** 9 }}", "too large"),
        ("{{ range(10 ** 12) }}", "at most 100,000"),
        ("{{ [" + "input, " * 5000 + "] }}", "larger than 10 MB"),
        (_loops(4, "input.rows"), "longer than 1 s"),
        (_loops(3, "input.rows", "{{ input.text }}"), "larger than 10 MB"),
        (_loops(3, "range(100000)", "x"), "The expression"),
        ("{{ 'xx'" + " | replace('x', 'xxxxxxxxxx')" * 12 + " }}", "larger than 10 MB"),
        ("{{ '\"'" + " | tojson" * 40 + " }}", "larger than 10 MB"),
        ("{{ '%'" + " | urlencode | replace('2', '%%')" * 40 + " }}", "The expression"),
        ("{{ input.rows | join(input.text) }}", "larger than 10 MB"),
        ("{{ input.rows | map('string') | map('replace', '1', input.text) }}", "larger than 10 MB"),
        ("{{ input.text | replace('x', 'a b c d e ') | split }}", "more than 1,000,000 items"),
        ("{{ input.text | replace('x', 'a b c d e ') | title }}", "larger than 10 MB"),
        (
            "{{ [" + "('[' ~ input.text | replace('x', '[],{},[],') ~ '0]') | fromjson | length, " * 9 + "] }}",
            "more than 1,000,000 items",
        ),
        ("{{ input.text" + " | upper | lower" * 100 + " }}", "50 MB of values in all"),
    ],
    ids=lambda text: text[:50],
)
def test_a_greedy_expression_fails_its_own_node(capped, source, cause):
    run = capped.designer.run(document("start > done", done=node("output", value=source)), INPUT)
    assert cause in run["error"]


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("while True:\n    pass", "TimeoutError"),
        ("import time\ntime.sleep(100)", "TimeoutError"),
        ("input['text'] * 100000", "at most 256 MB"),
        ("rows = []\nwhile True:\n    rows.append(input['text'] + str(len(rows)))", "at most 256 MB"),
        ("9 ** 9 ** 9", "Error"),
        ("def again():\n    again()\nagain()", "RecursionError"),
        ("[input['text']] * 100000", "larger than 10 MB"),
        ("[10 ** 4000] * 100000", "larger than 10 MB"),
        ("rows = [1]\nfor _ in range(50):\n    rows = [rows, rows]\nrows", "larger than 10 MB"),
        ("input['text'] * 20", "larger than 10 MB"),
        ("rows = []\nfor _ in range(5000):\n    rows = [rows]\nrows", "The result"),
        ("for _ in range(1000):\n    print(input['text'])", "printed more than"),
        ("raise ValueError(input['text'] * 20)", "ValueError: xxx"),
    ],
)
def test_greedy_code_fails_its_own_node(capped, code, cause):
    seconds = 0.5 if "Timeout" in cause else 20
    assert cause in capped.designer.run(through(node("python", code=code, timeout=seconds)), INPUT, wait=60)["error"]
