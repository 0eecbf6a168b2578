"""Drafts, versions and what the API does with bad input."""

import pytest

from tests.support.documents import approval, document, node, setting, through


def test_a_stale_save_is_refused_and_says_who_saved(stepwell):
    workflow = stepwell.designer.create(through(setting()))
    draft, newer = f"/api/workflows/{workflow}/draft/", through(setting(z=1, a=2**70))
    assert stepwell.admin.expect(200, "PUT", draft, {"revision": 1, "document": newer})["revision"] == 2
    refusal = stepwell.designer.expect(409, "PUT", draft, {"revision": 1, "document": through(setting())})
    assert (refusal["revision"], refusal["saved_by"]) == (2, "admin")
    assert repr(stepwell.viewer.read(f"/api/workflows/{workflow}/")["document"]) == repr(newer)
    stepwell.designer.expect(409, "POST", f"/api/workflows/{workflow}/publish/", {"revision": 1})


def test_runs_use_the_published_version_and_tests_the_draft(single):
    workflow = single.designer.create(through(setting(v=1)))
    assert "not been published" in single.designer.expect(409, "POST", f"/api/workflows/{workflow}/runs/")["detail"]
    single.designer.expect(201, "POST", f"/api/workflows/{workflow}/publish/")
    single.designer.expect(
        200, "PUT", f"/api/workflows/{workflow}/draft/", {"revision": 1, "document": through(setting(v=2))}
    )
    assert single.designer.start(workflow, test=True)["outputs"] == [{"v": 2}]
    assert single.designer.start(workflow)["outputs"] == [{"v": 1}]
    assert single.designer.expect(201, "POST", f"/api/workflows/{workflow}/publish/")["number"] == 2


def test_an_unfinished_draft_saves_and_publishing_gives_every_problem(single):
    broken = document(
        "start > odd > bad:nope > late; start > odd; late > ghost; late > start",
        odd=node("teleport"),
        bad=node("set", fields={"a": "{{ 1 + }}"}, colour="red"),
        late=setting(a="{{ nodes.island.output }}"),
        island=node("http"),
    )
    workflow = single.designer.create(broken)
    problems = single.designer.expect(400, "POST", f"/api/workflows/{workflow}/publish/")["problems"]
    found = [(p["node"] or f"{p['edge']['from']}>{p['edge']['to']}", p["setting"], p["message"]) for p in problems]
    expected = [
        ("odd", None, "Unknown kind 'teleport'"),
        ("bad", "fields", "Cannot read the expression"),
        ("bad", "colour", "Unknown name"),
        ("island", "url", "required"),
        ("bad>late", None, "no port 'nope'. Its ports are: out, error."),
        ("start>odd", None, "listed twice"),
        ("late>ghost", None, "no node 'ghost'"),
        ("late>start", None, "No edge can lead into"),
        ("late", None, "nodes.island, which cannot have run"),
        ("island", None, "cannot be reached"),
    ]
    assert [place[:2] for place in found] == [place[:2] for place in expected]
    assert all(words in message for (*_, message), (*_, words) in zip(found, expected, strict=True))
    saved = single.designer.read(f"/api/workflows/{workflow}/")
    assert (saved["problems"], saved["published"]) == (problems, None)
    single.designer.expect(400, "POST", f"/api/workflows/{workflow}/runs/", {"test": True})


@pytest.mark.parametrize(
    ("malformed", "cause"),
    [
        ([], "document: This must be an object"),
        ({"format": 2, "nodes": []}, "document.format"),
        ({"nodes": [{"kind": "start"}]}, "document.nodes.0.id: This is required"),
        ({"nodes": [{"id": "a", "kind": "set"}] * 2}, "More than one node has the id 'a'"),
        ({"nodes": [], "edges": [{"source": "a", "to": "b"}]}, "document.edges.0.from"),
        ({"nodes": [], "name": "a\0"}, "document.name"),
        ({"nodes": [{"id": f"n{n}", "kind": "set"} for n in range(2001)]}, "at most 2000"),
    ],
)
def test_a_malformed_document_is_refused_with_its_cause(single, malformed, cause):
    assert cause in single.designer.expect(400, "POST", "/api/workflows/", {"document": malformed})["detail"]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b'{"input": NaN}', 400, "NaN"),
        (b'{"input": 1e999}', 400, "Infinity"),
        (b'{"input": "\\ud800"}', 400, "surrogate"),
        (b'{"input": ' + b"[" * 10_000 + b"]" * 10_000 + b"}", 400, "nested"),
        (b'{"input": "\xff"}', 400, "utf-8"),
        (b'{"input": ', 400, "not valid JSON"),
        (b"[1]", 400, "Expected a dictionary"),
        (b'{"inputs": 1}', 400, "inputs: Unknown field"),
        (b'{"input": "' + b"x" * 10_000_000 + b'"}', 413, "larger than 10 MB"),
    ],
    ids=range(9),
)
def test_a_bad_body_is_refused_and_starts_nothing(stepwell, body, status, cause):
    workflow = stepwell.designer.publish(through(setting()))
    for content in (body, iter([body])):  # with a length, and chunked
        response = stepwell.designer.post(
            f"/api/workflows/{workflow}/runs/", content=content, headers={"Content-Type": "application/json"}
        )
        assert (response.status_code, cause in response.json()["detail"]) == (status, True), response.text
    assert stepwell.designer.read(f"/api/runs/?workflow={workflow}")["results"] == []


@pytest.mark.parametrize(
    "query",
    [
        "runs/?status=x",
        "runs/?workflow=1",
        "runs/?cursor=cD14",
        "reviews/?run=x",
        "runs/{run}/?wait=nan",
        "runs/{run}/events/?after=-1",
    ],
)
def test_a_bad_query_is_refused(stepwell, query):
    run = stepwell.designer.run(through(setting()))
    assert stepwell.designer.expect(400, "GET", f"/api/{query.format(run=run['id'])}")["detail"]


def test_a_draft_has_changes_only_while_it_differs_from_the_published_version(stepwell):
    path = f"/api/workflows/{stepwell.designer.publish(approval())}/"
    assert not stepwell.designer.read(path)["has_changes"]
    for revision, (draft, differs) in enumerate([(approval(title="Other"), True), (approval(), False)], 1):
        saved = stepwell.designer.expect(200, "PUT", f"{path}draft/", {"revision": revision, "document": draft})
        assert saved["has_changes"] == differs
