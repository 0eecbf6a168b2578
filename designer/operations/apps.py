from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "designer.operations"

    def ready(self) -> None:
        from celery.signals import worker_init

        from designer.operations import keys, retention
        from designer.runs import sweep

        worker_init.connect(keys.check_before_working)
        sweep.jobs += [sweep.paced(retention.remove_old_runs), sweep.paced(retention.remove_expired_credentials)]
