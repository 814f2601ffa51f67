import pytest

from tests.delivery.chat.inbound.places import SlackDirect, SlackThread, TencentDirect, TencentGroup


def opened(kind):
    with kind.fake() as service:
        yield kind(service)


@pytest.fixture(params=[TencentDirect, TencentGroup, SlackThread, SlackDirect])
def place(request, pages):
    yield from opened(request.param)


@pytest.fixture(params=[TencentGroup, SlackThread])
def group(request, pages):
    yield from opened(request.param)


@pytest.fixture(params=[TencentDirect, TencentGroup])
def tencent(request, pages):
    yield from opened(request.param)


@pytest.fixture
def slack(pages):
    yield from opened(SlackThread)
