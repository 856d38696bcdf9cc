"""The SQL of posts."""

from pathlib import Path

from pressline.supervisor import sql as supervisor_sql
from pressline.supervisor.ledger import Schema
from pressline.supervisor.queries import Queries

POSTS = Schema("posts", (Path(__file__).with_name("001_posts.sql"),))
posts = Queries(Path(__file__).with_name("posts.sql"), shared=supervisor_sql.jobs)
status = Queries(Path(__file__).with_name("status.sql"), shared=supervisor_sql.jobs)
