"""Options that several channels have, and that Counterfoil itself reads."""

from django.utils.translation import gettext_lazy as _

from delivery.channels.protocol import Option

MAIL_DOMAIN = r"(?:[A-Za-z0-9-]{1,63}\.){1,6}[A-Za-z][A-Za-z0-9-]{1,23}"
# Narrower than the standard, whose quotes and encoded words could carry a second address or a header.
MAIL_ADDRESS = r"[A-Za-z0-9_][A-Za-z0-9_.%+&'-]{0,63}@" + MAIL_DOMAIN

HANDOFF_EMAIL = Option(
    "handoff_email",
    _("Send handoffs to"),
    _("One email address: your help desk's. Askers are asked for theirs, and get the reply there."),
    pattern=MAIL_ADDRESS,
)
POLL_MINUTES = Option(
    "poll_minutes",
    _("Minutes between polls"),
    _("A whole number. The default is 5, and 0 switches polling off."),
    pattern="[0-9]{1,4}",
)
KEEP_DAYS = Option(
    "keep_days",
    _("Days to keep posts"),
    _("A whole number. Older posts are erased, with the text of our replies. 0 keeps them."),
    pattern="[0-9]{1,4}",
)
STAFF_USERS = Option(
    "staff_users",
    _("Staff"),
    _("User ids, separated by commas. The AI falls silent when one of them replies."),
)
WHEN_UNSURE = Option(
    "when_unsure",
    _("When no answer is sure"),
    _("“suggest”, the default, offers up to three sections. “handoff” calls a person at once."),
    choices=("suggest", "handoff"),
)
REPLIES_PER_SENDER = Option(
    "replies_per_sender",
    _("Automatic mails to one sender in 24 hours"),
    _("A whole number. The default is 10. After that, a person gets their questions."),
    pattern="[0-9]{1,4}",
)
