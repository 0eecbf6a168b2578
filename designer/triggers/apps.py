from django.apps import AppConfig


class TriggersConfig(AppConfig):
    name = "designer.triggers"

    def ready(self) -> None:
        from designer.nodes.waits import CallbackRequest
        from designer.runs import hooks, sweep, waits
        from designer.triggers import batches, incoming_callbacks, outgoing_callbacks, schedules

        sweep.jobs += [schedules.fire_due, batches.launch_remaining, batches.do_chores]
        sweep.jobs.append(outgoing_callbacks.courier.send_due)
        hooks.ended.append(outgoing_callbacks.run_ended)
        hooks.retried.append(outgoing_callbacks.withdraw)
        waits.handlers[CallbackRequest.kind] = incoming_callbacks.CallbackWaits()
