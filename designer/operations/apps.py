from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "designer.operations"

    def ready(self) -> None:
        from celery.signals import worker_init
        from django.db.models.signals import pre_migrate

        from designer.common.schema import require_unicode
        from designer.operations import keys, retention
        from designer.runs import sweep

        pre_migrate.connect(require_unicode, sender=self)
        worker_init.connect(keys.check_before_working)
        sweep.jobs += [sweep.paced(retention.remove_old_runs), sweep.paced(retention.remove_expired_credentials)]
