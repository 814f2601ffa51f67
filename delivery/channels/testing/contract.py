"""What the ledger relies on from every adapter.

A test class inherits `ReadBackContract`, or `ChannelContract` if the adapter posts by itself, and supplies:

- fixture `service`: the running fake, built on `delivery.channels.testing.faults.Faults`
- fixture `config`: a `ChannelConfig` that points at it
- fixture `address`: a place on the fake to reply to
- `adapter`: the adapter's class
- `plant(service, post, *, ours)`: makes `post` appear on the fake, from our account or from someone else's
"""

import json
from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta

import pytest

from delivery.channels.protocol import ChannelError, CitedSource, Outcome, Outgoing, Post, Presence
from delivery.channels.testing.faults import Fault

TEXTS = [
    "Groups hold up to 200 members.",
    "上限は200人です。\r\n詳しくは https://docs.example.com/limits?a=1&b=2 をご覧ください。 \n",
    "Use a < b && b > c, not &amp;. Cafe\u0301 👨‍👩‍👧‍👦",
]
SOURCE = CitedSource(
    id="E1",
    kind="official",
    kind_label="Official source",
    title="Limits",
    url="https://docs.example.com/limits",
    excerpt="Groups hold up to 200 members.",
    excerpt_hash="0" * 64,
    retrieved_at=datetime(2027, 1, 5, tzinfo=UTC),
)


def staff_message(address, text=TEXTS[0], key="a" * 32):
    return Outgoing(key=key, kind="staff", text=text, address=address)


def ai_message(address, text=f"{TEXTS[0]} [E1]"):
    return Outgoing("a" * 32, "ai", text, address, label="AI answer", receipt_id="r1", sources=(SOURCE,))


def look_for(channel, post, remote_id=""):
    return channel.find(post, remote_id=remote_id, since=datetime.now(UTC) - timedelta(seconds=5))


class ReadBackContract:
    adapter = None

    def plant(self, service, post, *, ours):
        raise NotImplementedError

    @pytest.fixture
    def channel(self, config):
        return self.adapter(config)

    @pytest.fixture
    def post(self, channel, address):
        return channel.compose(staff_message(address))

    def test_it_knows_who_it_is(self, channel):
        assert channel.identify().id

    def test_every_option_that_it_uses_is_declared(self, config):
        assert set(config.options) <= {option.name for option in self.adapter.traits.fields}

    def test_composing_needs_no_network_and_survives_storage(self, service, channel, address):
        post = channel.compose(ai_message(address))
        assert Post(**json.loads(json.dumps(asdict(post)))) == post
        assert not service.requests

    def test_a_post_that_was_never_made_is_not_seen(self, channel, post):
        assert look_for(channel, post).presence == Presence.NOT_SEEN

    def test_our_post_is_found_without_its_id(self, service, channel, post):
        self.plant(service, post, ours=True)
        lookup = look_for(channel, post)
        assert lookup.presence == Presence.FOUND
        assert lookup.remote_id

    def test_the_same_words_from_someone_else_prove_nothing(self, service, channel, post):
        self.plant(service, post, ours=False)
        assert look_for(channel, post).presence != Presence.FOUND

    def test_other_words_from_us_prove_nothing(self, service, channel, address, post):
        self.plant(service, channel.compose(staff_message(address, "Something else.", "b" * 32)), ours=True)
        assert look_for(channel, post).presence != Presence.FOUND

    def test_a_failed_read_is_not_absence(self, service, channel, post):
        self.plant(service, post, ours=True)
        service.reads_fail = True
        assert look_for(channel, post).presence == Presence.COULD_NOT_CHECK


class ChannelContract(ReadBackContract):
    def test_the_wrong_credentials_are_reported_without_showing_them(self, config, post):
        wrong = {key: "wrong-secret" for key in self.adapter.traits.secret_names if key in config.options}
        channel = self.adapter(replace(config, options={**config.options, **wrong}))
        with pytest.raises(ChannelError) as error:
            channel.identify()
        sent = channel.send(post)
        assert sent.outcome == Outcome.REFUSED
        assert "wrong-secret" not in f"{error.value} {sent}"

    @pytest.mark.parametrize("text", TEXTS)
    def test_a_post_is_read_back_however_the_service_rewrites_it(self, service, channel, address, text):
        post = channel.compose(staff_message(address, text))
        sent = channel.send(post)
        assert sent.outcome == Outcome.ACCEPTED
        by_id, by_search = look_for(channel, post, sent.remote_id), look_for(channel, post)
        assert by_id.presence == by_search.presence == Presence.FOUND
        assert by_id.remote_id == by_search.remote_id != ""
        assert (service.post_calls, service.stored_count) == (1, 1)

    def test_an_ai_answer_is_read_back_with_its_receipt(self, channel, address):
        post = channel.compose(ai_message(address))
        assert SOURCE.url in json.dumps(asdict(post))
        assert look_for(channel, post, channel.send(post).remote_id).presence == Presence.FOUND

    @pytest.mark.parametrize(
        "fault",
        [
            Fault.STORED_THEN_504,
            Fault.STORED_THEN_RESET,
            Fault.STORED_THEN_GARBAGE,
            Fault.STORED_THEN_SILENCE,
        ],
    )
    def test_a_lost_reply_is_unknown_and_never_sent_again(self, service, config, channel, post, fault):
        service.fail_next(fault)
        service.silence = 3
        impatient = replace(config, timeout=2) if fault == Fault.STORED_THEN_SILENCE else config
        assert self.adapter(impatient).send(post).outcome == Outcome.UNKNOWN
        assert look_for(channel, post).presence == Presence.FOUND
        assert service.post_calls == 1

    def test_a_post_that_lands_late_is_found_later(self, service, channel, post):
        service.fail_next(Fault.STORED_LATE)
        assert channel.send(post).outcome == Outcome.UNKNOWN
        assert look_for(channel, post).presence == Presence.NOT_SEEN
        service.store_late_posts()
        assert look_for(channel, post).presence == Presence.FOUND

    @pytest.mark.parametrize(
        ("fault", "outcome"),
        [
            (Fault.NOT_STORED, Outcome.UNKNOWN),
            (Fault.RATE_LIMIT, Outcome.NOT_NOW),
            (Fault.REFUSED, Outcome.REFUSED),
        ],
    )
    def test_only_a_definite_answer_counts_as_not_posted(self, service, channel, post, fault, outcome):
        service.fail_next(fault)
        sent = channel.send(post)
        assert sent.outcome == outcome
        assert sent.retry_after > 0
        assert (service.post_calls, service.stored_count) == (1, 0)
