from typing import Any

from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotator.errors import RefusedError


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, RefusedError):
        return Response({"detail": str(error)}, status=error.status)
    if isinstance(error, RecursionError):
        return Response({"detail": "The JSON is nested too deeply."}, status=400)
    return exception_handler(error, context)
