"""Wait for callback."""

from tests.support.client import Client, events_until
from tests.support.documents import document, node, through
from tests.support.processes import eventually
from tests.support.remote import reply


def asking(remote, paths="start > ask > wait > done", **more):
    ask = node("http", method="POST", url=remote.url, json="{{ run.callbacks.wait }}")
    return document(paths, **{"ask": ask, "wait": node("callback"), **more})


def caller_of(deployment):
    """Posts as an outsider does. A cluster's workers know the server's address only from STEPWELL_PUBLIC_URL."""
    client = Client(deployment.url, "a token for some other service")
    return lambda url, method="POST", **body: client.request(method, url[url.index("/api/") :], **body).status_code


def test_only_one_post_to_the_exact_address_answers(stepwell, remote):
    run, post = stepwell.designer.run(asking(remote)), caller_of(stepwell)
    url = remote.calls[0].json
    assert {post(url, "GET"), post(url, "HEAD"), post(url, "PUT")} <= {401, 403, 405}
    assert (post(url[:-3] + "/"), post(url, content="{", headers={"Content-Type": "application/json"})) == (404, 400)
    assert stepwell.designer.reload(run)["status"] == "waiting"
    assert url.rsplit("/", 2)[1] not in str(stepwell.viewer.events(run))
    assert (post(url, json={"paid": 2**53 + 1}), post(url, json=2)) == (202, 409)
    assert stepwell.designer.until(run, "succeeded")["outputs"] == [{"paid": 2**53 + 1}]


def test_a_post_that_comes_before_the_wait_is_kept(stepwell, remote):
    post = caller_of(stepwell)
    remote.routes["/"] = lambda call: reply(post(call.json, data={"state": "done", "tag": ["a", "b"]}))
    run = stepwell.designer.until(stepwell.designer.run(asking(remote)), "succeeded")
    assert run["outputs"] == [{"state": "done", "tag": ["a", "b"]}]


def test_a_body_that_would_be_misread_does_not_use_up_the_address(single, remote):
    run, post = single.designer.run(asking(remote)), caller_of(single)
    url, form = remote.calls[0].json, {"Content-Type": "application/x-www-form-urlencoded"}
    assert post(url, content='{"paid": true}', headers=form) == 415
    assert post(url, content="name=M%FCller", headers=form) == 400
    with single.expecting_no_traceback():
        assert post(url, content="a=1&" * 1001, headers=form) == 400
    assert post(url, files={"name": (None, "Müller".encode())}) == 202
    assert single.designer.until(run, "succeeded")["outputs"] == [{"name": "Müller"}]


def test_silence_leaves_by_the_timeout_port_and_a_late_post_is_told_so(single, remote):
    graph = asking(remote, "start > ask > wait:timeout > hold", wait=node("callback", timeout=0.1), hold=node("review"))
    run = single.designer.run(graph)
    eventually(lambda: single.reviewer.reviews(run))
    assert caller_of(single)(remote.calls[0].json) == 410


def test_a_timeout_with_no_edge_fails_and_retry_waits_again(single, remote):
    run = single.designer.run(asking(remote, wait=node("callback", timeout=0.1)))
    assert "No callback came in time" in single.designer.until(run, "failed")["error"]
    path = f"/api/workflows/{run['workflow']}"
    single.designer.expect(200, "PUT", f"{path}/draft/", {"revision": 1, "document": asking(remote)})
    single.designer.expect(201, "POST", f"{path}/publish/")
    single.designer.expect(200, "POST", f"/api/runs/{run['id']}/retry/", {"newest": True})
    single.designer.until(run, "waiting")
    assert caller_of(single)(remote.calls[0].json, content="text") == 202
    assert single.designer.until(run, "succeeded")["outputs"] == ["text"]


def test_a_post_to_a_failed_run_is_kept_for_its_retry(single, remote):
    remote.script("/flaky", reply(status=400), reply())
    flaky = node("http", url=f"{remote.url}/flaky")
    paths = "start > ask > wait > done; ask > pause > flaky"
    run = single.designer.until(single.designer.run(asking(remote, paths, pause=node("set"), flaky=flaky)), "failed")
    assert caller_of(single)(remote.calls[0].json, json=1) == 202
    single.designer.expect(200, "POST", f"/api/runs/{run['id']}/retry/")
    assert single.designer.until(run, "succeeded")["outputs"] == [1]


def test_each_lap_of_a_loop_has_its_own_address(single, remote):
    again = node("switch", cases=[{"port": "again", "when": "input < 2"}])
    run = single.designer.run(asking(remote, "start > ask > wait > more:again > ask; more:default > done", more=again))
    post = caller_of(single)
    assert post(remote.calls[0].json, json=1) == 202
    eventually(lambda: len(remote.calls) == 2)
    assert (post(remote.calls[0].json, json=5), post(remote.calls[1].json, json=2)) == (409, 202)
    assert single.designer.until(run, "succeeded")["outputs"] == [2]


def test_two_messages_cannot_share_an_address_and_a_cancelled_run_takes_none(single, remote):
    run = single.designer.run(asking(remote, "start > ask > wait; start > wait"))
    assert "Two messages reached this node" in single.designer.until(run, "failed")["error"]
    run = single.designer.start(single.designer.create(through(node("callback"))), test=True)
    single.designer.expect(200, "POST", f"/api/runs/{run['id']}/cancel/")
    assert caller_of(single)(single.designer.events(run, "request_info")[0]["data"]["url"]) == 410


def test_a_viewer_is_never_shown_an_address(single, remote):
    gate = remote.hold("/")
    graph = asking(remote, "start > tell; start > ask > wait", tell=node("output", value="{{ run.callbacks.wait }}"))
    run = single.designer.start(single.designer.create(graph), test=True, wait=0)
    token = eventually(lambda: remote.calls)[0].json.rsplit("/", 2)[1]
    held = single.viewer.read(f"/api/runs/{run['id']}/?wait=0.1")
    gate.set()
    with single.viewer.socket(f"/ws/runs/{run['id']}/") as socket:
        seen = [held, events_until(socket, "waiting"), single.viewer.events(run), single.viewer.reload(run)]
    assert token not in str(seen)
    assert seen[-1]["outputs"][0].endswith("/api/callbacks/hidden/")
    assert token in single.designer.reload(run)["outputs"][0]
