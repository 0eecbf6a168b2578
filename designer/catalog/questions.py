"""A Python workflow's question as a review, with a form made from its `response_type`."""

from collections.abc import Container
from typing import Any

from pydantic import PydanticUserError, TypeAdapter, ValidationError

from designer.common import jsontext
from designer.common.errors import field_errors
from designer.common.jsontext import Json
from designer.expressions import as_text
from designer.nodes import schemas
from designer.nodes.inner import as_json, decided
from designer.nodes.payload import Payload
from designer.nodes.review_request import ReviewRequest, literal

_MOST_BUTTONS = 6
_LONGEST_TITLE = 200
_ANSWER = "answer"


class Shape:
    """A Python type, as forms and JSON see it."""

    def __init__(self, annotation: Any) -> None:
        self._adapter: TypeAdapter[Any]
        try:
            self._adapter = TypeAdapter(annotation)
            self.schema = self._adapter.json_schema()
        except PydanticUserError:  # the engine may still know how to make one
            self._adapter, self.schema = TypeAdapter(Any), {}
        self.fields = schemas.fields_from(self.schema)

    def read(self, given: Json, from_form: Container[str] = ()) -> Any:
        """Raises `ValueError`, in words for the person who gave the value."""
        try:
            return self._adapter.validate_json(jsontext.dump(schemas.without_blanks(given, self.schema, from_form)))
        except ValidationError as error:
            faults = field_errors(error).items()
            raise ValueError(" ".join(f"{path}: {text}" if path else text for path, text in faults)) from None


class Form:
    def __init__(self, response_type: Any) -> None:
        self._shape = Shape(response_type)
        self._schema = schemas.resolved(self._shape.schema, self._shape.schema)
        self._buttons: dict[str, Json] = {}
        choices = self._schema.get("enum", [self._schema["const"]] if "const" in self._schema else [])
        if self._schema.get("type") == "boolean":
            self._buttons = {"yes": True, "no": False}
        elif len(choices) <= _MOST_BUTTONS:
            buttons = {as_text(choice): choice for choice in choices}
            if len(buttons) == len(choices) and all(0 < len(name) <= 64 and name.isprintable() for name in buttons):
                self._buttons = buttons

    def review(self, asked: Any, asker: str, complaint: str | None) -> ReviewRequest:
        title, data = _titled(Payload.of(as_json(asked, str)).value, f"{asker} has a question")
        fields = self._shape.fields or [
            schemas.field_from(_ANSWER, {**self._schema, "title": "Answer"}, True, self._shape.schema)
        ]
        return ReviewRequest(
            title=title,
            instructions=f"The last answer was not accepted. {literal(complaint)}" if complaint else "",
            data=data,
            editable=[],
            outcomes=list(self._buttons) or ["submit"],
            fields=[] if self._buttons else fields,
        )

    def response(self, answer: Json) -> Any:
        decision = decided(answer)
        if self._buttons:
            return self._shape.read(self._buttons[decision["outcome"]])
        # Text that was typed and then cleared is as empty as text that was never typed.
        given = {name: None if value == "" else value for name, value in decision["fields"].items()}
        return self._shape.read(given, from_form=given) if self._shape.fields else self._shape.read(given[_ANSWER])


def _titled(data: Json, otherwise: str) -> tuple[str, Json]:
    """A short text, or one under a telling key, becomes the review's title."""
    if isinstance(data, str) and 0 < len(data) <= _LONGEST_TITLE:
        return data, {}
    for key in ("question", "title", "prompt") if isinstance(data, dict) else ():
        if isinstance(data.get(key), str) and 0 < len(data[key]) <= _LONGEST_TITLE:
            return data[key], {name: value for name, value in data.items() if name != key}
    return otherwise, data
