"""The examples in docs/python run, and their assertions hold."""

import ast
import asyncio
import inspect
import re
from pathlib import Path

import pytest

from tests.runtime.scripted_model import calls, says

PAGES = sorted((Path(__file__).parents[2] / "docs" / "python").glob("*.md"))


def plausible_reply(request):
    if "response_format" in request:
        return says({"urgent": True})
    if "tools" in request and request["messages"][-1]["role"] != "tool":
        return calls(("pay", {"amount": 40}))
    return says("Deep water keeps the sky.")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.otherwise = plausible_reply
    source = "\n".join(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL))
    assert "assert " in source
    code = compile(source, page.name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    outcome = eval(code, {"__name__": "__main__", "MODEL_URL": model.url})
    if inspect.iscoroutine(outcome):
        asyncio.run(outcome)
