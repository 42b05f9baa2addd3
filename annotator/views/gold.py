"""Gold out and in. A download is streamed by the web process, so it needs no worker and cannot time out."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from annotator.errors import RefusedError
from annotator.gold import gold_tasks
from annotator.json_lines import MAX_BYTES
from annotator.kinds import GoldReport, kinds
from annotator.models import Status
from annotator.views.requests import admins_only, signed_in


@require_GET
def gold_page(request: HttpRequest) -> HttpResponse:
    return _page(request)


def _page(request: HttpRequest, report: GoldReport | None = None) -> HttpResponse:
    sets = []
    for name, kind in kinds().items():
        for sample in (False, True):
            tasks = gold_tasks(name, sample).exclude(quote="")
            if (count := tasks.count()) or not sample:
                stale = tasks.exclude(status=Status.CURRENT).count()
                sets.append(
                    {"kind": name, "sample": sample, "count": count, "stale": stale, "layouts": list(kind.layouts)}
                )
    return render(request, "gold.html", {"sets": sets, "report": report})


@require_GET
def download(request: HttpRequest, kind: str, extension: str) -> StreamingHttpResponse:
    return export_response(kind, extension, request.GET.get("sample") in ("1", "true"), request.GET.get("law", ""))


def export_response(kind: str, extension: str, sample: bool, law_id: str) -> StreamingHttpResponse:
    if kind not in kinds() or not (layout := kinds()[kind].layouts.get(extension)):
        raise Http404
    response = StreamingHttpResponse(layout.write(gold_tasks(kind, sample, law_id)), content_type=layout.content_type)
    name = f"{kind}{'-sample' if sample else ''}-{timezone.localdate():%Y%m%d}.{extension}"
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    return response


@require_POST
@admins_only
def upload(request: HttpRequest, kind: str) -> HttpResponse:
    if kind not in kinds():
        raise Http404
    try:
        if not (file := request.FILES.get("file")):
            raise RefusedError(_("Choose at least one file."))
        return _page(
            request,
            kinds()[kind].import_gold(file.read(MAX_BYTES + 1), signed_in(request), "overwrite" in request.POST),
        )
    except RefusedError as error:
        messages.error(request, str(error))
        return _page(request)
