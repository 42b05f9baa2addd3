"""Uploading laws, and watching the worker import them."""

from datetime import timedelta

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from annotator import jobs
from annotator.models import Job, JobState
from annotator.stages import STAGES
from annotator.views.requests import admins_only
from legaldb.law_files import MAX_FILE_BYTES, SUFFIXES

_LISTED = 100


@require_http_methods(["GET", "POST"])
@admins_only
def import_page(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        if uploads := request.FILES.getlist("files"):
            jobs.request_import(uploads)
        else:
            messages.error(request, _("Choose at least one file."))
        if not request.headers.get("HX-Request"):
            return redirect("import")
    recent = list(Job.objects.order_by("-id")[:8])
    idle = not any(job.state == JobState.RUNNING for job in recent)
    context = {
        "jobs": [_shown(job, idle) for job in recent],
        "busy": any(job.unfinished for job in recent),
        "accept": ",".join("." + suffix.rpartition(".")[2] for suffix in SUFFIXES),
        "max_upload": settings.ININ_MAX_UPLOAD_BYTES,
        "max_file": MAX_FILE_BYTES,
    }
    return render(request, "imports/jobs.html" if request.headers.get("HX-Request") else "imports/page.html", context)


def _shown(job: Job, idle: bool) -> dict[str, object]:
    remarks = job.report.get("problems", []) + job.report.get("notes", [])
    return {
        "job": job,
        "stage": STAGES.get(job.stage, ""),
        "error": _(job.error) if job.error else "",
        "unattended": idle
        and job.state == JobState.WAITING
        and timezone.now() - job.created_at > timedelta(seconds=15),
        "remarks": [(remark["where"], _(remark["message"]) % remark["details"]) for remark in remarks[:_LISTED]],
        "unlisted": max(0, len(remarks) - _LISTED),
    }
