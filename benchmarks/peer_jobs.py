"""Runs in the peers' environment, and prints how many empty jobs a second one of them asks for and finishes."""

import sqlite3
import sys
import time

done = []


def dbos():
    from dbos import DBOS

    # DBOS leaves SQLite's slower journal in place. This setting stays with the file; `synchronous` is FULL by default.
    sqlite3.connect("dbos.sqlite").execute("PRAGMA journal_mode = WAL").connection.close()
    settings = {"system_database_url": "sqlite:///dbos.sqlite", "enable_otlp": False, "log_level": "ERROR"}
    DBOS(config={"name": "benchmark", **settings})

    @DBOS.step()
    def step(number):
        done.append(number)

    @DBOS.workflow()
    def job(number):
        step(number)

    DBOS.launch()
    return job, DBOS.destroy


def huey():
    from huey import SqliteHuey

    queue = SqliteHuey(filename="huey.sqlite", fsync=True, results=False)

    @queue.task()
    def task(number):
        done.append(number)

    def job(number):
        task(number)
        queue.execute(queue.dequeue())

    return job, queue.storage.close


job, close = {"DBOS": dbos, "huey": huey}[sys.argv[1]]()
count = int(sys.argv[2])
job(-1)
started = time.perf_counter()
for number in range(count):
    job(number)
seconds = time.perf_counter() - started
close()
assert len(done) == count + 1
print(count / seconds)
