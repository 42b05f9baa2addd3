"""A user's own password and API token."""

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from annotator.accounts import issue_token
from annotator.models import ApiToken
from annotator.views.requests import signed_in


@require_http_methods(["GET", "POST"])
def account(request: HttpRequest) -> HttpResponse:
    user, action = signed_in(request), request.POST.get("action")
    form = PasswordChangeForm(user, request.POST if action == "password" else None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, _("Your password has been changed."))
        return redirect("account")
    if action == "revoke":
        ApiToken.objects.filter(user=user).delete()
    new_token = issue_token(user) if action == "token" else ""
    return render(
        request,
        "account.html",
        {"form": form, "new_token": new_token, "token": ApiToken.objects.filter(user=user).first()},
    )
