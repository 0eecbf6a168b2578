"""What Retry makes of the child runs that a failed run had, or was about to hear from."""

import time
from datetime import UTC, datetime, timedelta

from tests.server.test_child_runs import children
from tests.server.test_retry_on_newest import republish
from tests.support.documents import approval, document, node, setting, through
from tests.support.processes import eventually
from tests.support.remote import reply

COUNT = node("variables", changes=[{"name": "n", "operation": "add", "value": 1}])


def retry(client, run, **body):
    client.expect(200, "POST", f"/api/runs/{run['id']}/retry/", body)


def test_one_retry_takes_up_a_child_whose_failure_its_parent_had_not_yet_read(stepwell, remote):
    client = stepwell.designer
    childs_gate, own_gate = (remote.hold(path, reply(status=400)) for path in ("/child", "/own"))
    called = client.publish(through(node("http", url=remote.url + "/child")))
    graph = document(
        "start > call > done; start > first > own",
        call=node("subworkflow", workflow=called),
        first=setting(),
        own=node("http", url=remote.url + "/own"),
    )
    run = client.run(graph, {}, wait=0)
    eventually(lambda: len(remote.calls) == 2)
    childs_gate.set()  # the parent is in a superstep that will never reach its barrier
    client.until(children(client, run)[0], "failed")
    own_gate.set()
    client.until(run, "failed")
    remote.routes.clear()
    retry(client, run)
    assert client.until(run, "succeeded")["outputs"] == [{"ok": True}]


def test_a_child_goes_on_although_its_input_would_now_be_another(stepwell, remote):
    client = stepwell.designer
    remote.script("/ship", reply(status=400), reply())
    pay, ship = (node("http", method="POST", url=f"{remote.url}/{path}") for path in ("pay", "ship"))
    called = client.publish(document("start > pay > ship; start > done", pay=pay, ship=ship))
    call = node("subworkflow", workflow=called, input="{{ vars.n }}")
    run = client.run(document("start > one > call > done; one > two", one=COUNT, two=COUNT, call=call), {})
    retry(client, client.until(run, "failed"))
    assert client.until(run, "succeeded")["outputs"] == [1]
    assert [call.path for call in remote.calls] == ["/pay", "/ship", "/ship"]


def test_a_child_that_could_not_start_gets_its_corrected_input(single):
    client = single.designer
    called = client.publish(document("start > done", start=node("start", fields=[{"name": "id"}])))
    run = client.until(client.run(through(node("subworkflow", workflow=called)), {}), "failed")
    republish(client, run["workflow"], through(node("subworkflow", workflow=called, input={"id": "7"})))
    retry(client, run, newest=True)
    assert client.until(run, "succeeded")["outputs"] == [{"id": "7"}]


def test_a_childs_timeout_begins_again_with_a_retry(stepwell, remote):
    client = stepwell.designer
    remote.script("/", reply(status=400), reply())
    graph = document(
        "start > call > done; start > first > own",
        call=node("subworkflow", workflow=client.publish(approval()), timeout=3600),
        first=setting(),
        own=node("http", url=remote.url),
    )
    run = client.until(client.run(graph, {}), "failed")
    time.sleep(0.05)
    retried_at = datetime.now(UTC)
    retry(client, run)
    (wait,) = client.read(f"/api/runs/{run['id']}/outline/")["open_waits"]
    assert datetime.fromisoformat(wait["due_at"]) - retried_at > timedelta(seconds=3599.99)


def test_items_go_on_although_their_list_would_now_be_empty(stepwell, remote):
    client = stepwell.designer
    remote.script("/", reply(status=400), reply({"ok": True}))
    fill, clear = (node("variables", changes=[{"name": "queue", "value": value}]) for value in ([1], []))
    graph = document(
        "start > fill > each > done; fill > clear; each:item > call > end",
        fill=fill,
        clear=clear,
        each=node("for_each", items="{{ vars.queue }}"),
        call={**node("http", url=remote.url), "parent": "each"},
        end={**node("output"), "parent": "each"},
    )
    run = client.run(graph, {})
    retry(client, client.until(run, "failed"))
    assert client.until(run, "succeeded")["outputs"] == [[{"ok": True}]]
