"""A run's variables. Each is one key of the engine's state, merged at the barrier by `apply`."""

from typing import Literal, Self

from designer.common import jsontext
from designer.common.jsontext import Json, kind_of
from designer.nodes.errors import NodeError
from designer.nodes.messages import Immutable
from designer.nodes.payload import require_fit
from runtime import register_checkpoint_type

Operation = Literal["set", "append", "add"]


class Change(Immutable):
    """Both a write and a stored value: what `operation` makes of a variable that does not exist yet."""

    __slots__ = ("name", "node", "operation", "superstep", "text")

    def __init__(self, name: str, operation: Operation, text: str, node: str, superstep: int) -> None:
        self.name = name
        self.operation = operation
        self.text = text
        self.node = node
        self.superstep = superstep

    @property
    def value_text(self) -> str:
        return f"[{self.text}]" if self.operation == "append" else self.text

    @property
    def value(self) -> Json:
        return jsontext.load(self.value_text)

    def encode(self) -> Json:
        return [self.name, self.operation, self.text, self.node, self.superstep]

    @classmethod
    def decode(cls, stored: Json) -> Self:
        return cls(*stored)


def apply(current: Change, change: Change) -> Change:
    if change.operation == "set":
        if current.superstep == change.superstep and current.node != change.node and current.value != change.value:
            raise NodeError(
                f"'{current.node}' and '{change.node}' changed vars.{change.name} at the same time. "
                "Use append or add in both, or put one after the other."
            )
        return change
    if change.operation == "append" and (listed := current.value_text).startswith("["):
        # As text, or a loop would read and write the whole list again at each lap.
        text = f"{listed[:-1]}{'' if listed == '[]' else ','}{change.text}]"
        require_fit(len(text.encode()))
        return Change(change.name, "set", text, change.node, change.superstep)
    before = current.value
    if kind_of(before) != kind_of(change.value):
        raise NodeError(f"Cannot {change.operation} to vars.{change.name}, which is {kind_of(before)}.")
    total = before + change.value
    if total in (float("inf"), float("-inf")):
        raise NodeError(f"vars.{change.name} has grown too large.")
    return Change(change.name, "set", jsontext.dump(total), change.node, change.superstep)


register_checkpoint_type(Change, name="stepwell.variable", encode=Change.encode, decode=Change.decode)
