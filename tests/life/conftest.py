from contextlib import closing

import pytest

from tests.life.blog import Blog
from tests.life.hook import CONFIG, SECRET
from tests.rig.server import Reply, Server


@pytest.fixture
def blog(tmp_path):
    with closing(Blog(tmp_path)) as blog:
        yield blog


@pytest.fixture
def receiver(blog):
    with Server() as server:
        server.route("POST", "/hooks/a-long-private-path", lambda request: Reply(204))
        blog.variables = {
            "PRESSLINE_HOOK_URL": f"{server.url}/hooks/a-long-private-path",
            "PRESSLINE_HOOK_TOKEN": SECRET,
        }
        blog.run({"pressline.yaml": CONFIG})
        yield server
