from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from receipts.blockers import Code


class Reason(TextChoices):
    """Why an attempt moved or a conversation was handed off, where no blocker says so."""

    PERSON_REQUESTED = "person_requested", _("You asked for a person.")
    NONE_OF_THESE = "none_of_these", _("None of the suggestions answered the question.")
    STAFF_REPLIED = "staff_replied", _("A staff member has replied.")
    HANDED_OFF = "handed_off", _("The conversation is with a person.")
    SUPERSEDED = "superseded", _("A later message replaced this one.")
    QUESTION_WITHDRAWN = "question_withdrawn", _("The question was withdrawn.")
    DISMISSED = "dismissed", _("Staff found that the question needs no reply.")
    FORWARDED = "forwarded", _("The question went to the help desk.")
    TICKET_SEEN = "ticket_seen", _("A person saw the ticket in the help desk.")
    DRAFTED_FOR_STAFF = "drafted_for_staff", _("The AI drafted this for you, from the likeliest sources.")
    DRAFTED_AFTER_RULING = "drafted_after_ruling", _("The AI drafted this after the ruling on the conflict.")
    APPROVED = "approved", _("Approved by staff.")
    REJECTED = "rejected", _("Rejected by staff.")
    ERASED = "erased", _("The text was erased.")
    ACCOUNT_STOPPED = "account_stopped", _("Sending is switched off for this account.")
    DAILY_CAP = "daily_cap", _("The account has reached its daily limit.")
    SENDER_CAP = "sender_cap", _("This address has had its automatic mails for the day.")
    ATTACHMENT = "attachment", _("The AI does not read attached files.")
    NO_CHOICE = "no_choice", _("The asker has not replied to our request for consent or a subject.")
    UNCLEAR_CHOICE = "unclear_choice", _("The reply was not clearly one of the choices.")
    INDIRECT_MAIL = "indirect_mail", _("It came from a list or a program, so nothing is sent automatically.")
    BOUNCED = "bounced", _("Our mail came back undelivered.")
    TOO_LONG = "too_long", _("The text is too long for this channel.")
    COULD_NOT_CHECK = "could_not_check", _("The channel could not be read, so nothing is certain.")
    IDENTITY_CHANGED = "identity_changed", _("The credentials now belong to another user.")
    UNCONFIRMED = "unconfirmed", _("The author or the text could not be confirmed.")
    PARENT_MISSING = "parent_missing", _("An earlier post in the thread is missing.")
    ORIGINAL_GONE = "original_gone", _("The original was deleted, or is closed to us.")
    ORIGINAL_CHANGED = "original_changed", _("The original has changed since the reply was written.")
    CAPTURE_ALTERED = "capture_altered", _("A stored original no longer matches its hash.")
    ALREADY_REPLIED = "already_replied", _("A reply from our account is already there.")
    SAME_TARGET = "same_target", _("Another attempt holds this post under an earlier link.")
    NOT_MENTIONED = "not_mentioned", _("The author did not mention us, so we may not reply.")
    OPTED_OUT = "opted_out", _("The author has asked for no replies.")
    OBSERVED = "observed", _("The thread was read and captured.")
    DRAFTED = "drafted", _("It is written, and waits for the checker.")
    PREPARED_AGAIN = "prepared_again", _("It is being prepared again.")
    CHECKED = "checked", _("The checker passed it.")
    PAGE_CHECKED = "page_checked", _("A person saw no comment of ours on the page.")
    HANDED_OVER = "handed_over", _("The text is with a person, who posts it.")
    SENDING = "sending", _("The call to the channel is about to be made.")
    ACCEPTED = "accepted", _("The channel accepted it; it has not been read back yet.")
    MAIL_ACCEPTED = "mail_accepted", _("Accepted by the mail server.")
    NO_CLEAR_REPLY = "no_clear_reply", _("The channel gave no clear reply.")
    NOT_NOW = "not_now", _("The channel asked us to wait.")
    REFUSED = "refused", _("The channel refused the message.")
    NOT_DELIVERED = "not_delivered", _("Our last message could not be delivered.")
    NOT_SEEN = "not_seen", _("It has not appeared on the channel so far.")
    READ_BACK = "read_back", _("Author, text and id were read back.")
    VOUCHED_FOR = (
        "vouched_for",
        _("Author and id were read back. The text differs, and a person vouched for it."),
    )
    CONFIRMED_NOT_POSTED = "confirmed_not_posted", _("A person checked the page and it is not there.")


# A draft that is held for one of these stopped nothing: its question was already waiting for a person.
FOR_STAFF = (Reason.DRAFTED_FOR_STAFF, Reason.DRAFTED_AFTER_RULING)


def explain(reason: str) -> str:
    for codes in (Reason, Code):
        if reason in codes.values:
            return str(codes(reason).label)
    return reason
