import json

import pytest

from delivery.channels.testing.server import Response
from provenance.models import Capture, Passage
from provenance.runtime.jobs import drain
from tests.delivery.web.api.visitor import GROUPS, PIZZA, Visitor
from tests.fakes.llm import completion, data_in

pytestmark = pytest.mark.usefixtures("pages")

FRENCH = "Un groupe compte jusqu'à 200 membres. [E1]"


def translated(text, explanations=()):
    return completion(json.dumps({"text": text, "limitations": [], "explanations": explanations}))


def translate(visitor, message, language="fr-CA", ai_consent=True):
    path = f"messages/{message['id']}/translation/"
    asked = visitor.call("post", path, {"language": language, "ai_consent": ai_consent})
    drain()
    return visitor.call("get", f"{path}?language={language}") if asked.status_code == 202 else asked


def test_a_translation_stands_beside_an_unchanged_original_and_is_made_once(model):
    visitor = Visitor()
    answer = visitor.ask(GROUPS)
    model.reply, before = translated(FRENCH), len(model.requests)

    first, again = translate(visitor, answer).json(), translate(visitor, answer, "FR").json()

    assert (first["state"], first["language"], first["text"]) == ("done", "fr", FRENCH)
    assert "<cite>E1</cite>" in first["html"]
    assert again == first
    [request] = model.requests[before:]
    assert data_in(request) == {"text": answer["text"], "limitations": [], "explanations": []}
    assert visitor.messages()[-1] == answer
    assert not Capture.objects.filter(text__contains="groupe").exists()
    assert not Passage.objects.filter(text__contains="groupe").exists()


def test_a_translation_is_not_moderated_or_given_to_the_drafter_later(model, settings):
    settings.COUNTERFOIL_MODERATION_URL = f"{model.url}/v1"
    visitor, drafting = Visitor(), model.reply
    answer = visitor.ask(GROUPS)
    model.reply = translated(FRENCH)
    assert translate(visitor, answer).json()["state"] == "done"
    model.reply = drafting

    assert visitor.ask(GROUPS)["kind"] == "ai"
    assert "groupe" not in model.everything_seen


def test_a_receipts_explanations_are_translated(model):
    visitor = Visitor()
    notice = visitor.ask(PIZZA)
    model.reply = translated("Une personne répondra.", ["Aucune source."])

    assert translate(visitor, notice).json()["explanations"] == ["Aucune source."]
    assert data_in(model.requests[-1])["explanations"] == [notice["receipt"]["blockers"][0]["message"]]


@pytest.mark.parametrize(
    "reply",
    [
        translated("Un groupe compte 200 membres."),
        translated("Un groupe compte 200 membres. [E2]"),
        translated(f"{FRENCH} https://other.example/"),
        Response({"error": "quota"}, 429),
    ],
)
def test_an_unfaithful_or_failed_translation_is_withheld_and_can_be_asked_for_again(model, reply):
    visitor = Visitor()
    answer = visitor.ask(GROUPS)
    model.reply = reply

    failed = translate(visitor, answer).json()

    assert (failed["state"], failed["text"]) == ("failed", "")
    model.reply = translated(FRENCH)
    assert translate(visitor, answer).json()["state"] == "done"


def test_nothing_is_translated_without_consent(model):
    visitor, private = Visitor(), Visitor()
    answer, notice = visitor.ask(GROUPS), private.ask(GROUPS, ai_consent=False)
    before = len(model.requests)

    assert translate(visitor, answer, ai_consent=False).status_code == 403
    assert translate(private, notice).status_code == 403
    assert len(model.requests) == before


def test_an_unknown_language_or_a_missing_model_is_named(model, settings):
    visitor = Visitor()
    answer = visitor.ask(GROUPS)
    assert "Klingon" in translate(visitor, answer, "Klingon").json()["detail"]
    settings.COUNTERFOIL_LLM_URL = ""
    assert "model" in translate(visitor, answer).json()["detail"]
