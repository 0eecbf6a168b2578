"""Variables are kept as text, and an expression reads only those that it names."""

from tests.support.documents import document, node


def test_appending_and_every_way_of_reading_give_the_same_values(single):
    changes = [
        {"name": "emptied", "value": []},
        {"name": "emptied", "operation": "append", "value": "]"},
        {"name": "fresh", "operation": "append", "value": []},
        {"name": "fresh", "operation": "append", "value": None},
    ]
    reads = {"dot": "vars.emptied", "key": "vars['fresh']", "computed": "vars[input]", "whole": "vars"}
    outputs = {id: node("output", value=f"{{{{ {source} }}}}") for id, source in reads.items()}
    paths = "; ".join(["start > change", *(f"change > {id}" for id in outputs)])
    run = single.designer.run(document(paths, change=node("variables", changes=changes), **outputs), "fresh")
    given = {event["node"]: event["data"] for event in single.designer.events(run, "output")}
    whole = {"emptied": ["]"], "fresh": [[], None]}
    assert given == {"dot": ["]"], "key": [[], None], "computed": [[], None], "whole": whole}
