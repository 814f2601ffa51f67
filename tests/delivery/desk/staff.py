from django.contrib.auth.models import Group
from django.test import Client

from tests.delivery.factories import StaffFactory


def member(role, **values):
    user = StaffFactory(**values)
    user.groups.add(Group.objects.get(name=role))
    return user


def signed_in(role, **values):
    client = Client()
    client.user = member(role, **values)
    client.force_login(client.user)
    return client
