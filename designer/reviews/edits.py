"""Apply a reviewer's edits. Whatever they did not change leaves exactly as it came."""

from designer.common.errors import InvalidFields
from designer.common.jsontext import Json, kind_of
from designer.nodes.errors import NodeError
from designer.nodes.payload import Payload


def _same(one: Json, other: Json) -> bool:
    """Like `==`, but true is not 1."""
    if kind_of(one) != kind_of(other):
        return False
    if isinstance(one, dict):
        return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in one)
    if isinstance(one, list):
        return len(one) == len(other) and all(map(_same, one, other))
    return bool(one == other)


def _fault(before: Json, after: Json, may_edit: bool) -> str | None:
    if not may_edit:
        return "This cannot be edited."
    if before is not None and kind_of(before) != kind_of(after):
        return f"This must be {kind_of(before)}, not {kind_of(after)}."
    return None


def apply_edits(data: Json, edits: Json, editable: list[str] | None) -> tuple[Json, list[dict[str, Json]]]:
    """The edited data and the changes. `edits` has some of an object's fields, or replaces any other value."""
    if edits is None or _same(data, edits):
        return data, []
    faults: dict[str, str | None] = {}
    if isinstance(data, dict) and isinstance(edits, dict):
        changes = []
        for name, value in edits.items():
            if name not in data:
                faults[f"data.{name}"] = f"The review has no such field. Its fields are: {', '.join(list(data)[:30])}."
            elif not _same(data[name], value):
                faults[f"data.{name}"] = _fault(data[name], value, editable is None or name in editable)
                changes.append({"field": name, "before": data[name], "after": value})
        edited = {**data, **{change["field"]: change["after"] for change in changes}}
    else:
        faults["data"] = _fault(data, edits, editable is None)
        edited, changes = edits, [{"field": None, "before": data, "after": edits}]
    try:
        Payload.of(edited)
    except NodeError as error:  # the run could not take it, and the decision would be stuck
        faults["data"] = str(error)
    if any(faults.values()):
        raise InvalidFields({path: fault for path, fault in faults.items() if fault})
    return edited, changes
