"""What holds for every request."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.translation import gettext as _

_POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; form-action 'self'; base-uri 'none'"
_UPLOADS = ("/import/", "/gold/")
_OTHER_BYTES = 1 << 20


def guard(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Refuses an oversized or malformed request before it is read, and lets pages run only their own scripts."""

    def middleware(request: HttpRequest) -> HttpResponse:
        limit = settings.ININ_MAX_UPLOAD_BYTES if request.path.startswith(_UPLOADS) else _OTHER_BYTES
        length = request.headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > limit:
            return plain_text(_("The request is larger than the limit of %(limit)s MB.") % {"limit": limit >> 20}, 413)
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return plain_text(_("The address has a null character in it."), 400)
        response = respond(request)
        response.headers.setdefault("Content-Security-Policy", _POLICY)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return middleware


def plain_text(message: object, status: int) -> HttpResponse:
    return HttpResponse(str(message), status=status, content_type="text/plain; charset=utf-8")


class SignInRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., HttpResponseBase]) -> Any:
        if request.headers.get("HX-Request"):  # a redirect would replace what the annotator has entered
            return plain_text(_("You are signed out. Sign in again in another tab, then retry here."), 401)
        return super().handle_no_permission(request, view_func)
