"""A secret that a server repeats is removed before anything is stored, shown or logged."""

import gzip
import html
import json
import random
import re
from base64 import b64encode
from urllib.parse import quote, quote_plus
from zipfile import ZipFile

import pytest

from designer.connections.redaction import MARK, Redactor
from tests.nodes.helpers import connect, connect_model, open_reviews, probe
from tests.nodes.servers import Postbox
from tests.runtime.scripted_model import calls, fails, says
from tests.support.documents import document, node
from tests.support.remote import reply
from tests.triggers.helpers import add_trigger, batch_when, orders, upload

MARKER = 'mArKeR1 "two"/thrée+<4>&mArKeR2'
HALVES = ("mArKeR1", "mArKeR2")

_EVERY_ROW = """
from django.db import connection
with connection.cursor() as cursor:
    result = []
    for table in connection.introspection.table_names():
        cursor.execute(f'SELECT * FROM "{table}"')
        result += [repr(row) for row in cursor.fetchall() if "mArKeR" in repr(row)]
"""


@pytest.mark.parametrize(
    "spell",
    [
        str,
        quote,
        quote_plus,
        html.escape,
        lambda text: json.dumps(text)[1:-1].replace("/", "\\/").replace("+", "\\u002B"),
        lambda text: json.dumps(json.dumps(text)[1:-1])[1:-1],
        lambda text: repr(text.encode())[2:-1],
    ],
)
async def test_a_secret_is_found_in_any_spelling_and_however_it_is_split(spell):
    redactor, text = Redactor([MARKER]), f"a\n{spell(MARKER)} b {spell(MARKER)}"
    cleaned = f"a\n{MARK} b {MARK}"
    assert redactor.text(text) == cleaned

    async def chunks(size):
        for start in range(0, len(text.encode()), size):
            yield text.encode()[start : start + size]

    for size in (1, 7, 1000):
        assert b"".join([lines async for lines in redactor.lines(chunks(size))]).decode() == cleaned


def test_a_token_stream_shows_what_the_whole_text_would():
    rng, redactor = random.Random(1), Redactor(["abababac"])
    for _ in range(500):
        tokens = rng.choices(["a", "b", "ab", "abab", "ac", " "], k=20)
        shown = held = ""
        for token in tokens:
            now, held = redactor.split(held + token)
            shown += now
        assert shown + held == redactor.text("".join(tokens))
    assert redactor.split("plain words") == ("plain words", "")


def test_a_marker_that_servers_echo_is_in_no_row_event_log_reply_or_export(stepwell, remote, model, shop):
    remote.routes["/fail"] = lambda call: reply(b"x" * 480 + call.headers["Authorization"].encode("latin-1"), 400)
    remote.routes["/query"] = lambda call: reply({"path": call.path}, X_Echo=call.path)
    remote.routes["/zip"] = lambda _: reply(gzip.compress(MARKER.encode()), Content_Encoding="gzip")
    remote.routes["/wide"] = lambda _: reply(MARKER.encode("utf-16"), Content_Type="text/plain; charset=utf-16")
    remote.routes["/basic"] = lambda call: reply(dict(call.headers))
    by_prompt = {
        "fail": fails(401, f"Bad key {MARKER}"),
        "stream": says(f"It is {MARKER} indeed"),
        "tool": calls(("whoami", {"note": MARKER})),
    }
    model.otherwise = lambda request: (
        by_prompt[request["messages"][0]["content"]] if len(request["messages"]) == 1 else says("Done")
    )
    with Postbox() as postbox:
        chat, tools = connect_model(stepwell, model, MARKER), connect(stepwell, "mcp", MARKER, url=shop.url)
        web = connect(stepwell, "http", MARKER, url=f"{remote.url}/fail")
        query = connect(stepwell, "http", MARKER, url=remote.url, auth="query", auth_name="key")
        basic = connect(stepwell, "http", MARKER, url=remote.url, auth="basic", auth_name="me")
        mail = connect(stepwell, "smtp", MARKER, **postbox.config, username="me")
        steps = {
            **{path: node("http", url=f"{remote.url}/{path}", connection=web) for path in ("fail", "zip", "wide")},
            "query": node("http", url=f"{remote.url}/query", connection=query),
            "basic": node("http", url=f"{remote.url}/basic", connection=basic),
            "refused": node("agent", connection=chat, prompt="fail"),
            "stream": node("agent", connection=chat, prompt="stream"),
            "tool": node("agent", connection=chat, prompt="tool", mcp_tools=[{"connection": tools, "tool": "whoami"}]),
            "whoami": node("mcp", connection=tools, tool="whoami"),
            "broken": node("mcp", connection=tools, tool="broken"),
            "mail": node("email", connection=mail, to="a@example.com", subject="", body=""),
        }
        paths = "".join(f"; hold:approve > {id} > done; {id}:error > done" for id in steps)
        graph = document(f"start > hold:reject > last; hold:approve > last{paths}", **steps)
        graph["nodes"] += [{"id": id, **node("review")} for id in ("hold", "last")]
        run, frames = stepwell.designer.run(graph), []
        with stepwell.designer.socket(f"/ws/runs/{run['id']}/") as socket:
            frames.append(socket.recv(20))
            stepwell.reviewer.decide(open_reviews(stepwell, run)[0])
            while sum(frame.count('"type":"output"') for frame in frames) < len(steps):
                frames.append(socket.recv(60))
            while not any(MARK in frame and "delta" in frame for frame in frames):  # stored events may overtake it
                frames.append(socket.recv(60))
        replies = [probe(stepwell, each) for each in (web, mail)]
    run = stepwell.designer.until(run, "waiting")  # so that its checkpoints are still stored
    assert [MARK in json.dumps(output) for output in run["outputs"]].count(False) == 1  # the agent's "Done"
    assert all(MARK in each["message"] for each in replies)
    exports = ["/api/connections/", f"/api/workflows/{run['workflow']}/", "/api/audit/", "/api/runs/"]
    replies += [run, stepwell.designer.events(run), *map(stepwell.admin.read, exports)]
    seen = json.dumps(replies) + "".join(frames) + stepwell.logs()
    for trace in (*HALVES, b64encode(f"me:{MARKER}".encode()).decode()[:20]):
        assert re.findall(f".{{0,100}}{re.escape(trace)}.{{0,60}}", seen) == []
    assert stepwell.python(_EVERY_ROW) == []


def test_a_marker_is_in_no_workflow_file_spreadsheet_audit_entry_or_backup(single, remote, tmp_path):
    designer, admin = single.designer, single.admin
    remote.routes["/1"] = lambda _: reply({"echo": MARKER})
    remote.routes["/2"] = lambda _: reply({"echo": MARKER}, 400)
    connection = connect(single, "http", MARKER, url=remote.url)
    admin.expect(200, "PATCH", f"/api/connections/{connection}/", {"secret": MARKER})
    fetch = node("http", url=remote.url + "/{{ input.id }}", connection=connection)
    workflow = designer.publish(orders("start > fetch > check:approve > done", fetch=fetch, check=node("review")))
    webhook = add_trigger(designer, workflow, "webhook", signing_secret=MARKER, callback_url=f"{remote.url}/mArKeR1")
    channel = {"name": "Team", "url": f"{remote.url}/mArKeR1", "kinds": ["review.stranded"]}
    channel = admin.expect(201, "POST", "/api/notices/channels/", channel)
    batch = batch_when(designer, upload(designer, workflow, "id,total\n1,1\n2,2\n"), "waiting")
    single.reviewer.decide(*single.reviewer.read(f"/api/reviews/?workflow={workflow}")["results"])
    batch_when(designer, batch, "finished")

    single.manage("export_workflows", tmp_path, workflow, check=True)
    single.manage("backup", tmp_path / "backup.zip", check=True)
    admin.expect(204, "DELETE", f"/api/notices/channels/{channel['id']}/")
    with ZipFile(tmp_path / "backup.zip") as archive:
        backup = "".join(archive.read(name).decode() for name in archive.namelist())
    # Each export, with something that shows that it holds the place where the secret would be.
    exports = [
        (backup, MARK),
        (next(tmp_path.glob("*.json")).read_text(), connection),
        (admin.get(f"/api/workflows/{workflow}/export/").text, connection),
        (admin.get(f"/api/reviews/export/?workflow={workflow}").text, MARK),
        (admin.get(f"/api/reviews/export/?workflow={workflow}&rows=history").text, "approve"),
        (admin.get(f"/api/batches/{batch['id']}/results/").text, MARK),
        (admin.get("/api/audit/").text, "new secret"),
        (single.viewer.get(f"/api/workflows/{workflow}/triggers/").text, webhook["id"]),
    ]
    for text, sign in exports:
        assert sign in text
        assert [trace for trace in (*HALVES, webhook["path"].split("/")[-2]) if trace in text] == []
