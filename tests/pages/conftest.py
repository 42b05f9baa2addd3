import pytest
from django.test import Client


@pytest.fixture
def editor(django_user_model):
    """Signed in, and no admin."""
    client = Client()
    client.force_login(django_user_model.objects.create_user("editor"))
    return client
