"""Starting a public reply, preparing it again, and seeing it through. Callers check permissions."""

import time
from typing import Any, cast

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from delivery.channels.protocol import ChannelConfig
from delivery.channels.public import PublicChannel, Target
from delivery.channels.public_text import with_plain_line_ends
from delivery.ledger.reasons import Reason
from delivery.ledger.review import approve
from delivery.ledger.sending import send_attempt
from delivery.ledger.states import Overtaken, begin, holder_of, move
from delivery.models import Account, Attempt
from delivery.models.attempts import State
from delivery.public.check_job import check_public_reply
from delivery.public.draft_job import draft_public_reply
from provenance.errors import Refused
from provenance.text.characters import language_of
from receipts.policy.purposes import purpose_named
from receipts.validation import MAX_DRAFT, checked_text

MAX_LINK = 2_000


def start_reply(
    account: Account,
    url: str,
    *,
    actor: str,
    purpose: str = "",
    text: str | None = None,
    by: User | None = None,
) -> tuple[Attempt, bool]:
    """Queues a reply, without the network. If an attempt already holds the target, returns it and False.

    With `text` it is a staff reply, written `by` that person; without, the AI drafts it.
    """
    if not account.traits.public:
        raise Refused(_("%(account)s is not an account on a public channel.") % {"account": account.name})
    # Reading a link needs no credentials, so a missing one holds the attempt instead of losing the request.
    options = dict.fromkeys(account.traits.required_names, "")
    channel = cast(PublicChannel, account.adapter_class(ChannelConfig(options, account.base_url)))
    target = channel.locate(checked_text(url, name="link", limit=MAX_LINK))
    extras = {"purpose": purpose_named(purpose).code} if purpose else {}
    return queue_reply(account, target, actor=actor, extras=extras, **_wording(text, by))


@transaction.atomic
def queue_reply(account: Account, target: Target, *, actor: str, **fields: Any) -> tuple[Attempt, bool]:
    attempt, is_new = begin(
        account,
        target.key,
        actor=actor,
        step=Attempt.Step.DRAFT,
        due_at=timezone.now(),
        address=target.address,
        target_url=target.url,
        **fields,
    )
    if is_new:
        draft_public_reply.enqueue(attempt.pk)
    return attempt, is_new


@transaction.atomic
def prepare_again(
    attempt: Attempt, *, actor: str, purpose: str = "", text: str | None = None, by: User | None = None
) -> None:
    """Reads the thread anew. Staff's text is kept unless `text` replaces it; an AI draft is written again."""
    if not attempt.account.traits.public or attempt.erased_at:
        raise Refused(_("Only a public reply that has not been erased can be prepared again."))
    if attempt.state != State.HELD:
        raise Overtaken(_("Only a held reply can be prepared again."))
    changes = _wording(text, by)
    if changes or attempt.kind == Attempt.Kind.AI:
        changes = {"text": "", "receipt": None, **changes}
    extras = attempt.extras.copy()
    extras.pop("page_checked_by", None)
    if purpose:
        extras["purpose"] = purpose_named(purpose).code
    move(
        attempt,
        State.PREPARING,
        actor=actor,
        reason=Reason.PREPARED_AGAIN,
        step=Attempt.Step.DRAFT,
        due_at=timezone.now(),
        approved_by=None,
        approved_hash="",
        extras=extras,
        **changes,
    )
    draft_public_reply.enqueue(attempt.pk)


def hand_over(
    attempt: Attempt, *, by: User, text_hash: str, edited_text: str | None = None, checked_page: bool = False
) -> Attempt:
    """Approves a held reply that a person posts. It returns `unknown`, with `text_to_post`, or held again.

    `checked_page` is that person's word that no comment of ours is there, for when the list cannot be read.
    """
    if not attempt.account.traits.manual:
        raise Refused(_("Counterfoil posts on this channel itself."))
    with transaction.atomic():
        if checked_page and attempt.state == State.HELD:
            extras = attempt.extras | {"page_checked_by": by.get_username()}
            move(attempt, State.HELD, actor=by.get_username(), reason=Reason.PAGE_CHECKED, extras=extras)
        approve(attempt, by=by, text_hash=text_hash, edited_text=edited_text)
    return finish(attempt)


def text_to_post(attempt: Attempt) -> str:
    """What a person is to post. It is given out only once the ledger says that it may have been sent."""
    is_handed_over = attempt.account.traits.manual and attempt.state == State.UNKNOWN
    return attempt.post.get("text", "") if is_handed_over else ""


def finish(attempt: Attempt, *, wait: bool = True) -> Attempt:
    """Does the attempt's remaining steps here, and returns whichever attempt then holds its target.

    A worker may take a step first. `wait` waits for it; should it die, its lease ends and the step is ours.
    """
    while True:
        attempt = Attempt.objects.select_related("account").get(pk=attempt.pk)
        is_due = attempt.due_at is not None and attempt.due_at <= timezone.now()
        if is_due and attempt.state == State.RESERVED:
            send_attempt(attempt.pk)
            if Attempt.objects.filter(pk=attempt.pk, reason=Reason.NOT_NOW).exists():
                return Attempt.objects.get(pk=attempt.pk)
        elif is_due and attempt.state == State.PREPARING and attempt.step == Attempt.Step.DRAFT:
            draft_public_reply(attempt.pk)
        elif is_due and attempt.state == State.PREPARING:
            check_public_reply(attempt.pk)
        elif wait and not is_due and _is_in_progress(attempt):
            time.sleep(0.1)
        elif attempt.reason == Reason.SAME_TARGET:
            return holder_of(attempt.account, attempt.target, attempt.slot) or attempt
        else:
            return attempt


def _is_in_progress(attempt: Attempt) -> bool:
    if attempt.state == State.UNKNOWN:
        return attempt.reason in (Reason.SENDING, Reason.ACCEPTED)
    return attempt.state in (State.PREPARING, State.RESERVED) and attempt.reason != Reason.NOT_NOW


def _wording(text: str | None, by: User | None) -> dict[str, Any]:
    if text is None:
        return {}
    text = checked_text(with_plain_line_ends(text), name="reply", limit=MAX_DRAFT)
    return {"kind": Attempt.Kind.STAFF, "text": text, "language": language_of(text), "written_by": by}
