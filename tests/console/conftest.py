import pytest
from django.contrib.auth.models import User
from django.test import Client

from evalsite.console.roles import set_role


def signed_in(role):
    user, client = User.objects.create(username=role), Client()
    set_role(user, role)
    client.force_login(user)
    return client


@pytest.fixture
def researcher(db):
    return signed_in("researcher")


@pytest.fixture
def analyst(db):
    return signed_in("analyst")
