"""A designer's code, in the sandbox."""

import pytest

from tests.nodes.helpers import logs, problems
from tests.support.documents import document, node, through


def run_code(deployment, code, input=None, **config):
    return deployment.designer.run(through(node("python", code=code, **config)), input)


def test_code_reads_its_input_and_values_prints_and_returns(stepwell):
    code = "import datetime\nprint('rows:', len(input))\nreturn [sum(input) + first, datetime.date(2027, 1, 31), (1,)]"
    run = run_code(stepwell, code, [2**60, 2], values={"first": "{{ nodes.start.output[1] }}"})
    assert (run["outputs"], logs(stepwell, run)) == ([[2**60 + 4, "2027-01-31", [1]]], [{"text": "rows: 2"}])


def test_code_cannot_change_what_other_branches_see(single):
    step = node("python", code="input['n'] = 2\ninput")
    done = node("output", value=["{{ input.n }}", "{{ nodes.start.output.n }}"])
    assert single.designer.run(document("start > step > done", step=step, done=done), {"n": 1})["outputs"] == [[2, 1]]


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("def half(n):\n    return n / 0\nhalf(1)", "Line 2 (called from line 3): ZeroDivisionError: division by zero"),
        ("x = 1\ny = (", "Line 2: SyntaxError"),
        ("input['missing']", "Line 1: KeyError: 'missing'"),
        ("float('nan')", "The result is not JSON"),
        ("class Row:\n    pass\nRow()", "The result is not JSON"),
        ("{'names': {'a': 1}.keys()}", "it holds dict_keys(['a']). Put list() around it"),
        ("map(str, [1])", "it holds <map object>"),
        ("[range(3)]", "it holds range(0, 3)"),
        ("import re\nre.match('a', 'a')", "it holds <re.Match object"),
        ("import requests", "ModuleNotFoundError"),
        ("import os\nos.environ['STEPWELL_DATA']", "Line 2"),
    ],
)
def test_an_error_names_its_line(single, code, cause):
    with single.expecting_no_traceback():
        run = run_code(single, code, {})
    assert cause in run["error"]


def test_text_that_only_looks_like_a_python_value_passes(single):
    assert run_code(single, "input.split(' = ')[1]", "steps = range(0, 3)")["outputs"] == ["range(0, 3)"]


def test_what_was_printed_before_an_error_is_kept(single):
    assert logs(single, run_code(single, "print('so far')\n1 / 0")) == [{"text": "so far"}]


def test_code_cannot_read_a_file(single, tmp_path):
    (file := tmp_path / "private.txt").write_text("private")
    assert "PermissionError" in run_code(single, "open(input).read()", str(file))["error"]


def test_settings_past_their_limits_are_problems(single):
    step = node("python", code="1", timeout=61, values={"not a name": 1})
    assert {problem["setting"] for problem in problems(single, through(step))} == {"timeout", "values"}


def test_code_that_prints_without_end_is_stopped_and_frees_its_process(single):
    workflow = single.designer.publish(through(node("python", code="while True: print('x' * 1000)", timeout=60)))
    for _ in range(5):  # more than there are processes
        assert "printed more than" in single.designer.start(workflow)["error"]
