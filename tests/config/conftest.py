"""For tests in which real processes work on the test database."""

import pytest

from delivery.chat.asker_messages import receive
from delivery.chat.transcript import published
from tests.delivery.factories import ConversationFactory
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
        chat = ConversationFactory()
        receive(chat, "How many members can a group hold?", purpose="product_spec", ai_consent=True)
        return lambda: wait_for(
            lambda: [each.kind for each in published(chat) if each.kind != "user"], "a reply"
        )

    return ask_one
