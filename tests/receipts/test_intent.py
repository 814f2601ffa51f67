import pytest

from receipts.pipeline.intent import Intent, intent_of
from tests.receipts.asking import codes, decision

MESSAGES = {
    Intent.GREETING: [
        "hi there", "Hello, I have a question", "heyyy", "Good morning!", "Can you help me?", "anyone there?",
        "hi, how are you?", "すみません、質問があります", "こんにちは", "ちょっとお聞きしたいのですが",
    ],
    Intent.THANKS: [
        "Thanks, that helped!", "ok thanks", "thnaks a lot", "perfect, that worked", "thank you so much, bye",
        "ありがとうございました", "助かりました！", "解決しました、ありがとう",
    ],
    Intent.FAREWELL: ["bye", "ok see you later", "さようなら", "失礼します"],
    Intent.ACKNOWLEDGEMENT: [
        "no", "ok", "👍", "got it", "I see", "わかりました", "了解です", "I don't need an agent",
    ],
    Intent.WANTS_PERSON: [
        "talk to a human", "Can I speak with someone please?", "agent", "I want a real person, not a bot",
        "connect me to your support team", "that didn't help, get me a person", "担当者と話したい",
        "オペレーターに繋いでください", "人間に代わって",
    ],
    Intent.NOT_HELPFUL: [
        "that didn't help", "this is wrong", "still not working", "thanks, but that's not what I asked", "👎",
        "解決しませんでした", "役に立たない", "違います",
    ],
    Intent.QUESTION: [
        "Thanks! How do I export?", "the agent won't install", "How do I contact support?", "refund", "429",
        "hello world example", "Can a person join two teams?", "does it work?", "How does it work",
        "sync is not working", "What is an agent?", "How many people?", "返金", "担当者を変更できますか",
        "ログインできません", "何人まで？", "こんにちは。解約したいです", "できますか？",
    ],
}  # fmt: skip


@pytest.mark.parametrize("intent", MESSAGES)
def test_a_message_is_known_by_its_kind(intent):
    assert {each: intent_of(each) for each in MESSAGES[intent]} == dict.fromkeys(MESSAGES[intent], intent)


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("message", "kind", "code", "says"),
    [
        ("hi there", "clarification", "no_question", "What would you like to know?"),
        ("ありがとう", "clarification", "no_question", "ほかに"),
        ("talk to a human", "handoff", "person_requested", "A person will take over."),
        ("that didn't help", "handoff", "not_helpful", "did not help"),
    ],
)
def test_the_decision_gives_the_true_reason(message, kind, code, says):
    result = decision(message)

    assert (result["kind"], codes(result), result["receipt"]["evidence"]) == (kind, [code], [])
    assert says in result["text"]
