from django.apps import AppConfig


class RunsConfig(AppConfig):
    name = "designer.runs"

    def ready(self) -> None:
        from designer.connections import changes
        from designer.nodes.waits import ChildRunsRequest
        from designer.runs import children, hooks, tasks, waits  # noqa: F401  (tasks registers itself with Celery)
        from designer.runs.dependants import runs_using

        changes.dependants.append(runs_using)
        waits.handlers[ChildRunsRequest.kind] = children.ChildWaits()
        hooks.ended.append(children.child_ended)
