import pytest
from django.contrib.auth.models import User
from django.utils import translation
from rest_framework.test import APIClient

from annotator.accounts import issue_token
from annotator.amendments import follow_amendments
from legaldb.importing import import_laws
from tests.laws import law_xml, write_law


@pytest.fixture(autouse=True)
def english():
    """A request leaves its language active in the thread."""
    with translation.override("en"):
        yield


@pytest.fixture
def aoki(db):
    return User.objects.create_user("aoki", password="aoki-password")


@pytest.fixture
def baba(db):
    return User.objects.create_user("baba")


@pytest.fixture
def page(client, aoki):
    client.force_login(aoki)
    return client


@pytest.fixture
def api(aoki):
    return APIClient(headers={"Authorization": f"Token {issue_token(aoki)}"})


@pytest.fixture
def amend(tmp_path):
    """Import a later version of a law, in which some of the XML is replaced."""

    def amend(law_id, old, new, day="20210401", follow=True):
        assert old in law_xml(law_id)
        assert import_laws([write_law(tmp_path / day, law_id, law_xml(law_id).replace(old, new), day)]).imported == 1
        if follow:
            follow_amendments()

    return amend
