import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from provenance.text.sentences import sentences
from receipts.checks.grounding import ground_sentence
from receipts.values import Support
from tests.receipts.sample_evidence import excerpt

PLANS = "The Free plan includes 10 GB of storage. The Pro plan includes 100 GB and costs $12 per month."
PLANS_JA = "Freeプランの容量は10GB、Proプランの容量は100GBです。解約後の返金には対応していません。"
TABLE = "| Plan | Storage | SSO |\n| Free | 10 GB | No |\n| Pro | 100 GB | Yes |"
COLUMNS = "| | Free | Pro |\n|---|---|---|\n| Storage | 10 GB | 100 GB |"


def support(sentence, *texts):
    return ground_sentence(sentence, [excerpt(text, str(index)) for index, text in enumerate(texts)]).support


def test_the_unsupported_second_half_of_a_japanese_answer_is_flagged():
    halves = sentences("v2.1から使えます。追加料金は不要です。")

    assert halves == ["v2.1から使えます。", "追加料金は不要です。"]
    assert [support(half, "エクスポート機能はv2.1から使えます。") for half in halves] == [
        Support.SUPPORTED,
        Support.UNSUPPORTED,
    ]


@pytest.mark.parametrize(
    "sentence", ["Backups are kept for 30 days.", "Yes, we keep backups for thirty days."]
)
def test_the_verdict_points_at_the_supporting_span(sentence):
    text = "🙂 Welcome. Backups are kept for 30 days. Ask us for more."

    verdict = ground_sentence(sentence, [excerpt(PLANS, "a"), excerpt(text, "b")])

    assert (verdict.support, verdict.evidence_id, verdict.reason) == (Support.SUPPORTED, "b", "")
    assert text[verdict.start : verdict.end] == "Backups are kept for 30 days."


@pytest.mark.parametrize(
    ("sentence", "source"),
    [
        ("According to the docs, Pro gives you 100 gigabytes of storage.", PLANS),
        ("- **Pro** costs 12 dollars a month, see [pricing](https://docs.example.com/a).", PLANS),
        ("Thanks for asking, the Free plan has 10 GB of storage!", PLANS),
        ("Proプランでは１００ギガバイトの容量を利用できます。", PLANS_JA),
        ("解約後に返金することはできません。", PLANS_JA),
        ("Pro has 100 GB of storage.", TABLE),
        ("SSO is not available on Free.", TABLE),
        ("| Pro | 100 GB |", COLUMNS),
        ("The dose is 5 mg.", "The dose, in mg, is 5."),
        ("Logs are kept for two weeks.", "Logs are kept for 14 days."),
        ("The API closes on 31 March 2027.", "The API closes on 2027-03-31."),
        ("料金は年額12,000円です。", "料金は年額1万2千円です。"),
        ("A phone number is not required.", "A phone number is optional."),
        ("The CLI requires an API key.", "The CLI does not work without an API key."),
        ("招待は管理者しかできません。", "招待は管理者のみできます。"),
        ("One user reports that the import took 3 hours.", "My import took about three hours."),
        ("移行に3時間かかったという報告があります。", "移行には3時間かかりました。"),
        ("```sh\ntool sync --all  # everything\n```", "Run `tool sync --all` first."),
    ],
)
def test_a_faithful_rewording_is_supported(sentence, source):
    assert support(sentence, source) == Support.SUPPORTED


@pytest.mark.parametrize(
    ("sentence", "source", "named"),
    [
        ("Pro includes 500 GB.", PLANS, "500 GB"),
        ("Pro includes 100 MB.", PLANS, "100 MB"),
        ("Uploads may be 1 TB.", "A single upload may be 1 GB.", "1 TB"),
        ("Pro costs €12 per month.", PLANS, "€12"),
        ("Pro costs $12 per year.", PLANS, "$12"),
        ("You get 100 GB of storage on the Free plan.", PLANS, "100 GB"),
        ("無料プランは100GBです。", PLANS_JA, "100GB"),
        ("Free has 100 GB of storage.", TABLE, "100 GB"),
        ("Free has 100 GB of storage.", COLUMNS, "100 GB"),
        ("Harvest comes with 20 GB.", "Sprout comes with 20 GB. Harvest has 200 GB.", "20 GB"),
        ("You can have 200 projects.", "You can have up to 200 members.", "200"),
        ("Groups have at least 200 members.", "A group has up to 200 members.", "200"),
        ("Export needs v2.10.", "Export needs version 2.1.", "v2.10"),
        ("It closes on March 30, 2027.", "The API closes on 2027-03-31.", "March 30, 2027"),
        ("Backups run hourly.", "Backups are run daily.", "hourly"),
        ("Set `max_retries` to retry jobs.", "Jobs are retried as `retry_limit` says.", "max_retries"),
        ("Write to help@example.org.", "Write to help@example.com.", "help@example.org"),
        ("Data is stored in Osaka.", "Data is stored in Tokyo.", "Osaka"),
        ("```sh\ntool sync --force\n```", "Run `tool sync --all` first.", "--force"),
        ("Pro includes 100 GB, and invoices arrive by fax.", PLANS, "fax"),
        ("Pro costs $12 per month and includes phone support.", PLANS, "phone"),
        ("You can export data for free.", "You can export data.", "for free"),
        ("Anyone can invite members.", "Only admins can invite members.", "opposite"),
        ("Export data after you cancel.", "You must export data before you cancel.", "opposite"),
        ("Export is available until v2.1.", "Export is available from v2.1.", "v2.1"),
        ("Pro includes SSO.", "SSO is not available on Pro.", "opposite"),
        ("SSO is available on Free.", TABLE, "opposite"),
        ("SSO is available on Free.", "SSO is available on Pro but not on Free.", "opposite"),
        ("SSO is available on Free.", "SSO is available on Pro. Free has 10 GB.", "another plan"),
        ("解約後も返金に対応しています。", PLANS_JA, "opposite"),
        ("追加料金が必要です。", "追加料金は不要です。", "opposite"),
        ("Logging is on by default.", "By default, logging is disabled.", "opposite"),
        ("export your data.", "Guests cannot export your data.", "opposite"),
        ("export your data.", "Guests cannot\nexport your data.", "opposite"),
    ],
)
def test_one_changed_fact_is_held_with_a_reason_that_names_it(sentence, source, named):
    verdict = ground_sentence(sentence, [excerpt(source)])

    assert verdict.support == Support.UNSUPPORTED
    assert named in verdict.reason


@pytest.mark.parametrize(
    "sentence",
    [
        "Hello!",
        "Hi Sam, thanks for reaching out.",
        "Great question!",
        "Here is what I found:",
        "Here's how to reset your password:",
        "Which plan are you on?",
        "Are you on version 2 or 3?",
        "Let me know if you have any other questions.",
        "I hope this helps.",
        "For more details, see [the pricing page](https://docs.example.com/a).",
        "お問い合わせありがとうございます。",
        "手順は以下の通りです。",
        "どのプランをご利用ですか？",
        "ご不明な点がございましたら、お気軽にお問い合わせください。",
        "|---|---|",
    ],
)
def test_manners_and_questions_need_no_source(sentence):
    assert support(sentence, PLANS) == Support.NOT_A_CLAIM


@pytest.mark.parametrize(
    "sentence",
    [
        "Thanks for asking, refunds are guaranteed!",
        "Hello and refunds are guaranteed.",
        "Thank you for choosing our unlimited plan.",
        "Did you know that refunds are guaranteed?",
        "Since refunds are guaranteed, why not try it?",
        "Refunds are guaranteed, okay?",
        "Would you like the 50% discount?",
        "Here is why refunds are guaranteed:",
        "Visit any store to get a refund.",
        "Возврат гарантирован.",
        "ありがとうございます、返金は保証されています。",
        "返金は保証されていますが、お試しになりますか？",
    ],
)
def test_a_claim_inside_manners_or_a_question_is_still_checked(sentence):
    assert support(sentence, PLANS) == Support.UNSUPPORTED


def test_a_sentence_may_rest_on_two_excerpts():
    sentence = "Backups are kept for 30 days and audit logs for 1 year."
    backups, logs = "Backups are kept for 30 days.", "Audit logs are kept for 1 year."

    assert support(sentence, backups, logs) == Support.SUPPORTED
    assert support(sentence, backups) == Support.UNSUPPORTED


def test_a_heading_says_which_plan_an_excerpt_is_about():
    evidence = [excerpt("You get 100 GB of storage.", title="Pricing", heading="Pro plan")]

    assert ground_sentence("The Pro plan has 100 GB of storage.", evidence).support == Support.SUPPORTED
    assert ground_sentence("The Free plan has 100 GB of storage.", evidence).support == Support.UNSUPPORTED


def test_a_claim_without_evidence_is_unsupported():
    assert support("Pro includes 100 GB.") == support("Pro includes 100 GB.", " ") == Support.UNSUPPORTED


def test_an_endless_sentence_is_refused():
    assert "too long" in ground_sentence("storage 1, " * 1000, [excerpt(PLANS)]).reason


PIECES = [
    *"0159.,-|$%:`*#?\n 万千一年月時分はが。、İ٣",
    "not ",
    "v",
    "GB",
    "May ",
    " per day",
    "Pro ",
    "```",
    "one ",
]
jumble = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@settings(max_examples=300)
@given(jumble, jumble)
def test_any_text_gets_a_verdict_whose_span_lies_in_the_excerpt(sentence, text):
    verdict = ground_sentence(sentence, [excerpt(text)])

    assert 0 <= verdict.start <= verdict.end <= len(text)
    assert bool(verdict.reason) == (verdict.support == Support.UNSUPPORTED)
