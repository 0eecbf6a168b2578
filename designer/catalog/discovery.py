"""Find the workflows in the operator's modules."""

import importlib
import inspect
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from django.core.exceptions import ImproperlyConfigured

from runtime import Executor, FunctionalWorkflow, FunctionalWorkflowDefinition, Workflow

_SETTING = "STEPWELL_PYTHON_WORKFLOWS"

Build = Callable[[], Workflow | FunctionalWorkflow]


class Found(NamedTuple):
    kind: str
    label: str
    description: str
    build: Build


def _builder(value: Any, place: str) -> Build | None:
    if isinstance(value, FunctionalWorkflowDefinition):
        return value.build
    if inspect.isfunction(value):
        makes_graph = value.__annotations__.get("return") in (Workflow, "Workflow")
        return value if makes_graph and not inspect.signature(value).parameters else None
    if not isinstance(value, Workflow):
        return None
    for executor in value.get_executors_list():
        if type(executor).on_checkpoint_save is not Executor.on_checkpoint_save:
            raise ImproperlyConfigured(
                f"{place} would share the fields of its executor {executor.id!r} between runs. "
                "Build it in a function with no parameters that is annotated `-> Workflow`."
            )
    return lambda: value


def _in_module(module_name: str) -> Iterator[Found]:
    module = importlib.import_module(module_name)
    names = getattr(module, "__all__", None) or [
        name
        for name, value in vars(module).items()
        # An imported function belongs to its own module. A built graph does not know where it was made.
        if not name.startswith("_") and (isinstance(value, Workflow) or _module_of(value) == module_name)
    ]
    for name in names:
        value, place = getattr(module, name), f"{module_name}.{name}"
        if (build := _builder(value, place)) is None:
            continue
        built = build()
        described = built.description or ("" if isinstance(value, Workflow) else inspect.getdoc(value) or "")
        is_named = built.name != name and not built.name.startswith("WorkflowBuilder-")
        label = built.name if is_named else name.replace("_", " ").capitalize()
        summary = " ".join(described.partition("\n\n")[0].split()) or f"Runs {place}."
        yield Found(f"python:{place}", label[:200], summary[:2000], build)


def _module_of(value: Any) -> str | None:
    return value.__module__ if inspect.isfunction(value) or isinstance(value, FunctionalWorkflowDefinition) else None


def discover(module_names: list[str]) -> list[Found]:
    found = []
    for name in dict.fromkeys(module_names):
        try:
            own = list(_in_module(name))
        except ImproperlyConfigured:
            raise
        except Exception as error:
            raise ImproperlyConfigured(f"{_SETTING} lists {name}, which cannot be loaded: {error!r}") from error
        if not own:
            raise ImproperlyConfigured(f"{_SETTING} lists {name}, which has no @workflow function and no built graph.")
        found += own
    return found
