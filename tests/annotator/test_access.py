import re

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import URLResolver, get_resolver

from annotator import accounts
from annotator.models import ApiToken

pytestmark = pytest.mark.django_db


def every_path(patterns, prefix="/"):
    for pattern in patterns:
        path = prefix + re.sub("<[^>]+>", "1", str(pattern.pattern))
        yield from every_path(pattern.url_patterns, path) if isinstance(pattern, URLResolver) else [path]


@pytest.mark.parametrize("method", ["get", "post"])
def test_every_address_but_two_requires_signing_in(client, method):
    def closed(path):
        response = getattr(client, method)(path)
        return response.status_code == 401 or response.get("Location", "").startswith("/login/?next=")

    paths = list(every_path(get_resolver().url_patterns))
    assert {"/api/schema/", "/delegation/keywords/"} <= set(paths)
    assert [path for path in paths if not closed(path)] == ["/login/", "/language/"]


def test_a_signed_out_screen_is_told_so_before_its_request_is_read():
    response = Client(enforce_csrf_checks=True).post("/annotate/decide/", headers={"HX-Request": "true"})
    assert (response.status_code, "signed out" in response.text) == (401, True)


@pytest.mark.parametrize("path", ["/import/", "/gold/delegation/", "/sample/remove/"])
def test_only_an_admin_imports_or_removes(page, admin_client, path):
    assert page.post(path).status_code == 403
    assert admin_client.post(path, follow=True).status_code == 200


def test_the_first_password_is_shown_until_it_is_used(client, data_dir):
    password = accounts.first_password()
    assert accounts.first_password() == password
    assert (data_dir / "first-login").stat().st_mode & 0o077 == 0
    assert client.post("/login/", {"username": "admin", "password": password}).status_code == 302
    assert (accounts.first_password(), (data_dir / "first-login").exists()) == (None, False)


def test_no_first_admin_is_made_beside_another():
    accounts.add_user("編集長", admin=True)
    assert (accounts.first_password(), User.objects.count()) == (None, 1)


def test_a_token_is_shown_once_and_can_be_revoked(page):
    token = page.post("/account/", {"action": "token"}).context["new_token"]
    assert ApiToken.objects.get().digest == accounts.token_digest(token)
    assert token not in page.get("/account/").text
    page.post("/account/", {"action": "revoke"})
    assert not ApiToken.objects.exists()


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [("aoki-password", "hoshizora-2", True), ("wrong", "hoshizora-2", False), ("aoki-password", "short", False)],
)
def test_changing_a_password(page, aoki, old, new, changed):
    page.post("/account/", {"action": "password", "old_password": old, "new_password1": new, "new_password2": new})
    aoki.refresh_from_db()
    assert (aoki.check_password(new), page.get("/account/").status_code) == (changed, 200)
