"""On SQLite, writers that wait together share a transaction, but not each other's fate."""

import pytest

from tests.support.deployments import SingleProcess

WRITE_TOGETHER = """
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from django.db import connection, transaction
from designer.common import database

def sql(text, *values):
    return connection.cursor().execute(text, values).fetchall()

def write(number):
    sql("INSERT INTO numbers VALUES (%s, NULL)", number)
    database.after_commit(lambda: told.append(number))
    connections.add(id(connection.connection))
    if number == 3:
        {third}
    return number

told, connections = [], set()
sql("CREATE TABLE numbers (n INTEGER PRIMARY KEY, next REFERENCES numbers DEFERRABLE INITIALLY DEFERRED)")
with ThreadPoolExecutor(4) as pool:
    with database.write_transaction():
        writes = []
        for number in range(4):
            writes.append(pool.submit(database.shared_write, lambda number=number: write(number)))
            while len(database._gathering) < len(writes):
                time.sleep(0.001)
answers = [type(each.exception()).__name__ if each.exception() else each.result() for each in writes]
result = [answers, [n for n, in sql("SELECT n FROM numbers")], sorted(told), len(connections)]
"""


def test_waiting_writers_use_one_transaction(tmp_path):
    everyone = [0, 1, 2, 3]
    assert SingleProcess(tmp_path).python(WRITE_TOGETHER.format(third="pass")) == [everyone, everyone, everyone, 1]


@pytest.mark.parametrize(
    ("third", "error"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("sql('UPDATE numbers SET next = 99 WHERE n = 3')", "IntegrityError"),  # found only at the commit
        ("with suppress(ZeroDivisionError), transaction.atomic(savepoint=False): 1 / 0", "TransactionManagementError"),
    ],
)
def test_one_that_fails_costs_the_others_nothing(tmp_path, third, error):
    answers, stored, told, _ = SingleProcess(tmp_path).python(WRITE_TOGETHER.format(third=third))
    assert (answers, stored, told) == ([0, 1, 2, error], [0, 1, 2], [0, 1, 2])
