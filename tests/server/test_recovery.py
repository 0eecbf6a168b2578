"""Whatever is killed, frozen or lost, runs finish and no finished node runs again."""

import signal
import time
from collections import Counter

from tests.support.client import events_until
from tests.support.deployments import Cluster, SingleProcess
from tests.support.documents import approval, document, node, through
from tests.support.processes import eventually
from tests.support.services import Redis


def two_calls(remote, paths="start > first > slow > done"):
    return document(
        paths, **{name: node("http", method="POST", url=f"{remote.url}/{name}") for name in ("first", "slow")}
    )


def keys(calls):
    return [call.headers["Idempotency-Key"] for call in calls]


def test_a_killed_server_finishes_a_run_in_mid_call_and_one_at_a_review(own_single, remote):
    server, designer = own_single, own_single.designer
    gate = remote.hold("/slow")
    calling = designer.run(two_calls(remote), wait=0)
    waiting = designer.run(approval(), {"total": 1})
    eventually(lambda: remote.calls_to("/slow"))

    server.server.stop(signal.SIGKILL)
    gate.set()
    server.start()

    assert designer.until(calling, "succeeded", timeout=15)["outputs"] == [{"ok": True}]
    server.reviewer.decide(server.reviewer.reviews(waiting)[0], data={"total": 2})
    assert designer.until(waiting, "succeeded", timeout=15)["outputs"] == [{"total": 2}]
    assert len(remote.calls_to("/first")) == 1
    before, after = keys(remote.calls_to("/slow"))
    assert before == after != keys(remote.calls_to("/first"))[0]
    assert Counter(designer.nodes(calling, "executor_invoked")) == {"start": 1, "first": 1, "slow": 2, "done": 1}
    assert designer.nodes(waiting, "executor_invoked") == ["start", "check", "done"]


def test_a_crash_in_mid_superstep_repeats_only_the_unfinished_sibling(own_single, remote):
    gate = remote.hold("/slow")
    graph = two_calls(remote, "start > first > meet > done; start > slow > meet")
    graph["nodes"].append({"id": "meet", "kind": "join"})
    run = own_single.designer.run(graph, wait=0)
    eventually(lambda: "first" in own_single.designer.nodes(run) and remote.calls_to("/slow"))
    own_single.kill()
    gate.set()
    own_single.start()
    assert own_single.designer.until(run, "succeeded")["outputs"] == [{"first": {"ok": True}, "slow": {"ok": True}}]
    assert (len(remote.calls_to("/first")), len(remote.calls_to("/slow"))) == (1, 2)


def test_delays_fire_after_downtime_and_one_bad_row_holds_up_no_other(own_single):
    bad, good = (own_single.designer.run(through(node("delay", seconds=seconds)), 1) for seconds in (3600, 3601))
    own_single.kill()
    own_single.python(
        "from datetime import timedelta; from django.db.models import F; from designer.runs.models import Wait\n"
        "Wait.objects.update(due_at=F('due_at') - timedelta(hours=2))\n"
        f"Wait.objects.filter(run='{bad['id']}').update(kind='?')"
    )
    own_single.start()
    assert own_single.designer.until(good, "succeeded")["outputs"] == [1]
    assert f"of run {bad['id']} could not be fired" in own_single.logs()


class Patient(SingleProcess):
    """Gives calls in flight ten times as long when it stops, so that a stalled machine does not use the time up."""

    def start(self):
        serve = (
            "import django; django.setup()\n"
            "from django.core.management import call_command; from designer.runs import worker\n"
            f"worker._GRACE_SECONDS *= 10; call_command('serve', port={self.port})"
        )
        self.server = self.spawn("-c", serve)
        self.server.wait_until(self.is_healthy)


def test_a_stopping_server_lets_a_quick_call_finish(tmp_path, remote):
    gate = remote.hold("/first")
    with Patient(tmp_path) as patient:
        run = patient.designer.run(two_calls(remote), wait=0)
        eventually(lambda: remote.calls)
        patient.server.send(signal.SIGINT)
        eventually(lambda: not patient.is_healthy())
        time.sleep(0.3)
        gate.set()
        assert patient.server.popen.wait(15) == 0
        patient.start()
        patient.designer.until(run, "succeeded")
    assert [call.path for call in remote.calls] == ["/first", "/slow"]


def test_a_frozen_worker_loses_its_lease_and_cannot_write_when_it_thaws(own_cluster, remote):
    designer, frozen = own_cluster.designer, own_cluster.worker
    gate = remote.hold("/first")
    run = designer.run(two_calls(remote), wait=0)
    eventually(lambda: remote.calls)
    frozen.send(signal.SIGSTOP)
    slow = remote.hold("/slow")
    own_cluster.environment["STEPWELL_LEASE_SECONDS"] = "60"  # only the frozen worker is to lose its lease
    own_cluster.start_worker()
    gate.set()
    eventually(lambda: remote.calls_to("/slow"))
    frozen.send(signal.SIGCONT)
    time.sleep(1)
    slow.set()
    assert designer.until(run, "succeeded")["outputs"] == [{"ok": True}]
    assert designer.nodes(run) == ["start", "first", "slow", "done"]
    assert len(remote.calls_to("/slow")) == 1


def test_a_lease_is_renewed_during_a_long_call_and_handed_over_on_sigterm(tmp_path, postgres, remote):
    gate, lease = remote.hold("/slow"), 10  # a shorter one would be lost to a stalled machine
    graph = through(node("http", method="POST", url=f"{remote.url}/slow", timeout=90))
    with Redis() as redis, Cluster(tmp_path, postgres, redis, STEPWELL_LEASE_SECONDS=str(lease)) as cluster:
        run = cluster.designer.run(graph, wait=0)
        eventually(lambda: remote.calls)
        well_past_the_lease = time.monotonic() + lease + 2
        cluster.start_worker()
        time.sleep(max(well_past_the_lease - time.monotonic(), 2))
        assert len(remote.calls) == 1
        assert cluster.worker.stop() == 0
        eventually(lambda: len(remote.calls) == 2)
        strikes = cluster.python(
            f"from designer.runs.models import Run; result = Run.objects.get(pk='{run['id']}').strikes"
        )
        gate.set()
        cluster.designer.until(run, "succeeded")
    assert strikes == 0


def test_a_run_accepted_while_redis_is_away_finishes_and_its_socket_misses_nothing(own_cluster):
    designer = own_cluster.designer
    workflow = designer.publish(through(node("set")))
    own_cluster.redis.stop()
    run = designer.start(workflow, {"n": 1}, wait=0)
    with designer.socket(f"/ws/runs/{run['id']}/") as socket:
        own_cluster.redis.start()
        assert events_until(socket, "succeeded", timeout=30) == designer.events(run)


def test_a_failed_commit_is_not_the_nodes_error(own_cluster, remote):
    gate = remote.hold("/first")
    run = own_cluster.designer.run(two_calls(remote), wait=0)
    eventually(lambda: remote.calls)
    own_cluster.python(
        "from django.db import connection\n"
        "connection.cursor().execute('ALTER TABLE runs_checkpoint ADD CONSTRAINT broken CHECK (false) NOT VALID')"
    )
    gate.set()
    eventually(lambda: "will resume from its last commit" in own_cluster.logs())
    assert remote.calls_to("/slow") == []
    own_cluster.python(
        "from django.db import connection\n"
        "connection.cursor().execute('ALTER TABLE runs_checkpoint DROP CONSTRAINT broken')"
    )
    own_cluster.designer.until(run, "succeeded")
    assert own_cluster.designer.events(run, "executor_failed") == []
    assert len(set(keys(remote.calls_to("/first")))) == 1


def test_a_run_that_is_always_there_when_the_worker_dies_is_tried_alone_and_then_failed(own_single, remote):
    remote.hold("/first")
    designer = own_single.designer
    suspect = designer.run(two_calls(remote), wait=0)
    for attempts in (1, 2, 3):
        eventually(lambda attempts=attempts: len(remote.calls) == attempts)
        own_single.kill()
        own_single.start()
    eventually(lambda: len(remote.calls) == 4)
    bystander = designer.run(through(node("set")), {}, wait=1)
    assert bystander["status"] == "queued"
    own_single.kill()
    own_single.start()
    assert "worker died each time" in designer.until(suspect, "failed")["error"]
    designer.until(bystander, "succeeded")


def test_tasks_delivered_many_times_run_each_node_once(cluster, remote):
    gate = remote.hold("/slow")
    run = cluster.designer.run(two_calls(remote), wait=0)
    cluster.python(f"from designer.runs import dispatch\nfor _ in range(20): dispatch.send('{run['id']}')")
    gate.set()
    cluster.designer.until(run, "succeeded")
    assert [call.path for call in remote.calls] == ["/first", "/slow"]
