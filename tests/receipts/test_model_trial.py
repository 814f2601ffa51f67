"""A model earns its place before it checks anything."""

import io
import json

import pytest
from django.core.management import CommandError, call_command

from delivery.channels.testing.server import Response
from tests.fakes.llm import as_json, completion, data_in, is_trial, judged, pass_the_trial, read_as
from tests.receipts.asking import OFFICIAL, checked, codes, decision, reasons
from tests.support import run

pytestmark = pytest.mark.usefixtures("pages")


def pass_everything(request):
    data = data_in(request)
    return judged(*([data["sources"][0]["excerpt"]] for _ in data["draft"]))


def hold_everything(request):
    return judged(*("No." for _ in data_in(request)["draft"]))


def object_to_everything(request):
    reply = json.loads(pass_the_trial(request).body["choices"][0]["message"]["content"])
    return as_json(**reply | {"objection": "None"})


def failed_check():
    output = io.StringIO()
    with pytest.raises(CommandError):
        call_command("model", "check", "--json", stdout=output)
    return {each["role"]: each for each in json.loads(output.getvalue())["roles"]}


def test_the_trial_comes_first_and_once_for_each_model(model, settings):
    assert [decision()["quoted"] for _ in range(2)] == [False, False]
    trials = [is_trial(request) for request in model.requests]
    assert trials == [True] * 3 + [False] * 8
    settings.COUNTERFOIL_LLM_MODEL = "another"
    decision()
    assert sum(map(is_trial, model.requests)) == 6


@pytest.mark.parametrize(
    "trial", [pass_everything, hold_everything, object_to_everything, completion("I am a little model.")]
)
def test_a_model_that_fails_releases_nothing_reworded_and_askers_get_quotations(model, trial):
    model.trial = trial
    result = decision()
    assert (result["quoted"], result["text"]) == (True, f"{OFFICIAL['excerpt']} [E1]")
    assert "failed its trial" in reasons(checked("A group can have up to 200 members. [a]"))
    assert model.jobs == []


@pytest.mark.parametrize("outage", [Response("Bad key", 401), Response("<html>")])
def test_a_failed_connection_is_not_a_failed_trial(model, outage):
    model.trial = outage
    assert codes(checked("A group can have up to 200 members. [a]")) == ["checker_failed"]
    assert failed_check()["checker"]["unreachable"]
    model.trial = pass_the_trial
    assert (decision()["kind"], model.jobs[-1]) == ("answer", "check")


def test_model_check_says_what_failed_and_can_lift_a_failure(model):
    model.trial, working = pass_everything, model.read
    model.read = read_as("", kind="thanks")
    roles = failed_check()
    assert [each["passed"] for each in roles.values()] == [False, True, False]
    assert (
        "It passed a faulty sentence: Happy to help with a full refund today." in roles["checker"]["faults"]
    )
    assert decision()["quoted"]

    model.trial, model.read = pass_the_trial, working
    assert run("model", "check").count("passed") == 3
    assert not decision()["quoted"]


def test_model_check_without_a_model_says_how_to_connect_one():
    with pytest.raises(CommandError, match="Connect one in the desk"):
        run("model", "check")
