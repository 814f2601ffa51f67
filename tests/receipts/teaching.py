from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from receipts.models import Faq, Purpose
from tests.delivery.at_the_desk import desk
from tests.delivery.desk.staff import words


def add_faq(question, answer, **fields):
    """In the desk, where saving an FAQ approves it."""
    form = {
        "question": question,
        "answer": answer,
        "audience": "customer",
        "purposes": [each.pk for each in Purpose.objects.all()],
        "review_on": timezone.localdate() + timedelta(days=9),
    }
    response = desk().post(reverse("admin:receipts_faq_add"), form | fields)
    assert response.status_code == 302, words(response)
    return Faq.objects.latest("pk")
