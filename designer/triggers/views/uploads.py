"""Preview a file, and start a batch from it. Nothing is stored until the batch starts."""

from typing import Any
from uuid import UUID

import pydantic
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from designer.accounts.access import Access, caller
from designer.accounts.tokens import digest_of
from designer.common.api import AnyValue, ErrorSerializer, StrictSerializer, validated
from designer.common.errors import Conflict, InvalidFields, field_errors
from designer.common.jsontext import Json, storable_text
from designer.triggers import batches, pausing
from designer.triggers.tables.grid import column_letter
from designer.triggers.tables.options import Options
from designer.triggers.tables.reading import Reading, ReadRow, read_file
from designer.triggers.views.addresses import IDEMPOTENCY_KEY
from designer.triggers.views.batches import BatchSerializer, batch_json
from designer.triggers.views.inputs import InputFieldSerializer, input_fields

_VALID_ROWS_SHOWN = 10
_INVALID_ROWS_SHOWN = 100


class UploadSerializer(StrictSerializer):
    file = serializers.FileField(help_text="CSV or XLSX.", error_messages={"empty": "The file is empty."})
    options = serializers.CharField(default="{}", help_text="JSON: how to read the file.")

    def validate_options(self, text: str) -> Options:
        try:
            return Options.model_validate_json(text)
        except pydantic.ValidationError as error:
            faults = field_errors(error).items()
            raise InvalidFields({f"options.{path}".rstrip("."): message for path, message in faults}) from error


class NewBatchSerializer(UploadSerializer):
    skip_invalid = serializers.BooleanField(default=False, help_text="Run the rows that have no errors.")
    concurrency = serializers.IntegerField(default=8, min_value=1, max_value=32, help_text="Rows at work at once.")
    version = serializers.UUIDField(required=False, help_text="The preview's. Refused if another is published by now.")


class AnswerSerializer(serializers.Serializer[Any]):
    value = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]


class FileQuestionSerializer(serializers.Serializer[Any]):
    option = serializers.CharField()
    text = serializers.CharField()
    answers = AnswerSerializer(many=True)


class FileRefusalSerializer(ErrorSerializer):
    questions = FileQuestionSerializer(many=True, required=False)


class FileColumnSerializer(serializers.Serializer[Any]):
    letter = serializers.CharField()
    name = serializers.CharField()
    example = serializers.CharField()


class MatchedInputSerializer(InputFieldSerializer):
    column = serializers.IntegerField(allow_null=True)
    problem = serializers.CharField(allow_null=True)


class PreviewRowSerializer(serializers.Serializer[Any]):
    row = serializers.IntegerField()
    input = serializers.DictField(child=AnyValue(allow_null=True))
    errors = serializers.DictField(child=serializers.CharField(), help_text='By input; "" is the whole row.')  # type: ignore[assignment]


class BatchPreviewSerializer(serializers.Serializer[Any]):
    version = serializers.UUIDField()
    sheets = serializers.ListField(child=serializers.CharField())
    sheet = serializers.CharField(allow_null=True)
    header_row = serializers.IntegerField()
    columns = FileColumnSerializer(many=True)
    inputs = MatchedInputSerializer(many=True)
    questions = FileQuestionSerializer(many=True)
    notes = serializers.ListField(child=serializers.CharField())
    valid = serializers.IntegerField()
    invalid = serializers.IntegerField()
    valid_rows = PreviewRowSerializer(many=True, help_text="The first few.")
    invalid_rows = PreviewRowSerializer(many=True, help_text="The first hundred.")


def _read(given: dict[str, Any], version_id: UUID) -> Reading:
    return read_file(given["file"].read(), input_fields(version_id), given["options"])


def _row_json(row: ReadRow) -> Json:
    shown = {name: storable_text(value, 500) if isinstance(value, str) else value for name, value in row.input.items()}
    return {"row": row.number, "input": shown, "errors": row.errors}


def _preview(reading: Reading, version_id: UUID) -> Json:
    table = reading.table
    valid, invalid = [row for row in reading.rows if not row.errors], [row for row in reading.rows if row.errors]
    return {
        "version": version_id,
        "sheets": table.sheets,
        "sheet": table.grid.sheet,
        "header_row": table.header.number,
        "columns": [
            {"letter": column_letter(at), "name": name[:100], "example": table.rows[0].cell(at)[:100]}
            for at, name in enumerate(table.names)
        ],
        "inputs": [
            {
                **each.model_dump(),
                "column": reading.columns[each.name],
                "problem": reading.column_problems.get(each.name),
            }
            for each in reading.fields
        ],
        "questions": [question.as_json() for question in reading.questions.values()],
        "notes": reading.notes,
        "valid": len(valid),
        "invalid": len(invalid),
        "valid_rows": map(_row_json, valid[:_VALID_ROWS_SHOWN]),
        "invalid_rows": map(_row_json, invalid[:_INVALID_ROWS_SHOWN]),
    }


class PreviewView(APIView):
    access = {"POST": Access.DESIGN}
    parser_classes = (MultiPartParser,)

    @extend_schema(
        request=UploadSerializer,
        responses={200: BatchPreviewSerializer, 400: FileRefusalSerializer, 409: ErrorSerializer},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        """How a file would be read, with its errors by row."""
        given, version_id = validated(UploadSerializer, request.data), pausing.version_to_fire(pk)
        return Response(BatchPreviewSerializer(_preview(_read(given, version_id), version_id)).data)


class NewBatchView(APIView):
    access = {"POST": Access.DESIGN}
    parser_classes = (MultiPartParser,)

    @extend_schema(
        parameters=[IDEMPOTENCY_KEY],
        request=NewBatchSerializer,
        responses={201: BatchSerializer, 400: FileRefusalSerializer, 409: ErrorSerializer},
    )
    def post(self, request: Request, pk: UUID) -> Response:
        """Start one run of the published version for each row of a file."""
        given = validated(NewBatchSerializer, request.data)
        key = digest_of(sent) if (sent := request.headers.get("Idempotency-Key")) else None
        if (batch_id := batches.with_key(pk, key)) is None:
            version_id = pausing.version_to_fire(pk)
            if given.get("version", version_id) != version_id:
                raise Conflict("Another version has been published since the preview. Look at the preview again.")
            batch_id = batches.start(
                _read(given, version_id),
                skip_invalid=given["skip_invalid"],
                workflow_id=pk,
                version_id=version_id,
                name=storable_text(given["file"].name, 200),
                idempotency_key=key,
                concurrency=given["concurrency"],
                started_by=caller(request),
            )
        return Response(batch_json(batch_id), 201)
