import base64
from email import message_from_bytes, policy
from email.message import EmailMessage

import pytest

from delivery.channels.mail.reading import Origin, addresses, has_attachment, new_text, origin_of, subject_of

ASKED = "How large can a group be?"
ASKED_JA = "グループの上限は何人ですか？"
REPLY = "In-Reply-To: <1@example.com>\n"


def mail(body, headers=REPLY, kind="text/plain; charset=utf-8"):
    body = body if isinstance(body, bytes) else body.encode()
    return message_from_bytes(f"{headers}Content-Type: {kind}\n\n".encode() + body)


@pytest.mark.parametrize(
    "text",
    [
        "{}\n\nOn Tue, Jan 5, 2027 at 9:00 AM Support <help@example.com>\nwrote:\n\n> Hello\n> there",
        "On 1/5/27 09:00, Support wrote:\n> Hello\n\n{}",
        "{}\n\n________________________________\nFrom: Support\nSent: Tuesday\nTo: Aoi\nSubject: Hi\n\nHello",
        "{}\n\n-----Original Message-----\nHello",
        "{}\n\n2027年1月5日(火) 9:00 サポート <help@example.com>:\n\n> こんにちは",
        "{}\n\n> 2027/01/05 9:00、サポート <help@example.com>のメール:\n> \n> こんにちは",
        "{}\n\n2027/01/05 9:00、サポート <help@example.com>のメール:\n\n> こんにちは",
        "{}\n\n差出人: サポート <help@example.com>\n送信日時: 2027年1月5日 9:00\n宛先: 葵\n\nこんにちは",
        "{}\n\n-- \nAoi Sato\nAcme",
        "{}\n\nBest regards,\nAoi\n\nOn Tue, Jan 5, 2027, Support wrote:\n> Hello",
        "{}\n\nSent from my iPhone",
        "{}\n\n━━━━━━━━━━━━\n株式会社アクメ 佐藤葵\nTEL: 03-1234-5678\n━━━━━━━━━━━━",
    ],
)
@pytest.mark.parametrize("asked", [ASKED, ASKED_JA])
def test_history_and_signature_are_left_out(text, asked):
    assert new_text(mail(text.format(asked))) == asked


@pytest.mark.parametrize(
    "text",
    [
        "Hi,\nThanks, that worked. Now the export fails.",
        "It fails.\n\nThanks,\nAoi\n\nPS: how large can a group be?",
        "I tried:\n- a restart\n- a new key\nNeither helps.",
        "It prints:\n----------------\nError 42\n----------------",
        "請求書の宛名を変えてください。\n新しい宛名:\n経理ご担当者様\n以上です。",
        "I ran this:\n> npm install\n    indented",
        "From: Aoi <aoi@example.org>\nSubject: Groups\n\nMessage body:\nThe export fails.",
    ],
)
def test_nothing_of_a_first_mail_is_lost(text):
    assert new_text(mail(text, headers="")) == text


def test_a_bare_name_is_a_signature():
    assert new_text(mail("yes\n\n- Aoi", "From: Aoi Sato <aoi@example.org>\n")) == "yes"


def test_html_is_read_without_its_quotation():
    html = f"""<html><head><style>p {{}}</style></head><body><div>Hello,<br></div><div>{ASKED}</div>
    <div data-smartmail="gmail_signature">Aoi</div><div>On Tue, Jan 5, 2027 Support wrote:<br></div>
    <blockquote class="gmail_quote"><p>Earlier</p><p>words</p></blockquote></body></html>"""
    assert new_text(mail(html, kind="text/html")) == f"Hello,\n{ASKED}"


@pytest.mark.parametrize(
    ("charset", "data", "text"),
    [
        ("ISO-2022-JP", ASKED_JA.encode("iso2022_jp"), ASKED_JA),
        ("ISO-2022-JP", b"\x1b$B-!$N\x1b(I6E\x1b(B?", "①のｶﾅ?"),
        ("Shift_JIS", "①の髙さ".encode("cp932"), "①の髙さ"),
        ("no-such-charset", ASKED_JA.encode(), ASKED_JA),
    ],
)
def test_japanese_is_read_as_mail_programs_write_it(charset, data, text):
    subject = f"Subject: Re: =?{charset}?B?{base64.b64encode(data).decode()}?=\n"
    message = mail(data, subject, f"text/plain; charset={charset}")
    assert new_text(message) == subject_of(message) == text


@pytest.mark.parametrize(
    ("headers", "origin"),
    [
        ("From: aoi@example.org\nAuto-Submitted: no", Origin.PERSON),
        ("From: MAILER-DAEMON@example.org", Origin.BOUNCE),
        ("List-Id: <news.example.org>", Origin.LIST),
        ("Auto-Submitted: auto-replied", Origin.AUTO_REPLY),
        (f"{REPLY}Auto-Submitted: auto-generated", Origin.AUTO_REPLY),
        ("Auto-Submitted: auto-generated", Origin.AUTOMATIC),
        ("Precedence: bulk", Origin.AUTOMATIC),
        ("Return-Path: <>", Origin.AUTOMATIC),
        ("From: Shop <no-reply@example.org>", Origin.AUTOMATIC),
    ],
)
def test_it_tells_who_wrote(headers, origin):
    assert origin_of(mail("Hello", f"{headers}\n")) == origin


def test_a_name_cannot_pass_for_an_address():
    assert addresses(mail("", "From: =?utf-8?q?boss=40example.com=2C?= <Eve@example.org>\n"), "From") == [
        "eve@example.org"
    ]


@pytest.mark.parametrize(("size", "counts"), [(2_000, False), (90_000, True)])
def test_a_screenshot_is_an_attachment_and_a_logo_is_not(size, counts):
    message = EmailMessage(policy.default)
    message.set_content(f"<p>{ASKED}</p>", subtype="html")
    message.add_related(bytes(size), "image", "png", cid="<picture>")
    assert (new_text(message), has_attachment(message)) == (ASKED, counts)
