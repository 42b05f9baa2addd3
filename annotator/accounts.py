"""People and their API tokens."""

import secrets
from hashlib import sha256

from django.conf import settings
from django.contrib.auth.models import User

from annotator.models import ApiToken

FIRST_USER = "admin"


def add_user(name: str, admin: bool) -> str:
    """Make an account, and return its generated password."""
    password = _password()
    user = User(username=name, is_staff=admin, is_superuser=admin)
    user.set_password(password)
    user.full_clean()
    user.save()
    return password


def _password() -> str:
    return "-".join("".join(secrets.choice("abcdefghijkmnpqrstuvwxyz23456789") for _ in range(5)) for _ in range(4))


def first_password() -> str | None:
    """The first admin's password, which is kept for showing again only until it has been used."""
    note = settings.DATA_DIR / "first-login"
    if not User.objects.filter(is_staff=True).exists() and not User.objects.filter(username=FIRST_USER).exists():
        note.touch(0o600)
        note.write_text(add_user(FIRST_USER, admin=True))
    unused = User.objects.filter(username=FIRST_USER, last_login=None).first()
    if unused and note.exists() and unused.check_password(password := note.read_text()):
        return str(password)
    note.unlink(missing_ok=True)
    return None


def token_digest(token: str) -> str:
    return sha256(token.encode()).hexdigest()


def issue_token(user: User) -> str:
    """A new token, which replaces the user's last."""
    token = secrets.token_urlsafe(32)
    ApiToken.objects.update_or_create(user=user, defaults={"digest": token_digest(token)})
    return token
