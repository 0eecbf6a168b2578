import threading
from collections.abc import Sequence
from typing import Any, Literal, Never, TypeVar

import pytest

from runtime import Executor, FunctionExecutor, WorkflowContext, executor, handler, response_handler
from runtime.coercion import coerce
from runtime.typecheck import fits, matcher
from tests.runtime.helpers import chain, node

T = TypeVar("T")


class Sorter(Executor):
    @handler
    async def b_flag(self, message: bool, ctx: WorkflowContext[Never, str]) -> None:
        await ctx.yield_output("flag")

    @handler
    async def a_number(self, message: "int", ctx: "WorkflowContext[int | str, str]") -> None:
        await ctx.yield_output("number")

    @handler(input=list[str], workflow_output=str)
    async def words(self, message, ctx):
        await ctx.yield_output("words")
        return "ignored"

    @response_handler(request=str, response=bool, output=float)
    async def answered(self, request, response, ctx): ...


def test_declared_types_include_response_handlers():
    sorter = Sorter("s")
    assert (sorter.id, sorter.type, sorter.input_types) == ("s", "Sorter", [int, bool, list[str]])
    assert (sorter.output_types, sorter.workflow_output_types) == ([int, str, float], [str])


@pytest.mark.parametrize(("message", "taken"), [(1, "number"), (True, "number"), (["a"], "words"), ([], "words")])
async def test_first_matching_handler_by_name_is_called(message, taken):
    assert (await chain(Sorter("s")).run(message)).get_outputs() == [taken]


async def test_input_that_the_start_cannot_accept_fails_the_run():
    with pytest.raises(RuntimeError, match="not list"):
        await chain(Sorter("s")).run([1])


def test_bad_executors_are_refused():
    class Twice(Sorter):
        @handler
        async def again(self, message: int, ctx: WorkflowContext) -> None: ...

    for make, complaint in [
        (lambda: Sorter(""), "id"),
        (lambda: Executor("e"), "no method"),
        (lambda: Twice("t"), "two handlers"),
    ]:
        with pytest.raises(ValueError, match=complaint):
            make()


async def too_few(self, message: int): ...
async def unannotated(self, message, ctx: WorkflowContext): ...
async def wrong_context(self, message: int, ctx: int): ...
async def generic(self, message: list[T], ctx: WorkflowContext): ...


@pytest.mark.parametrize("method", [too_few, unannotated, wrong_context, generic])
def test_bad_handler_is_refused_on_decoration(method):
    with pytest.raises(ValueError, match=method.__name__):
        handler(method)


def test_explicit_types_must_include_the_input():
    with pytest.raises(ValueError, match="input"):
        handler(output=int)(unannotated)


async def test_function_executor_overrides_one_type_and_runs_sync_code_in_a_thread():
    threads = []

    @executor(output=str)
    async def convert(n: int, ctx: WorkflowContext[int, float]) -> None:
        await ctx.send_message(str(n))

    def blocking(text: str) -> None:
        threads.append(threading.current_thread())

    assert (convert.id, convert.input_types, convert.output_types, convert.workflow_output_types) == (
        "convert",
        [int],
        [str],
        [float],
    )
    await chain(convert, FunctionExecutor(blocking)).run(1)
    assert threads[0] is not threading.current_thread()
    with pytest.raises(ValueError, match="plain functions"):
        executor(staticmethod(blocking))


@pytest.mark.parametrize(
    ("annotation", "good", "bad"),
    [
        (int | None, None, ""),
        (Literal[1], 1, True),
        (dict[str, int], {"a": 1}, {"a": ""}),
        (tuple[int, str], (1, ""), (1,)),
        (set[int], {1}, {""}),
    ],
)
def test_values_are_matched_by_their_elements(annotation, good, bad):
    assert (matcher(annotation)(good), matcher(annotation)(bad)) == (True, False)


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        (Any, int, True),
        (bool, int, True),
        (int, float, False),
        (int, int | str, True),
        (list[int | str], list[int], False),
        (Literal["a"], str, True),
        (list[str], list, True),
        (dict[str, int], dict, True),
        (tuple[int, int], tuple, True),
        (list[str], Sequence, True),
        (list[str], Sequence[str], False),
        (list[bool], list[int], True),
        (tuple[int, int], tuple[int, ...], True),
        (tuple[int, ...], tuple[int, int], False),
    ],
)
def test_which_types_fit(source, target, expected):
    assert fits(source, target) is expected


def test_answers_are_coerced_through_containers_but_text_is_not_parsed():
    assert repr(coerce({"a": [1, 2]}, dict[str, tuple[float, ...]] | None)) == "{'a': (1.0, 2.0)}"
    assert coerce([1], set[int]) == {1}
    for value, annotation in [("1", int), ("true", bool), ([1, 2], tuple[int])]:
        with pytest.raises(ValueError, match="Expected"):
            coerce(value, annotation)


async def test_coroutine_that_a_plain_function_returns_is_awaited():
    async def echo(message, ctx):
        await ctx.yield_output(message)

    assert (await chain(node("wrapped", lambda message, ctx: echo(message, ctx))).run(1)).get_outputs() == [1]


def test_generator_is_refused_since_it_would_never_run():
    async def later(message: int):
        yield message

    def now(message: int):
        yield message

    for function in (later, now):
        with pytest.raises(ValueError, match="is a generator"):
            executor(function)
