import csv
import io
import json
from urllib.parse import urlsplit

from openpyxl import Workbook

from tests.support.documents import document, node
from tests.support.processes import eventually

ORDER = [{"name": "id"}, {"name": "total", "type": "number"}]


def orders(path="start > done", fields=ORDER, **nodes):
    return document(path, start=node("start", fields=fields, title="Order {{ input.id }}"), **nodes)


def add_trigger(client, workflow, kind, status=201, **settings):
    trigger = client.expect(status, "POST", f"/api/workflows/{workflow}/triggers/", {"kind": kind, **settings})
    return {**trigger, "path": urlsplit(trigger.get("url") or "").path}


def change(client, trigger, status=200, **settings):
    return client.expect(status, "PATCH", f"/api/triggers/{trigger['id']}/", settings)


def triggers_of(client, workflow):
    return client.read(f"/api/workflows/{workflow}/triggers/")["results"]


def pause(client, workflow, paused=True):
    client.expect(200, "PUT", f"/api/workflows/{workflow}/triggers/pause/", {"paused": paused})


def runs_of(client, workflow):
    return client.read(f"/api/runs/?workflow={workflow}&limit=500")["results"]


def order_rows(count):
    return "id,total\n" + "".join(f"{number:04},{number}\n" for number in range(count))


def upload(client, workflow, content, status=201, step="", options=None, headers=None, **more):
    response = client.post(
        f"/api/workflows/{workflow}/batches/{step}",
        files={"file": ("orders.csv", content)},
        data={"options": json.dumps(options or {}), **more},
        headers=headers,
    )
    assert response.status_code == status, response.text
    return response.json()


def batch_when(client, batch, status, timeout=90, interval=0.1):
    return eventually(
        lambda: (now := client.read(f"/api/batches/{batch['id']}/"))["status"] == status and now, timeout, interval
    )


def counts(batch):
    return {status: count for status, count in batch["counts"].items() if count}


def results_of(client, batch):
    return list(
        csv.DictReader(io.StringIO(client.get(f"/api/batches/{batch['id']}/results/").content.decode("utf-8-sig")))
    )


def workbook(formats=None, **sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell, number_format in (formats or {}).items():
            sheet[cell].number_format = number_format
    book.save(saved := io.BytesIO())
    return saved.getvalue()
