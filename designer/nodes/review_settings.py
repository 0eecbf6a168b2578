"""The types of setting that are particular to reviews."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ValidationInfo, WithJsonSchema

from designer.accounts.reviewers import find_groups, find_people
from designer.common.jsontext import Json, kind_of
from designer.expressions import Template, ValueTemplate
from designer.expressions.markdown import MarkdownTemplate
from designer.nodes.context import NodeContext
from designer.nodes.errors import NodeError
from designer.nodes.review_request import PRIORITIES, Outcome, Priority
from designer.nodes.settings import Check, LongText, Value

MAX_NAMES = 100

Finder = Callable[[list[str]], tuple[Any, list[str]]]


def names_in(value: Json) -> list[str]:
    """A name, or a list of names and lists of names. Empty ones are left out."""
    if isinstance(value, list):
        names = [name for item in value for name in names_in(item)]
        if len(names) > MAX_NAMES:
            raise ValueError(f"At most {MAX_NAMES} names may be given. Use a group.")
        return names
    if not isinstance(value, str | None):
        raise ValueError(f"This must be a name or a list of names, not {kind_of(value)}.")
    return [value.strip()] if value and value.strip() else []


async def assignees(ctx: NodeContext, people: ValueTemplate, groups: ValueTemplate) -> tuple[list[str], list[str]]:
    try:
        names = names_in(await ctx.evaluate(people)), names_in(await ctx.evaluate(groups))
    except ValueError as error:
        raise NodeError(str(error)) from error
    # An expression that comes out empty must not open the review to everyone.
    if not any(names) and (names_in(people.source) or names_in(groups.source)):
        raise NodeError("The review is assigned to nobody: its people and groups came out empty.")
    return names


def _unknown(find: Finder, noun: str, *names: str) -> str | None:
    missing = find(list(names))[1]
    return f"There is no {noun} named {' or '.join(map(repr, missing))}." if missing else None


def _checked_on_publishing(find: Finder, noun: str) -> AfterValidator:
    def note(setting: ValueTemplate, info: ValidationInfo) -> ValueTemplate:
        fixed = [name for name in names_in(setting.source) if not _is_computed(name)]
        if fixed and info.context is not None:
            info.context.checks.append(Check(info.field_name, _unknown, (find, noun, *fixed)))
        return setting

    return AfterValidator(note)


def _is_computed(source: Json) -> bool:
    return isinstance(source, str) and ("{{" in source or "{%" in source)


def checked_priority(value: Json) -> Priority:
    for priority in PRIORITIES:
        if isinstance(value, str) and value.strip().lower() == priority:
            return priority
    given = repr(value[:40]) if isinstance(value, str) else kind_of(value)
    raise ValueError(f"The priority must be one of {', '.join(PRIORITIES)}, not {given}.")


def _check_fixed_priority(setting: ValueTemplate) -> ValueTemplate:
    if not _is_computed(setting.source):
        checked_priority(setting.source)
    return setting


def _as_markdown(setting: Template) -> Template:
    return MarkdownTemplate(setting.source)


Markdown = Annotated[LongText, AfterValidator(_as_markdown)]
People = Annotated[Value, _checked_on_publishing(find_people, "active reviewer"), WithJsonSchema({"widget": "people"})]
Groups = Annotated[Value, _checked_on_publishing(find_groups, "group"), WithJsonSchema({"widget": "groups"})]
PrioritySetting = Annotated[
    Value, AfterValidator(_check_fixed_priority), WithJsonSchema({"type": "string", "widget": "priority"})
]
_NamedOutcome = Annotated[Outcome, BeforeValidator(lambda given: {"name": given} if isinstance(given, str) else given)]
Outcomes = Annotated[list[_NamedOutcome], WithJsonSchema({"type": "array", "widget": "outcomes"})]
