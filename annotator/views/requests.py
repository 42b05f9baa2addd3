"""Reading a page's request, and refusing it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import gettext as _
from rest_framework.serializers import Serializer

from annotator.decisions import Request
from annotator.errors import RefusedError, first_error
from annotator.middleware import plain_text
from annotator.models import Origin

View = Callable[..., HttpResponseBase]


def signed_in(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


def acting(request: HttpRequest, form: dict[str, Any]) -> Request:
    return Request(signed_in(request), Origin.PAGE, form["request_id"])


def validated(form_class: type[Serializer[Any]], request: HttpRequest, query: bool = False) -> dict[str, Any]:
    form = form_class(data=request.GET if query else request.POST)
    if not form.is_valid():
        raise RefusedError(first_error(form.errors))
    return dict(form.validated_data)


def refusals_as_text(view: View) -> View:
    """The page shows the message and keeps what the annotator entered."""

    @wraps(view)
    def wrapper(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        try:
            return view(request, **arguments)
        except RefusedError as error:
            return plain_text(error, error.status)

    return wrapper


def admins_only(view: View) -> View:
    @wraps(view)
    def wrapper(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if not request.user.is_staff:
            raise PermissionDenied(_("Only an admin can do this."))
        return view(request, **arguments)

    return wrapper
