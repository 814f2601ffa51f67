"""For tests in which real processes work on the test database."""

import pytest

from tests.delivery.web.api.visitor import GROUPS, Visitor
from tests.processes import environment, wait_for
from tests.support import database_url


@pytest.fixture
def child_environment(transactional_db, pages, model, tmp_path):
    return environment(
        tmp_path,
        DATABASE_URL=database_url(),
        COUNTERFOIL_LLM_URL=f"{model.url}/v1",
        COUNTERFOIL_LLM_MODEL="fake",
    )


@pytest.fixture
def ask(child_environment):
    """Leaves a question where only a sweep can find it. Gives a function that awaits the replies."""

    def ask_one():
        visitor = Visitor()
        assert visitor.send(GROUPS).status_code == 201
        return lambda: wait_for(
            lambda: [each["kind"] for each in visitor.messages() if each["kind"] != "user"], "a reply"
        )

    return ask_one
