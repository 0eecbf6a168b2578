"""Model fields."""

from typing import Any

from django.db import models

from designer.common import jsontext


class JSONTextField(models.Field[Any, Any]):
    """Any JSON value, `null` too, as text. PostgreSQL's jsonb would reorder keys and refuse NUL."""

    empty_strings_allowed = False

    def get_internal_type(self) -> str:
        return "TextField"

    def get_prep_value(self, value: Any) -> str:
        return jsontext.dump(value)

    def from_db_value(self, value: str | None, *_: Any) -> Any:
        return None if value is None else jsontext.load(value)

    def value_to_string(self, obj: models.Model) -> Any:
        return self.value_from_object(obj)
