from django.apps import AppConfig


class NoticesConfig(AppConfig):
    name = "designer.notices"

    def ready(self) -> None:
        from designer.notices import delivery, failures, kinds, outbox
        from designer.runs import hooks, sweep

        kinds.register(failures.RUN_FAILED)
        hooks.ended.append(failures.run_ended)
        sweep.jobs += [sweep.paced(outbox.gather), delivery.courier.send_due]
