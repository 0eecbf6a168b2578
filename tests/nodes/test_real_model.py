"""The triage template against a real model server. Opt in by naming one that runs on this machine:

llama-server -m MODEL.gguf --host 127.0.0.1 --port 8081 -c 2048 --jinja
TEST_MODEL_URL=http://127.0.0.1:8081/v1 python -m pytest tests/nodes/test_real_model.py
"""

import os

import pytest

from tests.nodes.helpers import configure, connect, open_reviews, probe, template, whole

URL = os.environ.get("TEST_MODEL_URL")
TICKET = {"email": "customer@example.com", "subject": "Billing", "message": "My invoice was paid twice. Refund it?"}


@pytest.mark.timeout(400)
def test_a_real_model_sorts_a_ticket_and_drafts_the_reply_that_is_sent(single, postbox):
    chat = connect(single, "model", url=URL, model=os.environ.get("TEST_MODEL_NAME", "local"))
    assert probe(single, chat)["ok"]
    document = template(
        single, "ticket-triage", classify=chat, agent=chat, email=connect(single, "smtp", **postbox.config)
    )
    for id in ("sort", "draft"):
        configure(document, id, temperature=0, max_tokens=400)
    run = single.designer.until(single.designer.run(document, TICKET), "waiting", timeout=300)
    (review,) = open_reviews(single, run)
    drafted = whole(single, review)["data"]
    single.reviewer.decide(review, "send")
    run = single.designer.until(run, "succeeded")
    print(drafted, run["input_tokens"], run["output_tokens"])
    assert drafted["category"] in ("billing", "technical", "other")
    assert postbox.messages[0].get_content().split() == drafted["reply"].split() != []
    assert [event["node"] for event in single.designer.events(run, "usage")] == ["sort", "draft"]
    assert min(run["input_tokens"], run["output_tokens"]) > 0
