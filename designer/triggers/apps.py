from django.apps import AppConfig


class TriggersConfig(AppConfig):
    name = "designer.triggers"

    def ready(self) -> None:
        from designer.runs import hooks, sweep
        from designer.triggers import batches, callbacks, schedules

        sweep.jobs.extend([schedules.fire_due, batches.launch_remaining, batches.do_chores, callbacks.courier.send_due])
        hooks.ended.append(callbacks.run_ended)
        hooks.retried.append(callbacks.withdraw)
