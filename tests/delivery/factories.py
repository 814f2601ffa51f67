import factory
from django.contrib.auth.models import User
from factory.django import DjangoModelFactory

from delivery.models import Account, Conversation


class StaffFactory(DjangoModelFactory):
    class Meta:
        model = User

    username = factory.Sequence("staff-{}".format)
    is_staff = True


class ConversationFactory(DjangoModelFactory):
    class Meta:
        model = Conversation

    account = factory.LazyFunction(Account.web)
