"""Reading an API request."""

from typing import Any

from rest_framework.request import Request
from rest_framework.serializers import Serializer


def parsed(form_class: type[Serializer[Any]], request: Request) -> dict[str, Any]:
    """The query string of a GET, or else the body."""
    form = form_class(data=request.query_params if request.method in ("GET", "HEAD") else request.data)
    form.is_valid(raise_exception=True)
    return dict(form.validated_data)
