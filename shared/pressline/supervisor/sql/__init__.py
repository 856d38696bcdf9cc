"""The supervisor's SQL. The same text runs on SQLite, on the D1 binding and on D1 over REST."""

from pathlib import Path

from pressline.supervisor.queries import Queries

jobs = Queries(Path(__file__).with_name("jobs.sql"))
controls = Queries(Path(__file__).with_name("controls.sql"), shared=jobs)

# The scopes of the gates that hold every runner back.
RATE = "*rate"
PAUSE = "*pause"
