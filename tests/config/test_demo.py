import re

import pytest
import requests
from django.core.management import CommandError

from delivery.models import SuggestedQuestion
from provenance.models import Capture
from tests.delivery.web.api.visitor import Visitor
from tests.kite_guide import write_guide
from tests.processes import Process, counterfoil, environment, free_port
from tests.receipts.asking import OFFICIAL, decision
from tests.support import run

# In the order that the chat offers them: the blockers, and the kinds of source on the receipt.
SHOWS = {
    "answer": ([], {"official", "community"}),
    "community_only": (["official_source_required"], {"community"}),
    "conflict": (["evidence_conflict"], {"official"}),
    "billing": (["review_required"], {"official"}),
    "unanswerable": (["no_evidence"], set()),
}


@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize("name", SHOWS)
def test_each_suggested_question_shows_what_it_promises(set_up_demo, client, name, language):
    set_up_demo()
    offered = client.get("/api/v1/chat/", headers={"Accept-Language": language}).json()["suggestions"]
    suggestion = dict(zip(SHOWS, offered, strict=True))[name]

    reply = Visitor().ask(suggestion["text"], purpose=suggestion["purpose"])

    receipt, (blockers, kinds) = reply["receipt"], SHOWS[name]
    assert [blocker["code"] for blocker in receipt["blockers"]] == blockers
    assert {item["kind"] for item in receipt["evidence"]} == kinds
    assert all(f"/{language}/" in item["url"] for item in receipt["evidence"])
    if not blockers:
        cited = [item["kind"] for item in receipt["evidence"] if f"[{item['id']}]" in reply["text"]]
        assert set(cited) == kinds


def test_the_sample_loads_once_steps_aside_and_comes_back(set_up_demo, tmp_path):
    question = "Can I resume an interrupted upload?"
    set_up_demo()
    counts = Capture.objects.count(), SuggestedQuestion.objects.count()
    set_up_demo()
    assert (Capture.objects.count(), SuggestedQuestion.objects.count()) == counts

    (tmp_path / "limits.md").write_text("# Limits\n\nA group holds up to 200 members.")
    set_up_demo("--docs", tmp_path)
    assert Visitor().ask(question)["kind"] == "system"
    assert not SuggestedQuestion.objects.exists()

    set_up_demo()
    assert Visitor().ask(question)["kind"] == "ai"


@pytest.mark.parametrize("base_url", ["", "https://pages.example.com/acme"])
def test_own_docs_are_official_and_their_neighbours_on_the_host_are_not(set_up_demo, tmp_path, base_url):
    (tmp_path / "limits.md").write_text("# Limits\n\nA group holds up to 200 members.")

    set_up_demo("--docs", tmp_path, "--base-url", base_url)

    assert Visitor().ask("How many members can a group hold?")["kind"] == "ai"
    neighbour = OFFICIAL | {"url": "https://pages.example.com/other"}
    assert decision(candidates=[neighbour])["receipt"]["evidence"][0]["kind"] == "community"


def test_own_docs_answer_in_both_languages(set_up_demo, tmp_path):
    set_up_demo("--docs", write_guide(tmp_path), "--base-url", "https://kite.example/")

    for question, page in [
        ("What license does Kite use?", "en/about/faq"),
        ("Kite はどのブラウザーをサポートしていますか？", "ja/about/faq"),
    ]:
        reply = Visitor().ask(question)
        assert (reply["kind"], page in reply["receipt"]["evidence"][0]["url"]) == ("ai", True)
    assert Visitor().ask("Which pizza topping is best?")["kind"] == "system"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--docs", "no/such/folder"], "does not exist"), (["--base-url", "x"], "--docs")],
)
def test_demo_names_a_wrong_argument(transactional_db, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        run("demo", *arguments)


@pytest.mark.slow
def test_demo_sets_up_from_nothing_and_its_printed_login_works(tmp_path):
    port = free_port()
    command = counterfoil("demo", "--port", port)
    with Process(command, tmp_path / "log", port=port, env=environment(tmp_path / "data")) as demo:
        printed = dict(re.findall(r"^  ([\w ]+): +(\S+)$", demo.log.read_text(), re.MULTILINE))
        with requests.Session() as browser:
            assert "Otterfile" in browser.get(printed["Chat"]).text
            login = browser.get(printed["Staff desk"])
            form = {"username": printed["Username"], "password": printed["Password"]}
            landed = browser.post(login.url, form | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})

    assert (landed.status_code, landed.url) == (200, printed["Staff desk"])
