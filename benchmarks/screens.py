"""How long each screen takes to open, with little data and with much: python -m benchmarks.screens [--sizes 20 2000]

A size is the number of people, and of nodes in a workflow. With it come half as many workflows, as many rows in a
batch, each with its review, and reviews of a table with 5 rows and of a text with 500 characters for each unit.
The time is from the request for the page, with its scripts cached, to the first frame that shows the data.
"""

import argparse
from statistics import median
from typing import Any

from benchmarks.browser import chain, chromium, opening, signed_in
from benchmarks.deployed import deployed
from tests.support.documents import approval, node
from tests.triggers.helpers import batch_when, order_rows, orders, upload

ROUNDS = 3
ADD_PEOPLE = """
from designer.accounts.models import User
User.objects.bulk_create(User(username=f"person{{n}}", role="reviewer") for n in range({count}))
"""


def fill(stepwell: Any, size: int) -> dict[str, tuple[str, str]]:
    """Gives each screen's path, and a selector that matches once its data is shown."""
    client = stepwell.designer
    stepwell.python(ADD_PEOPLE.format(count=size))
    for number in range(size // 2):
        client.publish({**approval(), "name": f"Workflow {number}"})
    reviewed = client.publish(orders("start > check:approve > done", check=node("review")))
    batch = batch_when(client, upload(client, reviewed, order_rows(size)), "waiting", timeout=600, interval=1)
    large = client.publish(chain(size, with_positions=True))
    run = client.start(large, {"total": 0})
    rows = [{"sku": f"A-{n}", "name": "Desk lamp", "qty": n, "price": n + 0.5} for n in range(5 * size)]
    values = {"rows": rows}, {"text": "word " * 100 * size}
    table, text = (client.reviews(client.run(approval(), value))[0]["id"] for value in values)
    return {
        "Workflows": ("/workflows", "tbody tr"),
        "Editor": (f"/workflows/{large}", ".react-flow__edge"),
        "Runs": ("/runs", "tbody tr"),
        "A run": (f"/runs/{run['id']}", ".react-flow__edge.taken"),
        "Inbox": ("/inbox", ".inbox-item"),
        "A review of a table": (f"/inbox/{table}", ".review-choices"),
        "A review of a text": (f"/inbox/{text}", ".review-choices"),
        "Table of reviews": (f"/inbox/table?workflow={reviewed}", "tbody tr"),
        "A batch": (f"/batches/{batch['id']}", "tbody tr"),
        "Dashboard": ("/dashboard", ".dash-figure"),
        "People": ("/people", "tbody tr"),
        "Audit log": ("/audit", "tbody tr"),
    }


def measure(size: int) -> dict[str, float]:
    with deployed("single") as stepwell, chromium() as browser:
        screens, page = fill(stepwell, size), signed_in(browser, stepwell.url, "admin")
        return {name: median(opening(page, *screen) for _ in range(ROUNDS)) for name, screen in screens.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[20, 2000])
    figures = {size: measure(size) for size in parser.parse_args().sizes}
    print(f"{f'Median of {ROUNDS}, size':<22}", *(f"{size:>9,}" for size in figures))
    for name in next(iter(figures.values())):
        print(f"{name:<22}", *(f"{each[name]:6.0f} ms" for each in figures.values()))


if __name__ == "__main__":
    main()
