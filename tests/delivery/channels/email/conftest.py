import pytest

from tests.fakes.mail import FakeMail, dovecot
from tests.processes import Dovecot
from tests.support import unavailable


@pytest.fixture(scope="module")
def imap():
    if not Dovecot.PROGRAM:
        unavailable("needs Debian's dovecot-imapd")
    with dovecot() as server:
        yield server


@pytest.fixture
def service(imap):
    with FakeMail(imap) as provider:
        yield provider
