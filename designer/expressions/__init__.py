"""The `{{ }}` language: Jinja's syntax, interpreted over plain JSON within a budget."""

from designer.expressions.scope import ExpressionError, Scope
from designer.expressions.templates import Condition, Expression, Template, UrlTemplate, ValueTemplate
from designer.expressions.values import as_text

__all__ = ["Condition", "Expression", "ExpressionError", "Scope", "Template", "UrlTemplate", "ValueTemplate", "as_text"]
