from datetime import timedelta

import pytest

from delivery.chat.inbound import history_polling
from tests.delivery.chat.inbound.places import (
    ChatwootInbox,
    DiscordPost,
    DiscordRoom,
    SlackDirect,
    SlackThread,
    TencentDirect,
    TencentGroup,
)


def opened(kind):
    with kind.fake() as service, pytest.MonkeyPatch.context() as patch:
        if kind.channel == "discord":  # it has no webhooks to give a head start to
            patch.setattr(history_polling, "HEAD_START", timedelta())
        yield kind(service)


# The quick suite takes the shared scenarios through one kind of place.
OTHER_PLACES = [TencentDirect, TencentGroup, SlackDirect, ChatwootInbox, DiscordPost]


@pytest.fixture(params=[SlackThread, *(pytest.param(each, marks=pytest.mark.slow) for each in OTHER_PLACES)])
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


@pytest.fixture
def chatwoot(pages):
    yield from opened(ChatwootInbox)


@pytest.fixture
def forum(pages):
    yield from opened(DiscordPost)


@pytest.fixture
def room(pages):
    yield from opened(DiscordRoom)
