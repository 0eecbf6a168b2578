"""Every template, from the list to the end of a run."""


def template(deployment, name):
    return next(each for each in deployment.designer.read("/api/templates/") if each["name"] == name)


def test_the_first_template_needs_nothing(single):
    first = single.designer.read("/api/templates/")[0]
    assert (first["name"], first["needs"]) == ("first-steps", [])
    workflow = single.designer.publish(first["document"])
    assert single.designer.start(workflow, {"purpose": "Tea", "amount": "4"})["outputs"] == [{"paid": 4}]
    run = single.designer.start(workflow, {"purpose": "Train", "amount": 180})
    single.reviewer.decide(single.reviewer.reviews(run)[0], data={"purpose": "Train", "amount": 150})
    assert single.designer.until(run, "succeeded")["outputs"] == [{"paid": 150}]
