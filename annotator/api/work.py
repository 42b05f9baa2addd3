"""Tasks with their suggestions, decisions, and gold."""

from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiExample, extend_schema, extend_schema_field, extend_schema_view
from rest_framework import generics, serializers
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator import decisions, queue
from annotator.api.queries import parsed
from annotator.delegation.forms import KeywordForm
from annotator.delegation.keywords import mark_keyword
from annotator.forms import MAX_ID, DecisionForm, RequestForm, ScopeForm, scope_of, submit
from annotator.models import Decision, Origin, Queue, State, Suggestion, Task
from annotator.views.gold import export_response
from annotator.views.requests import signed_in
from legaldb import addresses


class SuggestionSerializer(serializers.ModelSerializer[Suggestion]):
    class Meta:
        model = Suggestion
        fields = ("id", "model_version", "confidence", "answer", "candidates")


class TaskSerializer(serializers.ModelSerializer[Task]):
    suggestion = serializers.SerializerMethodField()
    answer = serializers.JSONField(source="gold.answer", default=None, help_text="The gold, if there is any.")

    class Meta:
        model = Task
        fields = (
            "id",
            "kind",
            "queue",
            "source",
            "start",
            "end",
            "quote",
            "state",
            "status",
            "latest",
            "suggestion",
            "answer",
        )

    @extend_schema_field(SuggestionSerializer(allow_null=True))
    def get_suggestion(self, task: Task) -> Any:
        newest = task.suggestion()
        return newest and {name: getattr(newest, name) for name in SuggestionSerializer.Meta.fields}


class DecisionSerializer(serializers.ModelSerializer[Decision]):
    class Meta:
        model = Decision
        fields = (
            "id",
            "task",
            "action",
            "answer",
            "comment",
            "shown",
            "undoes",
            "author",
            "origin",
            "seconds",
            "decided_at",
        )


class TaskQuery(serializers.Serializer[Any]):
    law = serializers.CharField(required=False, max_length=40)
    source = serializers.CharField(required=False, max_length=200)  # type: ignore[assignment]
    queue = serializers.ChoiceField([Queue.MAIN.value, Queue.AMENDING.value], required=False)
    state = serializers.ChoiceField(State.values, required=False)
    sample = serializers.BooleanField(default=False, help_text="List the fictional sample's in place of real law's.")


_TASKS = Task.objects.select_related("gold").prefetch_related("suggestions")


@extend_schema_view(
    get=extend_schema(summary="List tasks with their suggestions", parameters=[TaskQuery], tags=["suggestions"])
)
class Tasks(generics.ListAPIView[Task]):
    serializer_class = TaskSerializer

    def get_queryset(self) -> QuerySet[Task]:
        query = parsed(TaskQuery, self.request)
        sample = query.pop("sample")
        query |= {name: addresses.join(*addresses.split(query[name])) for name in ("law", "source") if name in query}
        tasks = (_TASKS.exclude(queue=Queue.UNLISTED) if "state" in query else _TASKS.listed()).filter(**query)
        return tasks if "law" in query or "source" in query else tasks.filter(law__sample=sample)


@extend_schema_view(get=extend_schema(summary="Read one task", tags=["suggestions"]))
class OneTask(generics.RetrieveAPIView[Task]):
    serializer_class = TaskSerializer
    queryset = _TASKS


class NextTask(APIView):
    @extend_schema(
        summary="Lease the next task",
        request=ScopeForm,
        responses={200: TaskSerializer, 204: None},
        tags=["suggestions"],
    )
    def post(self, request: Request) -> Response:
        task = queue.claim_next(signed_in(request).id, scope_of(parsed(ScopeForm, request)))
        return Response(TaskSerializer(task).data) if task else Response(status=204)


def _acting(request: Request, form: dict[str, Any]) -> decisions.Request:
    return decisions.Request(signed_in(request), Origin.API, form["request_id"])


class Keywords(APIView):
    @extend_schema(
        summary="Add a keyword, or correct the span of one",
        request=KeywordForm,
        responses={201: TaskSerializer},
        tags=["decisions"],
    )
    def post(self, request: Request) -> Response:
        form = parsed(KeywordForm, request)
        decision = mark_keyword(_acting(request, form), form["source"], form["start"], form["end"], form["quote"])
        return Response(TaskSerializer(decision.task).data, status=201)


class DecisionQuery(serializers.Serializer[Any]):
    task = serializers.IntegerField(required=False, min_value=1, max_value=MAX_ID)
    author = serializers.CharField(required=False)


_EXAMPLES = [
    OpenApiExample("Accept", {"task": 1, "shown": 1}, request_only=True),
    OpenApiExample(
        "Correct",
        {"task": 1, "shown": 1, "answer": {"verdict": "targets", "targets": ["327M50000800071#a4"]}},
        request_only=True,
    ),
    OpenApiExample("Flag", {"task": 1, "action": "flag", "comment": "要確認"}, request_only=True),
]


@extend_schema_view(get=extend_schema(summary="Read the decision log", parameters=[DecisionQuery], tags=["decisions"]))
class Decisions(generics.ListAPIView[Decision]):
    serializer_class = DecisionSerializer

    def get_queryset(self) -> QuerySet[Decision]:
        return Decision.objects.filter(**parsed(DecisionQuery, self.request))

    @extend_schema(
        summary="Answer, skip or flag a task",
        request=DecisionForm,
        responses={201: DecisionSerializer},
        examples=_EXAMPLES,
        tags=["decisions"],
    )
    def post(self, request: Request) -> Response:
        form = parsed(DecisionForm, request)
        return Response(DecisionSerializer(submit(_acting(request, form), form)).data, status=201)


class Undo(APIView):
    @extend_schema(
        summary="Take back your last decision",
        request=RequestForm,
        responses={201: DecisionSerializer},
        tags=["decisions"],
    )
    def post(self, request: Request) -> Response:
        return Response(
            DecisionSerializer(decisions.undo(_acting(request, parsed(RequestForm, request)))).data, status=201
        )


class ExportQuery(serializers.Serializer[Any]):
    law = serializers.CharField(default="", max_length=40)
    sample = serializers.BooleanField(
        default=False, help_text="Export the fictional sample's gold in place of real law's."
    )


class _ByExtension(DefaultContentNegotiation):
    """The address names the format, so `Accept: text/csv` must not be refused."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class Export(APIView):
    content_negotiation_class = _ByExtension

    @extend_schema(
        summary="Download gold",
        description="For example `/api/gold/delegation.jsonl`, `.csv` or `.xlsx`.",
        parameters=[ExportQuery],
        responses={(200, "application/octet-stream"): OpenApiTypes.BINARY},
        tags=["gold"],
    )
    def get(self, request: Request, kind: str, extension: str) -> StreamingHttpResponse:
        query = parsed(ExportQuery, request)
        return export_response(kind, extension, query["sample"], query["law"])
