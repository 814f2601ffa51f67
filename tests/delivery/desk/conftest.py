import pytest

from delivery.models import Attempt
from receipts.models import ConflictRecord
from tests.delivery.chat.inbound.conftest import chatwoot  # noqa: F401
from tests.delivery.chatting import GROUP_SIZE, REFUND, last
from tests.delivery.desk.staff import asked, signed_in
from tests.delivery.public.conftest import qiita, zenn  # noqa: F401
from tests.importing import import_page


@pytest.fixture
def agent(db):
    return signed_in("Agent", username="agent")


@pytest.fixture
def approver(db):
    return signed_in("Approver", username="approver")


@pytest.fixture
def administrator(db):
    return signed_in("Administrator", username="administrator")


@pytest.fixture
def waiting(pages):
    return asked("Which pizza topping is best?")


@pytest.fixture
def draft(pages):
    return Attempt.objects.get(conversation=asked(REFUND, "billing"), state="held")


@pytest.fixture
def conflict(pages):
    import_page(
        url="https://docs.example.com/groups", title="Groups", text="A group holds up to 500 members."
    )
    asked(GROUP_SIZE)
    return ConflictRecord.objects.get()


@pytest.fixture
def recalled(pages):
    answer = last(asked(GROUP_SIZE)).attempt
    import_page(url="https://docs.example.com/limits", title="Limits", text="A group holds up to 50 members.")
    return answer
