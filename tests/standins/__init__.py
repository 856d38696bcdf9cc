import pytest

pytest.register_assert_rewrite("tests.standins.account_contract")
