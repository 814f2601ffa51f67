import pytest
import requests

from delivery.models import Attempt
from tests.delivery.at_the_desk import desk
from tests.delivery.desk.staff import act, words
from tests.delivery.public.replying import approved, outcome


@pytest.mark.django_db(transaction=True)
def test_the_demo_shows_three_states_that_staff_can_act_on_after_a_restart(set_up_demo):
    set_up_demo()
    set_up_demo()
    verified, unknown, held = Attempt.objects.order_by("pk")
    assert (verified.state, unknown.state, outcome(held)) == (
        "verified",
        "unknown",
        ("held", "review_required"),
    )
    assert verified.text in requests.get(verified.target_url, timeout=30).text
    assert "Not seen so far" in words(act(desk(), unknown, "check"), "//body")
    assert approved(held.pk).state == "verified"
