from tests.real.fixtures import *  # noqa: F403
