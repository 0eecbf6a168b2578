"""The HTTP node and its address guard, against loopback servers."""

import gzip

import pytest

from tests.support.documents import document, node, through
from tests.support.remote import Remote, reply


def call(deployment, input=None, **config):
    return deployment.designer.run(through(node("http", **config)), input)


def test_values_stay_values_in_the_url_query_and_body(single, remote):
    given = {"id": "a/../b?x=1#", "q": "1&admin=true", "base": remote.url}
    url = "{{ input.base }}/orders/{{ input.id }}?fixed=1"
    call(single, given, method="PUT", url=url, query={"q": "{{ input.q }}", "n": [1, 2]}, json={"id": "{{ input.id }}"})
    (received,) = remote.calls
    assert received.path == "/orders/a%2F..%2Fb%3Fx%3D1%23?fixed=1&q=1%26admin%3Dtrue&n=1&n=2"
    assert (received.json, received.headers["Content-Type"]) == ({"id": given["id"]}, "application/json")


@pytest.mark.parametrize(
    ("input", "config", "cause"),
    [
        ("..", {"url": "{url}/orders/{{{{ input }}}}/cancel"}, "another path"),
        ("a\r\nX-Admin: 1", {"url": "{url}", "headers": {"X-Note": "{{ input }}"}}, "line break"),
        ("file:///tmp/x", {"url": "{{{{ input }}}}"}, "not an http:// or https:// address"),
    ],
)
def test_a_value_that_would_change_the_request_is_refused(single, remote, input, config, cause):
    run = call(single, input, **{**config, "url": config["url"].format(url=remote.url)})
    assert cause in run["error"]
    assert remote.calls == []


@pytest.mark.parametrize(
    ("answer", "output"),
    [
        (reply(b"caf\xe9", Content_Type="text/plain; charset=latin-1"), "café"),
        (reply(b'\xef\xbb\xbf{"n": 9007199254740993}', Content_Type="application/vnd.api+json"), {"n": 2**53 + 1}),
        (reply(b"\xef\xbb\xbfid,name", Content_Type="text/csv"), "id,name"),
        (reply(b"", 204), None),
    ],
)
def test_the_body_is_sent_on_and_the_status_is_a_detail(single, remote, answer, output):
    remote.script("/", answer)
    done = node("output", value=["{{ input }}", "{{ nodes.step.status }}"])
    run = single.designer.run(document("start > step > done", step=node("http", url=remote.url), done=done))
    assert run["outputs"] == [[output, answer[0]]]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (reply(b'{"n": NaN}', Content_Type="application/json"), "not valid JSON"),
        (reply(b"\x89PNG\xff", Content_Type="image/png"), "(image/png) is not valid text"),
        (reply(gzip.compress(b"0" * 50_000_000), Content_Encoding="gzip"), "larger than 10 MB"),
        (reply(b"no\0such", 404), "404 Not Found: no\ufffdsuch"),
        (reply(status=302, Location="/"), "redirected more than 5 times"),
    ],
)
def test_an_unusable_response_fails_the_node_with_its_cause(stepwell, remote, answer, cause):
    remote.script("/", answer)
    assert cause in call(stepwell, url=remote.url)["error"]


def test_a_slow_server_meets_the_timeout(single, remote):
    remote.hold("/")
    assert "did not finish within 0.2 s" in call(single, url=remote.url, timeout=0.2, retries=0)["error"]


@pytest.mark.parametrize(
    ("config", "attempts"), [({"method": "GET"}, 2), ({"method": "POST"}, 1), ({"method": "POST", "retries": 1}, 2)]
)
def test_only_repeatable_calls_are_retried_unasked_and_they_keep_their_key(single, remote, config, attempts):
    remote.script("/", reply(status=503), reply())
    run = call(single, url=remote.url, **config)
    assert (len(remote.calls), run["status"]) == (attempts, "succeeded" if attempts == 2 else "failed")
    assert len({received.headers["Idempotency-Key"] for received in remote.calls}) == 1
    assert single.designer.nodes(run, "executor_invoked").count("step") == 1


def test_an_unlisted_private_address_is_refused_directly_and_through_a_redirect(single, remote):
    with Remote("127.0.0.2") as unlisted:
        remote.script("/", reply(status=307, Location=unlisted.url))
        for url in (unlisted.url, remote.url, f"http://2130706434:{unlisted.server_port}"):
            assert "is a private address" in call(single, url=url)["error"]
        assert "adding 127.0.0.2 to STEPWELL_ALLOW_HOSTS" in call(single, url=unlisted.url)["error"]
        assert unlisted.calls == []


def test_neither_headers_nor_cookies_reach_those_they_are_not_for(single, remote):
    with Remote() as other:
        remote.script("/", reply(status=302, Location=other.url, Set_Cookie="session=1"))
        for _ in range(2):
            assert call(single, url=remote.url, headers={"X-Api-Key": "k"})["status"] == "succeeded"
        assert [(each.headers["X-Api-Key"], each.headers["Cookie"]) for each in remote.calls] == [("k", None)] * 2
        assert [(each.headers["X-Api-Key"], each.headers["Cookie"]) for each in other.calls] == [(None, None)] * 2


def test_a_redirect_that_would_drop_the_body_is_an_error(single, remote):
    remote.script("/", reply(status=301, Location="/moved"))
    assert "would drop its body" in call(single, method="POST", url=remote.url, json=1)["error"]
