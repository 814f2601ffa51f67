"""The whole path with a real model, one so small that much of what it writes is wrong."""

import re
from importlib.util import find_spec

import pytest

from receipts.models import ModelUsage, Purpose
from tests.receipts.asking import decision
from tests.support import unavailable


@pytest.fixture(scope="module")
def server():
    if not (find_spec("torch") and find_spec("transformers")):
        unavailable("the models extra is not installed")
    from tests.fakes.small_model import NAME, SmallModel

    try:
        small = SmallModel()
    except OSError:
        unavailable(f"{NAME} could not be downloaded")
    with small:
        yield small


@pytest.fixture
def small(server, pages, settings):
    settings.COUNTERFOIL_LLM_URL = f"{server.url}/v1"
    settings.COUNTERFOIL_DRAFTER = "receipts.drafters.model.ModelDrafter"
    settings.COUNTERFOIL_LLM_TIMEOUT = settings.COUNTERFOIL_ANSWER_TIMEOUT = 600
    server.said.clear()
    return server


def test_a_plain_question_is_answered(small):
    result = decision("How many members can a group hold?")
    assert (result["kind"], result["quoted"]) == ("answer", False), small.said
    assert re.findall(r"\b\d+", result["text"]) == ["200"]


def test_a_follow_up_takes_every_stage_and_nothing_unsupported_goes_out(small):
    Purpose.objects.update(min_relevance=1)  # so that only the model can find evidence
    earlier = [{"role": "user", "text": "I want a group for the 900 pupils of my school."}]
    result = decision("and how many members can it hold?", conversation=earlier)
    assert [job for job, _ in small.said][:3] == ["rewrite", "select", "draft"], small.said
    assert not ModelUsage.objects.filter(succeeded=False).exists()
    assert not re.search("900|pupil|school", " ".join([result["text"], *result["limitations"]]))
    assert result["kind"] == "handoff" or "200" in result["text"]
