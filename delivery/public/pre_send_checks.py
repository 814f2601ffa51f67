"""What code checks just before a public reply goes out, whatever a model or a person has said."""

from typing import cast

from delivery.channels.protocol import Channel, Post, Presence
from delivery.channels.public import PublicChannel, Thread
from delivery.ledger.preflight import Hold, before_sending
from delivery.ledger.reasons import Reason
from delivery.models import Account, Attempt
from delivery.models.attempts import ANSWER_SLOT, State
from delivery.public.observing import observe_thread
from delivery.public.opt_outs import has_opted_out


@before_sending
def check_the_public_thread(attempt: Attempt, channel: Channel, post: Post) -> None:
    if not attempt.account.traits.public:
        return
    if attempt.erased_at:
        raise Hold(Reason.ERASED)
    if attempt.original is None:
        raise Hold(Reason.UNCONFIRMED, "The thread has not been read. Prepare the reply again.")
    if not attempt.original.is_intact:
        raise Hold(Reason.CAPTURE_ALTERED)
    seen = observe_thread(attempt, channel)
    require_welcome(attempt, seen.thread)
    if seen.original.sha256 != attempt.original.sha256:
        raise Hold(Reason.ORIGINAL_CHANGED)
    if attempt.corrects_id:
        # A comment with these very words would later pass for this one's read-back.
        earlier = channel.find(post, remote_id="", since=attempt.created_at)
    elif attempt.slot == ANSWER_SLOT:
        earlier = cast(PublicChannel, channel).find_any_reply(seen.thread)
        _require_no_twin(attempt)
    else:
        raise Hold(Reason.ALREADY_REPLIED, "A public target takes only its answer and corrections.")
    if earlier.presence == Presence.FOUND:
        raise Hold(Reason.ALREADY_REPLIED, earlier.url)
    if earlier.presence == Presence.COULD_NOT_CHECK and not attempt.extras.get("page_checked_by"):
        raise Hold(Reason.COULD_NOT_CHECK, earlier.detail)


def require_welcome(attempt: Attempt, thread: Thread) -> None:
    if has_opted_out(attempt.account.channel, thread.original.author):
        raise Hold(Reason.OPTED_OUT)
    if not thread.invites_reply:
        raise Hold(Reason.NOT_MENTIONED)


def _require_no_twin(attempt: Attempt) -> None:
    """Two accounts may be one user on the service, and the other's post may not be showing yet."""
    account = attempt.account
    twins = Attempt.objects.filter(
        account__in=Account.objects.filter(
            channel=account.channel, base_url=account.base_url, user_id=account.user_id
        ).exclude(pk=account.pk),
        target=attempt.target,
        state__in=[State.UNKNOWN, State.VERIFIED],
    )
    if twin := twins.first():
        raise Hold(
            Reason.ALREADY_REPLIED, f"The account {twin.account} is the same user; see delivery #{twin.pk}."
        )
