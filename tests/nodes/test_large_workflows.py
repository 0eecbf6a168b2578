"""The editor's requests on a workflow of the largest size."""

from tests.support.documents import document, setting


def test_the_last_node_has_a_sample_from_the_latest_run(single):
    nodes = {f"add{index}": setting(n="{{ input.n + 1 }}") for index in range(1998)}
    run = single.designer.run(document(" > ".join(["start", *nodes, "done"]), **nodes), {"n": 0}, wait=60)
    samples = single.designer.read(f"/api/workflows/{run['workflow']}/nodes/add1997/samples/")
    assert (samples["input"]["value"], samples["output"]["value"]) == ({"n": 1997}, {"n": 1998})
