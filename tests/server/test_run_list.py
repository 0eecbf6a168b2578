"""The list of runs: filters, search and paging."""

import json
from urllib.parse import urlencode
from uuid import uuid4

import pytest

from tests.support.documents import document, node, setting, switch, through


def listed(client, **filters):
    return [run["id"] for run in client.read(f"/api/runs/?{urlencode(filters)}")["results"]]


def orders(name="Orders"):
    nodes = {"start": node("start", title="{{ input.title }}"), "check": switch(bad="input.bad")}
    graph = document("start > check:bad > stop; check:default > done", **nodes, stop=node("fail", message="No stock"))
    return {**graph, "name": name}


def test_filters_and_search_narrow_the_list(stepwell):
    client, name = stepwell.designer, f"Orders {uuid4().hex[:12]}"
    workflow = client.publish(orders(name))
    good, bad = (client.start(workflow, {"title": t, "bad": b}) for t, b in [("100% Wool", False), ("Silk", True)])
    test = client.start(workflow, {"title": "Trial", "bad": False}, test=True)
    for filters, expected in [
        ({}, [test, bad, good]),
        ({"status": "succeeded"}, [test, good]),
        ({"status": "succeeded", "test": "false"}, [good]),
        ({"test": "true"}, [test]),
        ({"failed_node": "stop"}, [bad]),
        ({"failed_node": "check"}, []),
        ({"trigger": "api"}, [test, bad, good]),
        ({"trigger": "webhook"}, []),
        ({"since": bad["created_at"]}, [test, bad]),
        ({"until": bad["created_at"]}, [good]),
        ({"search": "wool"}, [good]),
        ({"search": "%"}, [good]),
        ({"search": "no stock"}, [bad]),
        ({"search": good["id"]}, [good]),
        ({"search": "", "status": ""}, [test, bad, good]),
    ]:
        assert listed(stepwell.viewer, workflow=workflow, **filters) == [run["id"] for run in expected], filters
    assert listed(stepwell.viewer, search=name.upper()) == [test["id"], bad["id"], good["id"]]


def test_child_runs_are_listed_only_where_they_are_asked_for(single):
    client = single.designer
    inner = client.publish(through(setting()))
    call = {**node("subworkflow", workflow=inner), "parent": "each"}
    stop = {**node("fail", message="No"), "parent": "each"}
    run = client.run(document("start > each:item > call > stop", each=node("for_each"), call=call, stop=stop), [{}])
    client.until(run, "failed")
    (item,) = listed(client, parent=run["id"])
    (called,) = listed(client, workflow=inner)
    family = {run["id"], item, called}
    assert listed(client, workflow=run["workflow"]) == [run["id"]]
    assert family & set(listed(client)) == {run["id"]}
    assert listed(client, workflow=run["workflow"], failed_node="stop") == [item]
    assert family & set(listed(client, trigger="parent")) == {called, item}


@pytest.mark.parametrize(
    "query",
    ["since=yesterday", "until=0001-01-01T00:00%2B23:00", "status=lost", "cursor=abc", "limit=0", "search=%00"],
)
def test_a_bad_filter_is_named(stepwell, query):
    assert list(stepwell.viewer.expect(400, "GET", f"/api/runs/?{query}")["fields"]) == [query.partition("=")[0]]


_PAGE_THROUGH = """
from datetime import UTC, datetime, timedelta
from django.db import connection
from django.test.utils import CaptureQueriesContext
from designer.runs import listing, serializers
from designer.runs.models import Run
from designer.workflows.models import Workflow
workflow = Workflow.objects.get(pk={workflow!r})
times = [datetime(2020, 1, 1, tzinfo=UTC) + timedelta(seconds=n // 3) for n in range(90)]
Run.objects.bulk_create(
    Run(workflow=workflow, version=workflow.published, status="cancelled", created_at=at, input_ref="1", title=n)
    for n, at in enumerate(times)
)
listing.MOST_EXAMINED, result = 10, []
for filters in ({{}}, {{"search": "7"}}, {{"status": "cancelled", "since": times[30], "until": times[60]}}):
    filters, titles, short = {{**filters, "workflow": workflow.pk, "limit": 4}}, [], 0
    while True:
        with CaptureQueriesContext(connection) as queries:
            page = listing.page_of(filters)
            titles += [int(run["title"]) for run in serializers.RunSummarySerializer(page.runs, many=True).data]
        assert len(queries) <= 4 and not any("input_ref" in q["sql"] or "document" in q["sql"] for q in queries)
        short += page.searched_to is not None
        if page.next is None:
            break
        filters["cursor"] = str(page.next)
    result.append([sorted(titles), [n // 3 for n in titles], short])
workflow.runs.all().delete()
"""


def test_pages_give_each_run_once_across_equal_times_and_bounded_searches(stepwell):
    everything, sevens, middle = stepwell.python(_PAGE_THROUGH.format(workflow=stepwell.designer.publish(orders())))
    assert everything[0] == list(range(90))
    assert everything[1] == sorted(everything[1], reverse=True)
    assert sevens[0] == [n for n in range(90) if "7" in str(n)]
    assert sevens[2] > 3
    assert middle[0] == list(range(30, 60))


def test_the_next_link_keeps_the_filters_and_is_not_shifted_by_new_runs(single):
    workflow = single.designer.publish(through(setting()))
    ids = [single.designer.start(workflow, {})["id"] for _ in range(3)]
    first = single.viewer.read(f"/api/runs/?workflow={workflow}&limit=2")
    single.designer.start(workflow, {})
    second = single.viewer.read(first["next"])
    assert [run["id"] for run in first["results"] + second["results"]] == ids[::-1]
    assert second["next"] is None


def test_a_list_does_not_carry_payloads(single):
    run = single.designer.run(through(setting()), {"rows": [{"text": "x" * 100}] * 7000})
    page = single.viewer.read(f"/api/runs/?workflow={run['workflow']}")
    assert len(run["outputs"][0]["rows"]) == 7000
    assert len(json.dumps(page)) < 1000


def test_a_run_can_insist_on_the_version_that_its_caller_saw(single):
    client = single.designer
    workflow = client.create(through(setting()))
    path = f"/api/workflows/{workflow}"
    seen = client.expect(201, "POST", f"{path}/publish/")["id"]
    keyed = {"json": {"input": {}, "version": seen}, "headers": {"Idempotency-Key": "once"}}
    run = client.post(f"{path}/runs/", **keyed).json()
    client.expect(200, "PUT", f"{path}/draft/", {"revision": 1, "document": through(setting(a=1))})
    newer = client.expect(201, "POST", f"{path}/publish/")["id"]
    assert client.expect(409, "POST", f"{path}/runs/", {"version": seen})["published"] == newer
    assert client.post(f"{path}/runs/", **keyed).json()["id"] == run["id"]
    client.expect(400, "POST", f"{path}/runs/", {"version": newer, "test": True})
    assert listed(client, workflow=workflow) == listed(client, workflow=workflow, search="once") == [run["id"]]
