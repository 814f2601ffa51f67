import pytest

from delivery.channels.testing.server import Response
from provenance.runtime.jobs import drain
from provenance.search.encoders import fetch_encoder
from receipts.pipeline.intent import EXAMPLES
from receipts.pipeline.without_model.regression import file_name
from tests.delivery.chatting import ask, last, send, transcript
from tests.delivery.factories import ConversationFactory
from tests.fakes.model_servers import KEY, FakeEmbeddings
from tests.importing import import_page
from tests.receipts.asking import codes, decision

pytestmark = pytest.mark.django_db

HANDOFFS = {
    "person_requested": "wants_person",
    "not_helpful": "not_helpful",
    "complaint": "angry",
    "unclear_message": "unclear",
}
# How the reply to each kind begins.
SMALL_TALK = {
    "asks_if_bot": ("I am an automated assistant.", "私は自動応答のアシスタントです。"),
    "greeting": ("Hello!", "こんにちは。"),
    "thanks": ("You are welcome.", "どういたしまして。"),
    "farewell": ("Goodbye.", "ご利用ありがとうございました。"),
    "acknowledgement": ("Is there anything else", "ほかにご質問はありますか？"),
}
MESSAGES = {
    "greeting": [
        "hi there", "Hello, I have a question", "heyyy", "Good morning!", "Can you help me?", "anyone there?",
        "hi, how are you?", "すみません、質問があります", "こんにちは", "ちょっとお聞きしたいのですが",
    ],
    "thanks": [
        "Thanks, that helped!", "ok thanks", "thnaks a lot", "perfect, that worked",
        "ありがとうございました", "助かりました！", "解決しました、ありがとう",
    ],
    "farewell": ["bye", "thank you so much, bye", "ok see you later", "さようなら", "失礼します"],
    "acknowledgement": [
        "no thanks", "ok", "👍", "got it", "I see", "わかりました", "了解です", "I don't need an agent",
    ],
    "wants_person": [
        "talk to a human", "Can I speak with someone please?", "agent", "I want a real person, not a bot",
        "connect me to your support team", "that didn't help, get me a person", "担当者と話したい",
        "オペレーターに繋いでください", "人間に代わって",
        "I don't want to talk to a bot, get me a human", "AIは結構です。担当者をお願いします",
        "I need to speak with a real person about the upload limit",
    ],
    "not_helpful": [
        "that didn't help", "this is wrong", "still not working", "thanks, but that's not what I asked", "👎",
        "解決しませんでした", "役に立たない", "違います",
    ],
    "angry": ["this is RIDICULOUS", "thanks 🙄", "ふざけるな！"],
    "unclear": ["???", "...", "no", "help"],
    "asks_if_bot": ["Are you a bot??", "hi, is this a real person", "AIですか"],
    "question": [
        "Can a manager see my chat?", "担当者を変更するには？", "Can my agents see who is online?",
        "Thanks! How do I export?", "the agent won't install", "How do I contact support?", "refund", "429",
        "hello world example", "Can a person join two teams?", "does it work?", "How does it work",
        "sync is not working", "What is an agent?", "How many people?", "返金", "担当者を変更できますか",
        "ログインできません", "何人まで？", "こんにちは。解約したいです", "できますか？",
    ],
}  # fmt: skip


def kind_of(message):
    """As the decision shows it. There are no pages, so a question finds no evidence."""
    result = decision(message)
    [code] = codes(result)
    if code != "no_question":
        return "question" if code == "no_evidence" else HANDOFFS[code]
    kind = next(kind for kind, openings in SMALL_TALK.items() if result["text"].startswith(openings))
    if kind == "acknowledgement":  # only the chat tells a farewell from it
        ask(chat := ConversationFactory(), message)
        return "farewell" if last(chat).text.startswith(SMALL_TALK["farewell"]) else kind
    return kind


@pytest.mark.parametrize("intent", MESSAGES)
def test_a_message_is_known_by_its_kind(intent):
    read = {each: kind_of(each) for each in MESSAGES[intent]}
    assert read == dict.fromkeys(MESSAGES[intent], intent)


@pytest.mark.parametrize("text", ["please don't connect me to a person", "人につながないでください"])
def test_declining_a_person_is_no_request_for_one(text):
    assert kind_of(text) in ("acknowledgement", "unclear")


@pytest.mark.parametrize("text", ["ファイルについて", "ログインの件", "about my account", "please elaborate"])
def test_a_subject_alone_is_no_request_for_a_person(text):
    assert kind_of(text) == "question"


@pytest.mark.parametrize(
    "opening",
    [
        "ご担当者様\n\n",
        "ご担当者様 ",
        "ご担当者様、",
        "さくら株式会社\nサポートご担当者さま\n",
        "経理のご担当者様　",
    ],
)
def test_a_salutation_is_no_request_for_a_person(trusted, opening):
    import_page(url="https://docs.example.com/ja", title="上限", text="グループの上限は200人です。")

    assert "200人" in decision(f"{opening}グループの上限は何人ですか？")["text"]
    assert codes(decision(f"{opening}オペレーターに繋いでください")) == ["person_requested"]


@pytest.mark.parametrize("text", ["ご担当者様、お願いします", "ご担当者様におつなぎください"])
def test_the_same_words_can_still_ask_for_a_person(text):
    assert kind_of(text) == "wants_person"


@pytest.mark.parametrize("text", ["thanks a lot for that 💢", "助かりますね🤡", "great job 🖕"])
def test_an_unknown_emoji_is_no_small_talk(text):
    assert kind_of(text) not in SMALL_TALK


@pytest.mark.parametrize("text", ["thanks, the agent won't install", "fixed?", "human resources", "ok 🐛"])
def test_a_part_of_a_message_is_no_known_phrase(text):
    """A known phrase is acted on without consent. For anything else, the asker is asked."""
    send(chat := ConversationFactory(), text, ai_consent=None)
    drain()
    assert [each.get("notice") for each in transcript(chat)["results"][1:]] == ["choices"]


def test_the_weights_are_those_of_the_examples():
    assert (EXAMPLES / file_name(None)).exists(), "Run python -m scripts.fit_intents"


@pytest.mark.slow
def test_the_usual_models_need_no_fitting_and_read_by_meaning(meaning):
    assert all((EXAMPLES / file_name(fetch_encoder(english=each))).exists() for each in (True, False))
    assert kind_of("Could I trouble you to fetch a member of the support crew?") == "wants_person"
    polite = ("please advise", "please explain", "please confirm", "詳細をお願いします")
    assert {kind_of(each) for each in polite} == {"question"}
    assert kind_of("店長を呼んでくれ") == "wants_person"


@pytest.mark.slow
def test_a_server_reads_masked_text_is_fitted_once_and_may_fail(settings, tmp_path):
    request = "I need to speak with a real person about aoi@example.net"
    with FakeEmbeddings() as server:
        settings.COUNTERFOIL_EMBEDDINGS, settings.COUNTERFOIL_DATA_DIR = True, tmp_path
        settings.COUNTERFOIL_EMBEDDING_URL, settings.COUNTERFOIL_EMBEDDING_KEY = f"{server.url}/v1", KEY
        settings.COUNTERFOIL_EMBEDDING_MODEL = "for-intents"
        assert codes(decision(request)) == ["person_requested"]
        assert "I need to speak with a real person about •••" in server.texts
        assert not any("aoi@" in text for text in server.texts)
        assert len(list(tmp_path.glob("intents/*.npy"))) == 1

        server.reply = Response("", 503)
        assert codes(decision(f"Now {request}")) == ["person_requested"]


@pytest.mark.parametrize(
    ("message", "kind", "code", "says"),
    [
        ("hi there", "clarification", "no_question", "What would you like to know?"),
        ("ありがとう", "clarification", "no_question", "ほかに"),
        ("talk to a human", "handoff", "person_requested", "A person will take over."),
        ("are you a bot?", "clarification", "no_question", "automated assistant"),
        ("???", "handoff", "unclear_message", "A person will take over."),
        ("what a joke", "handoff", "complaint", "sorry"),
        ("that didn't help", "handoff", "not_helpful", "did not help"),
    ],
)
def test_the_decision_gives_the_true_reason(message, kind, code, says):
    result = decision(message)

    assert (result["kind"], codes(result), result["receipt"]["evidence"]) == (kind, [code], [])
    assert says in result["text"]
