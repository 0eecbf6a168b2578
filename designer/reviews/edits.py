"""Apply a reviewer's edits. Whatever they did not change leaves exactly as it came."""

from designer.common.errors import InvalidFields
from designer.common.jsontext import Json, kind_of
from designer.nodes.errors import NodeError
from designer.nodes.payload import Payload

Change = dict[str, Json]  # {"field", "before", "after"}


def same(one: Json, other: Json) -> bool:
    """Like `==`, but true is not 1, and a float equals the whole number that a browser writes for it."""
    if kind_of(one) != kind_of(other):
        return False
    if isinstance(one, dict):
        return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)
    if isinstance(one, list):
        return len(one) == len(other) and all(map(same, one, other))
    return bool(one == other or (isinstance(one, float) and one == float(str(other))))


def _merged(before: Json, after: Json, path: str, faults: dict[str, str]) -> Json:
    """`after`, with each part that is unchanged taken from `before`. A value must keep its type."""
    if before is not None and kind_of(before) != kind_of(after):
        faults[path] = f"This must be {kind_of(before)}, not {kind_of(after)}."
    elif isinstance(before, dict):
        return {key: _merged(before.get(key), value, f"{path}.{key}", faults) for key, value in after.items()}
    elif isinstance(before, list) and len(before) == len(after):
        return [_merged(old, after[index], f"{path}.{index}", faults) for index, old in enumerate(before)]
    return before if same(before, after) else after


def apply_edits(data: Json, edits: Json, editable: list[str] | None) -> tuple[Json, list[Change]]:
    """The edited data and the changes. `edits` has some of an object's fields, or replaces any other value."""
    if edits is None or same(data, edits):
        return data, []
    faults: dict[str, str] = {}
    changes: list[Change] = []

    def change(field: str | None, before: Json, after: Json) -> None:
        path = "data" if field is None else f"data.{field}"
        if editable is None or field in editable:
            changes.append({"field": field, "before": before, "after": _merged(before, after, path, faults)})
        else:
            faults[path] = "This cannot be edited."

    if isinstance(data, dict) and isinstance(edits, dict):
        for name, value in edits.items():
            if name not in data:
                faults[f"data.{name}"] = f"The review has no such field. Its fields are: {', '.join(list(data)[:30])}."
            elif not same(data[name], value):
                change(name, data[name], value)
    else:
        change(None, data, edits)
    edited = with_changes(data, changes, "after")
    try:
        Payload.of(edited)
    except NodeError as error:  # the run could not take it, and the decision would be stuck
        faults["data"] = str(error)
    if faults:
        raise InvalidFields(dict(list(faults.items())[:50]))
    return edited, changes


def with_changes(data: Json, changes: list[Change], side: str) -> Json:
    """`data` with the changes made, if `side` is "after", or undone, if it is "before"."""
    if changes and changes[0]["field"] is None:
        return changes[0][side]
    return {**data, **{change["field"]: change[side] for change in changes}} if changes else data
