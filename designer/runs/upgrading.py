"""Retry a failed run on the newest version, with the children that its retry takes up again."""

from collections import defaultdict
from dataclasses import asdict, replace
from functools import cache
from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from designer.accounts.models import User
from designer.common import jsontext
from designer.common.database import write_transaction
from designer.common.errors import Conflict
from designer.common.statements import insert_rows, update_row
from designer.runs import control, events, transitions
from designer.runs.fit import Fit
from designer.runs.models import Checkpoint, ChildGroup, Run, RunStatus
from designer.runs.standing import Standing
from designer.workflows import drafts
from designer.workflows.dependencies import pin_called_versions
from designer.workflows.document import read_document
from designer.workflows.models import Version, Workflow
from designer.workflows.validation import Analysis, Problem, summary_of


class DoesNotFit(Conflict):
    def __init__(self, problems: list[Problem]) -> None:
        message = f"The run cannot go on in the newest version. {summary_of(problems)}"
        super().__init__(message, problems=list(map(asdict, problems)))


def _analysis(version_id: UUID) -> Analysis:
    return Analysis(read_document(Version.objects.values_list("document", flat=True).get(pk=version_id)))


class _Upgrade:
    """Moves runs as it checks them; the caller's transaction undoes that if there are `problems`."""

    def __init__(self, called_versions: dict[str, str]) -> None:
        self.problems: dict[Problem, None] = {}
        self._called_versions = called_versions
        self._numbers = cache(lambda id: Version.objects.values_list("number", flat=True).get(pk=id))
        fit = cache(lambda old, new: Fit(_analysis(old), _analysis(new)))
        # Thousands of items mostly stand in the same few places.
        self._obstacles = cache(lambda old, new, places, scope: fit(old, new).obstacles(places, scope))

    def move(self, runs: QuerySet[Run], version_id: UUID, caller: str | None = None) -> None:
        """`caller` is the node of the outermost run under which these sub-workflow runs were started."""
        checkpoints, groups = defaultdict[UUID, list[str]](list), defaultdict[UUID, list[ChildGroup]](list)
        for run_id, entries in Checkpoint.objects.filter(run__in=runs).order_by("pk").values_list("run", "entries"):
            checkpoints[run_id].append(entries)
        for group in ChildGroup.objects.filter(parent__in=runs, created__gt=0).defer("context", "inputs_ref"):
            groups[group.parent_id].append(group)
        for run in runs.select_for_update(no_key=True).only("version", "scope", "last_seq"):
            standing = Standing(checkpoints[run.pk], {group.visit for group in groups[run.pk]})
            problems = []
            if run.version_id != version_id:
                problems = self._obstacles(run.version_id, version_id, standing.places, run.scope)
            for problem in problems:
                inside = replace(problem, node=caller, message=f"In the workflow that it runs: {problem}")
                self.problems[problem if caller is None else inside] = None
            if not problems:
                self._store(run, version_id, standing)
                for group in groups[run.pk]:
                    if standing.takes_up(group):
                        self._move_children(group, version_id, caller)

    def _move_children(self, group: ChildGroup, parents_version: UUID, caller: str | None) -> None:
        failed = Run.objects.filter(group=group, status=RunStatus.FAILED)
        if group.called_workflow is None:
            self.move(failed, parents_version, caller)
        elif called := self._called_versions.get(str(group.called_workflow)):
            self.move(failed, UUID(called), caller or group.node)

    def _store(self, run: Run, version_id: UUID, standing: Standing) -> None:
        told = []
        if run.version_id != version_id:
            told = [events.event("version_changed", data={"id": str(version_id), "number": self._numbers(version_id)})]
        columns = {"version": version_id, "called_versions": self._called_versions}
        update_row(Run, {"id": run.pk}, {**columns, "last_seq": run.last_seq + len(told)})
        events.append(run.pk, run.last_seq, told, RunStatus.FAILED)
        if standing.false_starts:
            insert_rows([Checkpoint(run_id=run.pk, entries=jsontext.dump(dict.fromkeys(standing.false_starts)))])


def retry_on_newest(run_id: UUID, user: User) -> None:
    """The newest version is the published one or, for a test, the draft. A refusal changes nothing."""
    run = get_object_or_404(Run.objects.only("workflow", "is_test"), pk=run_id)
    version_id = drafts.version_to_run(Workflow.objects.defer("document").get(pk=run.workflow_id), user, run.is_test)
    upgrade = _Upgrade(pin_called_versions(version_id))
    with write_transaction():
        locked = transitions.lock_run(run_id)
        if locked.status == RunStatus.FAILED and locked.parent_id is None:  # else `retry` says why not
            upgrade.move(Run.objects.filter(pk=run_id), version_id)
        if upgrade.problems:
            raise DoesNotFit(list(upgrade.problems))
        control.retry(run_id)


def has_newer_version(run: Run) -> bool:
    """Whether the workflow, or one that it calls, has changed since the run took its versions."""
    workflow = run.workflow
    if run.version.revision != workflow.revision if run.is_test else run.version_id != workflow.published_id:
        return True
    called = run.called_versions
    return Workflow.objects.filter(pk__in=called).exclude(published__in=called.values()).exists()
