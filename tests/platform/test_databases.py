"""What the ledger may count on from a `Database`, whichever it is."""

import pytest

from pressline.supervisor.database import LedgerError, Statement

CREATE = Statement("CREATE TABLE item (id INTEGER PRIMARY KEY, value)")


async def test_values_come_back_as_they_went_in(database):
    values = [None, 0, -(2**53) + 1, 1.5, "", "xin chào 🌏; 'quoted'", "1"]
    inserts = [Statement("INSERT INTO item (value) VALUES (?1) RETURNING value", [value]) for value in values]
    assert await database.run([CREATE, *inserts]) == [[], *([{"value": value}] for value in values)]


async def test_an_error_undoes_the_whole_batch(database):
    await database.run([CREATE])
    with pytest.raises(LedgerError, match="UNIQUE"):
        await database.run([Statement("INSERT INTO item (id) VALUES (1)")] * 2)
    assert await database.run([Statement("SELECT * FROM item")]) == [[]]


async def test_thousands_of_rows_come_back_in_one_call(database):
    [rows] = await database.run([Statement("SELECT value FROM json_each(?1)", [str(list(range(5000)))])])
    assert rows == [{"value": number} for number in range(5000)]


async def test_no_statements_give_no_results(database):
    assert await database.run([]) == []
