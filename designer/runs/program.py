"""What a run executes."""

from typing import NamedTuple
from uuid import UUID

from designer.common.jsontext import Json
from designer.nodes.context import Callee
from designer.nodes.kind import DEFAULT_PORT
from designer.nodes.messages import Message
from designer.nodes.payload import Payload
from designer.runs import children
from designer.runs.models import Run
from designer.workflows.compiler import compiled_version
from runtime import Workflow


class Program(NamedTuple):
    name: str
    graph: Workflow
    first_message: Message
    inherited_variables: dict[str, Json]


def program_of(run: Run) -> Program:
    compiled = compiled_version(run.version_id)
    ancestry, variables = children.inherited(run.group_id) if run.scope and run.group_id else ({}, {})
    first = Message("", DEFAULT_PORT, Payload(run.input_ref), ancestry)
    return Program(compiled.name, compiled.graphs[run.scope], first, variables)


def callee_of(run: Run, workflow: UUID) -> Callee:
    compiled = compiled_version(UUID(run.called_versions[str(workflow)]))
    return Callee(compiled.name, compiled.description, compiled.start.fields)
