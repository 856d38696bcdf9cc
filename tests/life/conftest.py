from contextlib import closing

import pytest

from tests.life.blog import Blog


@pytest.fixture
def blog(tmp_path):
    with closing(Blog(tmp_path)) as blog:
        yield blog
