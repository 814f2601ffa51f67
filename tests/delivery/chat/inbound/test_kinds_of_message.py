"""Kinds of message, in each kind of place on a chat service."""

from tests.delivery.chat.inbound.places import EXPORT, UNKNOWN


def test_small_talk_needs_no_choices_and_a_person_can_be_asked_for_in_any_words(place):
    place.tell(place.write("hi there"))
    assert "Ask a question" in place.last_text
    place.tell(place.write("that didn't help"))
    assert "a person take over" in place.last_text

    place.tell(place.write("can I talk to a real person please"))

    assert place.conversation().handoffs.get().reason == "person_requested"


def test_after_a_miss_a_new_question_can_be_given_to_the_ai(place):
    place.ask(UNKNOWN)
    place.ask(EXPORT)
    place.choose("After writing a new question: ask the AI that one")
    assert any("as CSV" in place.text_of(post) for post in place.service.posts)
    assert place.conversation().messages.first().status == "left"
