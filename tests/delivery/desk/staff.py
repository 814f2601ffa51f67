"""Staff at the desk: signing in, and sending a page's forms as a browser would."""

from django.contrib.auth.models import Group
from django.test import Client
from django.urls import reverse
from lxml import html

from tests.delivery.chatting import ask
from tests.delivery.factories import ConversationFactory, StaffFactory


def member(role, **values):
    user = StaffFactory(**values)
    user.groups.add(Group.objects.get(name=role))
    return user


def signed_in(role, **values):
    client = Client()
    client.user = member(role, **values)
    client.force_login(client.user)
    return client


def asked(question, purpose="product_spec", **details):
    conversation = ConversationFactory(**details)
    ask(conversation, question, purpose)
    conversation.refresh_from_db()
    return conversation


def page_of(record):
    return reverse(f"admin:{record._meta.app_label}_{record._meta.model_name}_change", args=[record.pk])


def select(response, xpath):
    return html.fromstring(response.text).xpath(xpath)


def words(response, xpath="//main"):
    return " ".join(" ".join(each.text_content() for each in select(response, xpath)).split())


class Form:
    """An action's form as it stood when the page was opened."""

    def __init__(self, client, record, do):
        self.client, self.url = client, record if isinstance(record, str) else page_of(record)
        page = html.fromstring(client.get(self.url).text)
        control = page.xpath(f"//*[@name='do'][@value='{do}']")[0]
        form = (
            page.get_element_by_id(name)
            if (name := control.get("form"))
            else next(control.iterancestors("form"))
        )
        hidden = page.xpath(f"//input[@type='hidden'][@form='{form.get('id')}']")
        elsewhere = {each.name: each.value for each in hidden}
        self.values = {**dict(form.form_values()), **elsewhere, "do": do}

    def send(self, **typed):
        return self.client.post(self.url, {**self.values, **typed}, follow=True)


def act(client, record, do, **typed):
    return Form(client, record, do).send(**typed)


def answer(client, conversation, text):
    """Replies with every question ticked."""
    ticked = list(conversation.messages.values_list("pk", flat=True))
    return act(client, conversation, "reply", text=text, closes=ticked)


def found_sources(client, conversation, words):
    """The values that attach what a conversation's search box finds, best first."""
    return select(client.get(page_of(conversation), {"find": words}), "//input[@name='source']/@value")


def inbox(client, show=""):
    """Each row's link and words."""
    rows = select(client.get("/admin/", {"show": show}), "//a[@data-row]")
    return [(row.get("href"), " ".join(row.text_content().split())) for row in rows]


def admin_form(client, where):
    """What the admin form of a record, at an address or in a response would send as it stands."""
    is_response = hasattr(where, "status_code")
    page = where if is_response else client.get(where if isinstance(where, str) else page_of(where))
    values = {}
    for name, value in select(page, "//main//form[@method='post']")[0].form_values():
        values.setdefault(name, []).append(value)
    return values
