from django.apps import AppConfig


class TriggersConfig(AppConfig):
    name = "designer.triggers"

    def ready(self) -> None:
        from designer.runs import sweep
        from designer.triggers import batches, schedules

        sweep.jobs.extend([schedules.fire_due, batches.launch_remaining, batches.do_chores])
