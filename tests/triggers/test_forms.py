from concurrent.futures import ThreadPoolExecutor

from tests.support.client import Client
from tests.support.documents import node
from tests.triggers.helpers import add_trigger, orders, runs_of

ANSWERS = {"input": {"id": "007", "total": "5"}}


def add_form(deployment, document, **settings):
    workflow = deployment.designer.publish(document)
    return workflow, f"/api{add_trigger(deployment.designer, workflow, 'form', **settings)['path']}/"


def test_sending_twice_answering_the_review_and_watching_are_one_run(stepwell):
    document = orders("start > check:approve > done", check=node("review"))
    workflow, form = add_form(stepwell, document, is_public=True, returns_output=True)
    visitor = Client(stepwell.url)

    def send(_=None):
        return visitor.post(form, json=ANSWERS, headers={"Idempotency-Key": "page-1"}).json()

    with ThreadPoolExecutor(4) as pool:
        receipt, *_ = pool.map(send, range(4))
    stepwell.designer.until(receipt, "waiting")
    stepwell.reviewer.decide(stepwell.reviewer.reviews(receipt)[0])
    stepwell.designer.until(receipt, "succeeded")
    assert visitor.read(f"{form}runs/{receipt['id']}/")["outputs"] == [{"id": "007", "total": 5}]
    assert send()["id"] == receipt["id"]
    assert [run["trigger"] for run in runs_of(stepwell.designer, workflow)] == ["form"]


def test_a_form_needs_a_sign_in_and_shows_nothing_of_the_run_by_default(single):
    _, form = add_form(single, orders("start > stop", stop=node("fail", message="Internal detail")))
    Client(single.url).expect(401, "GET", form)
    Client(single.url).expect(401, "POST", form, ANSWERS)
    assert [each["name"] for each in single.reviewer.read(form)["inputs"]] == ["id", "total"]
    receipt = single.reviewer.expect(201, "POST", form, ANSWERS)
    assert single.designer.until(receipt, "failed")["started_by"]["name"] == "reviewer"
    assert single.reviewer.read(f"{form}runs/{receipt['id']}/") == {"id": receipt["id"], "status": "failed"}
    single.colleague.expect(404, "GET", f"{form}runs/{receipt['id']}/")


def test_a_form_takes_only_what_it_asks_for(single):
    workflow, form = add_form(single, orders(), is_public=True)
    visitor = Client(single.url)
    assert set(visitor.expect(400, "POST", form, {"input": {"total": "1,5"}})["fields"]) == {"id", "total"}
    assert "approved" in visitor.expect(400, "POST", form, {"input": {**ANSWERS["input"], "approved": True}})["fields"]
    visitor.expect(413, "POST", form, {"input": {"id": "x" * 10**6, "total": 1}})
    visitor.expect(404, "POST", form.replace("forms", "hooks"), ANSWERS["input"])
    assert runs_of(single.designer, workflow) == []
