"""Conventions of the HTTP API: strict JSON in, one shape of error out, cursor paging."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import IO, Any

from django.core.exceptions import ValidationError
from django.http import Http404
from rest_framework import exceptions, serializers
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.pagination import CursorPagination
from rest_framework.parsers import BaseParser
from rest_framework.response import Response

from designer.common import jsontext
from designer.common.errors import InvalidFields, Refusal


class StrictJSONParser(BaseParser):
    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        try:
            return jsontext.parse_untrusted(stream.read())
        except ValueError as error:
            raise exceptions.ParseError(f"The body is not valid JSON: {error}.") from error


class OneFormat(DefaultContentNegotiation):
    """Each route has one format, and answers in it whatever the caller says that it accepts."""

    def select_renderer(self, request: Any, renderers: Any, format_suffix: str | None = None) -> tuple[Any, str]:
        return renderers[0], renderers[0].media_type

    def select_parser(self, request: Any, parsers: Any) -> Any:
        first = parsers[0]
        return first if request.content_type == first.media_type else super().select_parser(request, parsers)


class StrictSerializer(serializers.Serializer[Any]):
    """A request body. A misspelt key is refused, because ignoring it would lose what it holds."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := [key for key in data if key not in self.fields]):
            message = f"Unknown field. The fields are: {', '.join(self.fields)}."
            raise serializers.ValidationError({key[:100]: [message] for key in unknown[:10]})
        return super().to_internal_value(data)


class AnyValue(serializers.JSONField):
    """Any JSON value, as the parser gave it."""

    def to_internal_value(self, data: Any) -> Any:
        return data


@cache
def _instance(serializer: type[serializers.Serializer[Any]]) -> serializers.Serializer[Any]:
    """Neither direction keeps anything in the serializer, and building its fields for each request is slow."""
    return serializer()


def validated(serializer: type[serializers.Serializer[Any]], data: Any) -> Any:
    if data is None:
        raise InvalidFields({"body": "This must be an object, not null."})
    return _instance(serializer).run_validation(data)


def represented(serializer: type[serializers.Serializer[Any]], instance: Any) -> dict[str, Any]:
    """`serializer(instance).data`, for a serializer that needs no context."""
    return _instance(serializer).to_representation(instance)


class NewestFirst(CursorPagination):
    ordering: Any = "-created_at"
    page_size = 50
    page_size_query_param = "limit"
    max_page_size = 500

    def paginate_queryset(self, queryset: Any, request: Any, view: Any = None) -> list[Any] | None:
        try:
            return super().paginate_queryset(queryset, request, view)
        except (ValidationError, ValueError, OverflowError, exceptions.NotFound) as error:
            raise InvalidFields({"cursor": "This is not a cursor that the list gave."}) from error


class ErrorSerializer(serializers.Serializer[Any]):
    detail = serializers.CharField()
    fields = serializers.DictField(child=serializers.CharField(), required=False)  # type: ignore[assignment]


def _flattened(detail: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(detail, dict):
        for key, inner in detail.items():
            yield from _flattened(inner, path if key == "non_field_errors" else f"{path}.{key}".lstrip("."))
    elif all(isinstance(message, str) for message in detail):
        yield path or "body", " ".join(detail)
    else:
        yield from _flattened({index: inner for index, inner in enumerate(detail) if inner}, path)


def explain_error(error: Exception, context: dict[str, Any]) -> Response | None:
    """Every error has a `detail` that can be shown as it is."""
    from rest_framework.views import exception_handler  # that module reads the settings that name this one

    if isinstance(error, exceptions.ValidationError):
        error = InvalidFields(dict(_flattened(error.detail)))
    if isinstance(error, Refusal):
        return Response({"detail": str(error), **error.extra}, error.status)
    if isinstance(error, Http404):
        error = exceptions.NotFound("Nothing with this id exists, or you may not see it.")
    return exception_handler(error, context)
