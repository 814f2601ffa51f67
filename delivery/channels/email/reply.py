"""A reply as a mail, with its receipt in both text and HTML."""

from dataclasses import replace
from email import policy
from email.message import EmailMessage
from email.utils import formataddr, formatdate

from django.utils import translation
from django.utils.html import format_html, format_html_join, linebreaks, urlize
from django.utils.translation import gettext as _
from markdown_it import MarkdownIt

from delivery.channels.mail.sending import OUR_MARK
from delivery.channels.plain_text import choices_to_type, with_receipt
from delivery.channels.protocol import Outgoing, Post
from provenance.credentials import keyed_hash

# No images: loading one would tell its host who is reading.
_MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable("image")
# Long lines, because folding would encode a long Message-ID, and no mail program would find its thread.
_HEADERS = policy.SMTP.clone(max_line_length=998)
_BODY = policy.SMTP.clone(cte_type="7bit")


def as_post(message: Outgoing, own_address: str) -> Post:
    # Staff replies are numbered, so after a restore one key can stand for other words.
    # The id outlasts an erasure of those words, so its hash is keyed.
    name = keyed_hash(message.key + message.text)[:32] if message.kind == "staff" else message.key
    with translation.override(message.language):
        choices = choices_to_type(
            message, heading=_("To choose, reply with only the words before the arrow:")
        )
        payload = {
            "message_id": f"<{name}@{own_address.partition('@')[2]}>",
            "plain_subject": _("A reply to your question"),
            "html": _html(message, choices),
            "is_automatic": message.kind != "staff",
        }
    return Post(message.key, message.address, with_receipt(message) + choices, payload)


def as_mail(post: Post, own_address: str, own_name: str) -> EmailMessage:
    mail = EmailMessage(_BODY)
    mail.set_content(post.text)
    mail.add_alternative(post.payload["html"], subtype="html")
    mail.policy = _HEADERS
    mail["From"] = formataddr((own_name, own_address))
    mail["To"] = post.address["asker"]
    subject = post.address.get("subject")
    mail["Subject"] = f"Re: {subject}" if subject else post.payload["plain_subject"]
    mail["Date"] = formatdate(usegmt=True)
    mail["Message-ID"] = mail[OUR_MARK] = post.payload["message_id"]
    if references := post.address.get("references"):
        mail["In-Reply-To"] = references[-1]
        mail["References"] = " ".join(references)
    if post.payload["is_automatic"]:
        mail["Auto-Submitted"] = "auto-replied"  # RFC 3834
        mail["X-Auto-Response-Suppress"] = "OOF, AutoReply"  # what Exchange reads instead
    return mail


def _html(message: Outgoing, choices: str) -> str:
    label = format_html("<p><b>{}</b></p>", message.label) if message.label else ""
    body = _MARKDOWN.render(message.text) if message.kind == "ai" else _as_typed(message.text)
    sources = format_html_join(
        "",
        "<p>[{}] {}: {}</p>",
        ((each.id, each.kind_label, _link(each.title, each.url)) for each in message.sources),
    )
    limitations = "\n".join(f"※ {limitation}" for limitation in message.limitations)
    rest = with_receipt(replace(message, label="", text="", limitations=(), sources=())) + choices
    parts = [label, body, _as_typed(limitations), sources and f"<hr>{sources}", _as_typed(rest)]
    return "\n".join(filter(None, parts))


def _as_typed(text: str) -> str:
    return linebreaks(urlize(text.strip(), autoescape=True)) if text.strip() else ""


def _link(title: str, url: str) -> str:
    is_web = url.startswith(("https://", "http://"))
    return format_html('<a href="{}">{}</a>', url, title or url) if is_web else title
