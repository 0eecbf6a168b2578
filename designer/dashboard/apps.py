from django.apps import AppConfig


class DashboardConfig(AppConfig):
    name = "designer.dashboard"

    def ready(self) -> None:
        from designer.dashboard import facts, health, rollups
        from designer.runs import hooks, sweep
        from designer.runs.tasks import worker

        hooks.measured.append(facts.measured)
        hooks.ended.append(facts.ended)
        hooks.retried.append(facts.retried)
        sweep.jobs += [sweep.paced(health.beat), sweep.paced(rollups.fold)]
        worker.on_stop.append(health.sign_off)
