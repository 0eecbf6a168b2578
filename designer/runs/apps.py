from django.apps import AppConfig


class RunsConfig(AppConfig):
    name = "designer.runs"

    def ready(self) -> None:
        from designer.runs import tasks  # noqa: F401  (registers the task and the worker's boot step)
