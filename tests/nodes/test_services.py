"""The MCP tool and e-mail nodes, and the bodies of the HTTP node."""

from email import message_from_bytes
from email.header import decode_header, make_header

import pytest

from tests.nodes.helpers import connect, logs, probe, problems
from tests.nodes.servers import Postbox
from tests.support.certificates import self_signed
from tests.support.deployments import SingleProcess
from tests.support.documents import node, through
from tests.support.remote import reply


def test_an_mcp_tool_is_chosen_from_the_servers_list_and_called(stepwell, shop):
    connection = connect(stepwell, "mcp", url=shop.url)
    listed = stepwell.designer.read(f"/api/connections/{connection}/tools/")[0]
    assert (listed["name"], listed["description"], listed["schema"]["required"]) == (
        "find_order",
        "Look up an order.",
        ["number"],
    )

    def call(tool, **arguments):
        return stepwell.designer.run(through(node("mcp", connection=connection, tool=tool, arguments=arguments)), 7)

    assert call("find_order", number="{{ input }}")["outputs"] == [{"number": 7, "total": 40}]
    assert call("refund", number=1, amount=2.5)["outputs"] == ["Refunded 2.5"]
    assert "The tool 'broken' failed" in call("broken")["error"]
    assert "number" in call("find_order", number="seven")["error"]
    assert "Unknown tool" in call("gone")["error"]
    shop.refuses_with = 401, b"{}"
    assert "401 Unauthorized" in call("find_order", number=1)["error"]


def test_an_mcp_result_with_one_key_named_result_stays_an_object(single, shop):
    step = node("mcp", connection=connect(single, "mcp", url=shop.url), tool="verdict")
    assert single.designer.run(through(step))["outputs"] == [{"result": "pass"}]


def test_an_mcp_result_that_is_not_json_fails_the_node(single, remote):
    def answer(call):
        version = call.json.get("params", {}).get("protocolVersion")
        result = {
            "initialize": {"protocolVersion": version, "capabilities": {}, "serverInfo": {"name": "a", "version": "1"}},
            "tools/call": {"content": [], "structuredContent": {"mean": float("nan")}},
        }.get(call.json["method"])
        outcome = {"result": result} if result else {"error": {"code": -32601, "message": "No such method"}}
        return reply({"jsonrpc": "2.0", "id": call.json["id"], **outcome}) if "id" in call.json else reply(b"", 202)

    remote.routes["/"] = answer
    step = node("mcp", connection=connect(single, "mcp", url=remote.url), tool="mean")
    assert "NaN and Infinity are not JSON" in single.designer.run(through(step))["error"]


def mail(deployment, postbox, input=None, **config):
    config = {"to": "a@example.com", "subject": "Hello", "body": "Text", **config}
    step = node("email", connection=connect(deployment, "smtp", **postbox.config), **config)
    return deployment.designer.run(through(step), input)


def test_an_email_reaches_each_recipient_and_hides_the_blind_copy(single, postbox):
    given = {"to": ["Büro <a@example.com>", "b@example.com, nobody@example.com"], "text": "Grüße\n.\nBye"}
    run = mail(single, postbox, given, to="{{ input.to }}", bcc="z@example.com", subject="Süß", body="{{ input.text }}")
    assert run["outputs"] == [given]
    (envelope,), (message,) = postbox.envelopes, postbox.messages
    assert (envelope.mail_from, envelope.rcpt_tos) == ("support@example.com", [f"{n}@example.com" for n in "abz"])
    assert (message["Subject"], message["To"].addresses[0].display_name) == ("Süß", "Büro")
    assert (message.get_content().splitlines(), b"z@example" in envelope.content) == (["Grüße", ".", "Bye"], False)
    assert logs(single, run) == [{"text": "The server refused nobody@example.com: 550 No such user"}]


@pytest.mark.parametrize("name", ["Doe, John", "x@example.com, Bob", "x@example.com", 'Sales: "EU" <\\>', "Müller, J."])
@pytest.mark.parametrize("to", ["{{ input }} <a@example.com>", '"{{ input }}" <{{ "a@example.com" }}>'])
def test_a_value_that_stands_as_a_name_stays_a_name(single, postbox, name, to):
    assert mail(single, postbox, name, to=f"{{{{ 'b@example.com, c@example.com' }}}}, {to}")["error"] is None
    assert postbox.envelopes[0].rcpt_tos == [f"{user}@example.com" for user in "bca"]
    assert postbox.messages[0]["To"].addresses[2].display_name == name


def test_long_headers_arrive_as_they_were_written(single, postbox):
    subject = "Re: Ihre Rechnung für März über 1.200 € wurde geprüft und zur Überweisung freigegeben € schöne Grüße"
    name = "Accounts payable, Northern Europe and the Baltic states, Example Holdings International Ltd"
    other = "Пётр Ильич Чайковский, композитор и дирижёр"
    mail(single, postbox, subject=subject, to=f'"{name}" <a@example.com>', cc=f'"{other}" <b@example.com>')
    (message,) = postbox.messages
    assert (message["Subject"], [each.display_name for each in message["To"].addresses]) == (subject, [name])
    copy = message_from_bytes(postbox.envelopes[0].content)["Cc"]
    assert str(make_header(decode_header(copy))) == f"{other} <b@example.com>"


def test_an_international_domain_is_not_changed_into_another(single, postbox):
    mail(single, postbox, to="a@Straße.example, b@bücher.example")
    assert postbox.envelopes[0].rcpt_tos == ["a@xn--strae-oqa.example", "b@xn--bcher-kva.example"]


@pytest.mark.parametrize(
    "text", ["Hi\r\nBcc: x@example.com", "Hi\u2028Bcc: x", "=?utf-8?q?Hi=0D=0ABcc:_x@example.com?="]
)
def test_a_value_adds_no_header(single, postbox, text):
    assert mail(single, postbox, text, subject="{{ input }}")["status"] == "succeeded"
    assert (postbox.messages[0]["Bcc"], postbox.envelopes[0].rcpt_tos) == (None, ["a@example.com"])


@pytest.mark.parametrize(
    ("to", "cause"),
    [
        ("a@example.com\nBcc: x@example.com", "line break"),
        ("not an address", "is not an e-mail address"),
        ("", "needs 1 to 100 recipients"),
        (5, "not a number"),
        ("nobody@example.com", "refused every recipient"),
    ],
)
def test_unusable_recipients_fail_the_node(single, postbox, to, cause):
    assert (cause in mail(single, postbox, to, to="{{ input }}")["error"], postbox.envelopes) == (True, [])


def test_an_email_is_retried_only_when_asked_and_keeps_its_id(single, postbox):
    postbox.data_replies = ["451 Later", "451 Later"]
    assert "answered 451: Later" in mail(single, postbox)["error"]
    assert mail(single, postbox, retries=1, retry_delay=0)["status"] == "succeeded"
    first, second, third = (message["Message-ID"] for message in postbox.messages)
    assert first != second == third


def test_a_password_is_not_sent_to_a_server_that_cannot_encrypt(single):
    with Postbox(password="long enough") as postbox:
        config = {**postbox.config, "username": "support"}
        encrypted = connect(single, "smtp", "long enough", **config | {"security": "starttls"})
        assert "STARTTLS" in probe(single, encrypted)["message"]
        assert postbox.logins == []
        assert probe(single, connect(single, "smtp", "long enough", **config))["ok"]
        assert (postbox.logins, postbox.envelopes) == ([("support", "long enough")], [])


def test_mail_goes_over_tls_and_only_to_a_trusted_certificate(tmp_path):
    trusted, stranger = self_signed(tmp_path / "trusted.pem"), self_signed(tmp_path / "stranger.pem")
    with SingleProcess(tmp_path, SSL_CERT_FILE=str(tmp_path / "trusted.pem")) as server:
        for security, option in (("starttls", "tls_context"), ("tls", "ssl_context")):
            for context in (trusted, stranger):
                with Postbox(password="long enough", **{option: context}) as postbox:
                    config = {**postbox.config, "security": security, "username": "support"}
                    connection = connect(server, "smtp", "long enough", **config)
                    step = node("email", connection=connection, to="a@example.com", subject="Hi", body="Text")
                    error = server.designer.run(through(step))["error"]
                if context is trusted:
                    assert (error, len(postbox.envelopes)) == (None, 1)
                else:
                    assert ("certificate verify failed" in error, postbox.logins) == (True, []), error


@pytest.mark.parametrize(
    ("config", "media_type", "body"),
    [
        ({"form": {"q": "{{ input }}", "n": [1, 2]}}, "application/x-www-form-urlencoded", b"q=%C3%A9%26a%3D1&n=1&n=2"),
        ({"text": "<a>{{ input }}</a>", "headers": {"content-type": "text/xml"}}, "text/xml", "<a>é&a=1</a>".encode()),
    ],
)
def test_http_sends_form_and_text_bodies(single, remote, config, media_type, body):
    single.designer.run(through(node("http", method="POST", url=remote.url, **config)), "é&a=1")
    assert (remote.calls[0].headers["Content-Type"], remote.calls[0].body) == (media_type, body)


def test_a_text_body_is_sent_in_the_charset_that_its_header_names(single, remote):
    headers = {"Content-Type": 'text/xml; Charset="ISO-8859-1"'}
    graph = through(node("http", method="POST", url=remote.url, text="{{ input }}", headers=headers))
    single.designer.run(graph, "Müller")
    assert "cannot be written in iso-8859-1" in single.designer.run(graph, "5 €")["error"]
    assert [call.body for call in remote.calls] == [b"M\xfcller"]


@pytest.mark.parametrize(
    ("body", "media_type", "value"),
    [
        ("<a>ü</a>".encode("latin-1"), "application/xml; charset=ISO-8859-1", "<a>ü</a>"),
        ('["ü"]'.encode(), "application/json; charset=ISO-8859-1", ["ü"]),
        (b"[1]", "application/x-amz-json-1.1", [1]),
        (b" \n", "application/json", None),
    ],
)
def test_http_reads_a_body_as_its_server_describes_it(single, remote, body, media_type, value):
    remote.script("/", reply(body, Content_Type=media_type))
    step = node("http", url=remote.url, connection=connect(single, "http", "long enough", url=remote.url))
    assert single.designer.run(through(step))["outputs"] == [value]


def test_a_redirect_that_leads_nowhere_is_no_success(single, remote):
    remote.script("/", reply(b"Sign in first", 302), reply(b"", 304))
    workflow = single.designer.publish(through(node("http", url=remote.url)))
    assert "answered 302 Found: Sign in first" in str(single.designer.start(workflow)["error"])
    assert single.designer.start(workflow)["outputs"] == [None]


def test_a_secret_in_the_query_leaves_the_rest_as_it_was_written(single, remote):
    connection = connect(single, "http", "long enough", url=remote.url, auth="query", auth_name="key")
    query = "$filter=a%20eq%201&wsdl&x=1&y=2&x=3&name=M%FCller"
    single.designer.run(through(node("http", url=f"{remote.url}/?key=old&{query}", connection=connection)))
    assert remote.calls[0].path == f"/?{query}&key=long+enough"


def test_http_has_one_body_a_size_cap_and_honours_retry_after(single, remote):
    two_bodies = node("http", method="POST", url=remote.url, json=1, text="a")
    assert "one body" in problems(single, through(two_bodies))[0]["message"]
    remote.script("/", reply(status=429, Retry_After="1"), reply("x" * 2000))
    run = single.designer.run(through(node("http", url=remote.url, max_megabytes=0.001)))
    assert "larger than 0.001 MB" in run["error"]
    assert single.designer.events(run, "executor_retrying")[0]["data"]["delay"] == 1


def test_a_silent_mcp_server_meets_the_timeout_and_a_web_page_is_no_mcp_server(single, remote):
    remote.hold("/silent")
    remote.script("/page", reply(b"<html>", Content_Type="text/html"))
    for path, timeout, cause in (("silent", 0.5, "did not finish within 0.5 s"), ("page", 60, "text/html")):
        step = node("mcp", connection=connect(single, "mcp", url=f"{remote.url}/{path}"), tool="any", timeout=timeout)
        with single.expecting_no_traceback():
            assert cause in single.designer.run(through(step))["error"]
