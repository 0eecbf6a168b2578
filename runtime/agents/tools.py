"""Tools: what a model may call."""

import inspect
import json
import re
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from types import MethodType
from typing import Annotated, Any, Literal, overload

from runtime.agents.schemas import Schema
from runtime.annotations import callable_name, resolve, signature_of
from runtime.calling import call_in_thread
from runtime.discovery import captured
from runtime.replay.identity import is_constant

ApprovalMode = Literal["always_require", "never_require"]


class Tool:
    """A tool described by a JSON schema. `call` is given the arguments as one dict."""

    def __init__(
        self,
        name: str,
        description: str,
        parameters: Any,
        call: Callable[[dict[str, Any]], Awaitable[Any]],
        *,
        approval_mode: ApprovalMode = "never_require",
    ) -> None:
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
            raise ValueError(f"A tool's name is 1 to 64 letters, digits, '_' or '-', not {name!r}.")
        if approval_mode not in ("always_require", "never_require"):
            raise ValueError(f"approval_mode is 'always_require' or 'never_require', not {approval_mode!r}.")
        self.name = name
        self.description = description
        self.needs_approval = approval_mode == "always_require"
        self._schema = Schema(parameters)
        self._call = call

    @property
    def parameters(self) -> dict[str, Any]:
        return self._schema.json

    def check(self, arguments: Any) -> Any:
        """The arguments as `invoke` takes them. Raises `ValueError` if they do not fit."""
        if not isinstance(arguments, Mapping):
            raise ValueError("the arguments must be a JSON object")
        return self._schema.parse(json.dumps(arguments))

    async def invoke(self, checked: Any, extras: Mapping[str, Any]) -> Any:
        return await self._call(checked)

    def distinction(self) -> Any:
        """What tells this tool from one that was made for another customer, say, by the same code."""
        function = getattr(self, "func", self._call)
        bound = [function.__self__] if inspect.ismethod(function) else []
        if isinstance(function, partial):
            bound = [*function.args, *function.keywords.values()]
        held = captured(function).values() if inspect.isfunction(function) else bound
        return self.name, list(filter(is_constant, held))


class FunctionTool(Tool):
    """A Python function as a tool, described by its signature and docstring. It can still be called directly."""

    def __init__(
        self,
        func: Callable[..., Any],
        *,
        name: str | None = None,
        description: str | None = None,
        approval_mode: ApprovalMode = "never_require",
    ) -> None:
        self.func = func
        self._signature = signature_of(func)
        name = name or callable_name(func)
        description = description or inspect.getdoc(func.func if isinstance(func, partial) else func) or ""
        super().__init__(
            name, description, _arguments_model(func, name), self._call_function, approval_mode=approval_mode
        )

    def __get__(self, owner: object, cls: type | None = None) -> "FunctionTool":
        """A method that is marked as a tool is bound to its object, as any method is."""
        if owner is None or next(iter(self._signature.parameters), None) != "self":
            return self
        mode: ApprovalMode = "always_require" if self.needs_approval else "never_require"
        return FunctionTool(
            MethodType(self.func, owner), name=self.name, description=self.description, approval_mode=mode
        )

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.func(*args, **kwargs)

    async def invoke(self, checked: Any, extras: Mapping[str, Any]) -> Any:
        """`extras` go to a function that takes `**kwargs`; the model neither sees nor sets them."""
        arguments = {field.alias: getattr(checked, name) for name, field in type(checked).model_fields.items()}
        takes_extras = any(each.kind is each.VAR_KEYWORD for each in self._signature.parameters.values())
        return await self._call_function({**arguments, **extras} if takes_extras else arguments)

    async def _call_function(self, arguments: dict[str, Any]) -> Any:
        if inspect.iscoroutinefunction(self.func):
            return await self.func(**arguments)
        return await call_in_thread(self.func, **arguments)


def _arguments_model(function: Callable[..., Any], name: str) -> Any:
    from pydantic import ConfigDict, Field, create_model
    from pydantic.fields import FieldInfo

    fields: dict[str, Any] = {}
    for parameter in signature_of(function).parameters.values():
        if parameter.kind is parameter.POSITIONAL_ONLY:
            raise ValueError(
                f"The tool '{name}' is called by keyword, so '{parameter.name}' cannot be positional-only."
            )
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        if isinstance(function, partial) and parameter.name in function.keywords:
            continue  # its signature shows this as a default, which the model could replace
        declared = (
            Any if parameter.annotation is parameter.empty else resolve(parameter.annotation, function, extras=True)
        )
        notes = [Field(description=note) for note in getattr(declared, "__metadata__", ()) if isinstance(note, str)]
        default = ... if parameter.default is parameter.empty else parameter.default
        if isinstance(default, FieldInfo):
            notes, default = [*notes, default], ...
        # Under an alias, a parameter may share its name with something of BaseModel's, such as `json` or `copy`.
        annotated = Annotated[(declared, *notes, Field(alias=parameter.name))]  # type: ignore[valid-type]
        fields[f"argument_{len(fields)}"] = annotated if default is ... else (annotated, default)
    return create_model(name, __config__=ConfigDict(extra="forbid"), **fields)


def as_tool(given: Any) -> Tool:
    if isinstance(given, Tool):
        return given
    if not callable(given):
        raise TypeError(f"A tool is a function or a Tool, not {type(given).__name__}.")
    return FunctionTool(given)


@overload
def tool(func: Callable[..., Any]) -> FunctionTool: ...
@overload
def tool(
    *, name: str | None = ..., description: str | None = ..., approval_mode: ApprovalMode = ...
) -> Callable[[Callable[..., Any]], FunctionTool]: ...
def tool(func: Any = None, **options: Any) -> Any:
    """Make a function a tool. A plain function works too; this adds a name, a description or approval."""
    if func is None:
        return lambda function: FunctionTool(function, **options)
    return FunctionTool(func, **options)
