"""What an expression would give, worked out by the interpreter that runs use."""

from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import Any

from pydantic import TypeAdapter, ValidationError

from designer.common import jsontext
from designer.common.jsontext import Json, Unwritable, kind_of, storable_text
from designer.expressions import Condition, Expression, ExpressionError, Template, ValueTemplate
from designer.expressions.filters import FILTERS
from designer.nodes.registry import node_kinds
from designer.trials.samples import Samples


def _from_json(source: str) -> Expression:
    try:
        return ValueTemplate(jsontext.parse_untrusted(source))
    except ValueError as error:
        raise ExpressionError(str(error)) from None


MODES: dict[str, Callable[[str], Expression]] = {
    "text": Template,
    "value": ValueTemplate,
    "json": _from_json,
    "condition": Condition,
}
_MAX_PREVIEW = 400
_NODES_WITH_DATA = 30
_UNTESTED = "Test the draft to see a result here."


def _compiled(kind_name: str, setting: str, mode: str, source: str) -> Expression:
    """The setting's own type knows best: an address, for one, escapes its values."""
    kind = node_kinds().get(kind_name)
    field = kind.settings.model_fields.get(setting) if kind else None
    if field is not None and mode == "text":
        with suppress(ValidationError):
            if isinstance(own := TypeAdapter(field.rebuild_annotation()).validate_python(source), Expression):
                return own
    return MODES[mode](source)


def preview(samples: Samples, node: str, setting: str, mode: str, source: str) -> dict[str, Any]:
    """One of `text`, `error` and `unknown`, which says why there is no preview."""
    try:
        expression = _compiled(samples.nodes[node].kind, setting, mode, source)
    except ExpressionError as error:
        return {"error": str(error)}
    given = samples.input(node) if "input" in expression.roots else None
    read = [samples.seen_by(node, id) for id in expression.references] + (
        [given] if "input" in expression.roots else []
    )
    if "vars" in expression.roots:
        return {"unknown": "Variables have values only during a run."}
    if None in read:
        return {"unknown": _UNTESTED}
    is_example = any(sample.is_example for sample in read if sample)
    try:
        value = expression.evaluate(samples.scope(node, given and given.value, expression.references))
        text = storable_text(value if isinstance(value, str) else jsontext.dump(value), _MAX_PREVIEW)
    except (ExpressionError, Unwritable) as error:
        if any(sample.is_partial for sample in read if sample):
            return {"unknown": _UNTESTED}
        return {"error": str(error), "is_example": is_example}
    return {"text": text, "type": kind_of(value), "is_example": is_example}


def _outline(value: Json, depth: int = 6) -> Json:
    """Enough of a value to complete its keys from."""
    if isinstance(value, dict):
        return {key: _outline(part, depth - 1) for key, part in islice(value.items(), 200 if depth else 0)}
    if isinstance(value, list):
        return [_outline(part, depth - 1) for part in value[: 1 if depth else 0]]
    return storable_text(value, 60) if isinstance(value, str) else value


def completions(samples: Samples, node: str) -> dict[str, Any]:
    visits: dict[str, Json] = {}
    for index, id in enumerate(samples.earlier_than(node)):
        sample = samples.seen_by(node, id) if index < _NODES_WITH_DATA else None
        visits[id] = _outline(sample.as_visit()) if sample else {"output": None, "port": None}
    changes = [each.config.get("changes") for each in samples.document.nodes if each.kind == "variables"]
    variables = [c.get("name") for listed in changes if isinstance(listed, list) for c in listed if isinstance(c, dict)]
    given = samples.input(node)
    names = {
        "input": _outline(given and given.value),
        "nodes": visits,
        "vars": dict.fromkeys(name for name in variables if isinstance(name, str)),
        "run": {name: value if isinstance(value, dict) else None for name, value in samples.run_facts.items()},
    }
    return {"names": names, "filters": sorted({*FILTERS, "default"})}
