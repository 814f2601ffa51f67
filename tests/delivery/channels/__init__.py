import pytest

pytest.register_assert_rewrite("delivery.channels.testing.contract")
