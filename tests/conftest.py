import pytest

from tests.rig.github import GitHub


@pytest.fixture
def github():
    with GitHub() as github:
        yield github
