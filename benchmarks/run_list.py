"""One page of the list of runs, by each filter, among a million runs.

python -m benchmarks.run_list [--runs 1000000] [--setup single|cluster]
"""

import statistics
from time import perf_counter
from urllib.parse import urlencode

from benchmarks.deployed import deployed, parser_with_setup
from tests.support.documents import setting, through

_ROUNDS = 5

# Copies one real run in SQL. One in 50 has failed; the rare workflow and trigger have one in 10,000.
_FILL = """
from uuid import UUID
from django.db import connection
from designer.runs.models import Run
if connection.vendor == "sqlite":
    id, at = "lower(hex(randomblob(16)))", "datetime('2025-01-01', (n * 10) || ' seconds')"
else:
    id, at = "gen_random_uuid()", "timestamptz '2025-01-01 00:00Z' + n * interval '10 seconds'"
varied = {{
    "id": id,
    "created_at": at,
    "finished_at": at,
    "title": "'Order ' || n",
    "status": "CASE WHEN n % 50 = 0 THEN 'failed' ELSE 'succeeded' END",
    "failed_node": "CASE WHEN n % 50 = 0 THEN 'step' END",
    "trigger": "CASE WHEN n % 10000 = 7 THEN 'form' ELSE 'api' END",
    "workflow_id": f"CASE WHEN n % 10000 = 1 THEN '{{UUID({rare!r}).hex}}' ELSE workflow_id END",
}}
columns = [field.column for field in Run._meta.concrete_fields]
names, values = (", ".join(chosen.get(name, f'"{{name}}"') for name in columns) for chosen in ({{}}, varied))
with connection.cursor() as cursor:
    cursor.execute(
        "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count}) "
        f"INSERT INTO runs_run ({{names}}) SELECT {{values}} FROM numbers, (SELECT * FROM runs_run LIMIT 1) AS model"
    )
    if connection.vendor == "postgresql":
        cursor.execute("VACUUM ANALYZE runs_run")  # as its autovacuum would have by then
"""


def main() -> None:
    parser = parser_with_setup(__doc__)
    parser.add_argument("--runs", type=int, default=1_000_000)
    options = parser.parse_args()
    with deployed(options.setup) as stepwell:
        client = stepwell.designer
        common, rare = client.run(through(setting()), {"total": 120})["workflow"], client.publish(through(setting()))
        stepwell.python(_FILL.format(count=options.runs, rare=rare))
        cases = {
            "no filter": {},
            "the oldest page": {"until": "2025-01-01T01:00Z"},
            "a common workflow": {"workflow": common},
            "a rare workflow, a common status": {"workflow": rare, "status": "succeeded"},
            "a common workflow, no such status": {"workflow": common, "status": "waiting"},
            "a failed node": {"workflow": common, "failed_node": "step"},
            "a rare trigger": {"trigger": "form"},
            "a search with many matches": {"search": "order"},
            "a search with none": {"search": "nothing like it"},
        }
        print(f"{options.runs:,} runs; median of {_ROUNDS} requests")
        for name, filters in cases.items():
            times = []
            for _ in range(_ROUNDS):
                began = perf_counter()
                page = client.read(f"/api/runs/?{urlencode(filters)}")
                times.append(perf_counter() - began)
            reach = f", looked back to {page['searched_to'][:10]}" if page["searched_to"] else ""
            print(f"{name:<36}{statistics.median(times) * 1000:7.1f} ms  {len(page['results'])} runs{reach}")


if __name__ == "__main__":
    main()
