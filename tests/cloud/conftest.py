import pytest

from tests.cloud.blog import CloudBlog


@pytest.fixture
def blog(github, worker, tmp_path):
    return CloudBlog(github, worker, tmp_path)
