"""Laws, provisions, citations and search."""

from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.api.queries import parsed
from legaldb import addresses
from legaldb.models import Citation, Law, LawQuerySet
from legaldb.search import MAX_QUERY, laws_called, search
from legaldb.store import Passage, find_passage
from legaldb.values import Provision


class LawSerializer(serializers.ModelSerializer[Law]):
    enforced_on = serializers.DateField(source="current.enforced_on")

    class Meta:
        model = Law
        fields = ("id", "title", "number", "enforced_on", "sample")


class LawQuery(serializers.Serializer[Any]):
    q = serializers.CharField(
        required=False, max_length=MAX_QUERY, help_text="Words of the title, the law number, or the id."
    )


@extend_schema_view(get=extend_schema(summary="List laws", parameters=[LawQuery], tags=["texts"]))
class Laws(generics.ListAPIView[Law]):
    serializer_class = LawSerializer

    def get_queryset(self) -> LawQuerySet:
        laws, query = Law.objects.in_use().select_related("current"), parsed(LawQuery, self.request).get("q")
        return laws_called(query, laws) if query else laws


class CitationSerializer(serializers.Serializer[Any]):
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    law = serializers.CharField(
        help_text="The cited law's id or, if it is not imported, a key made from its number or its name."
    )
    address = serializers.CharField(allow_null=True, help_text="Null if the cited law is not imported.")
    through = serializers.CharField(allow_null=True, help_text="Where a range ends.")


class ProvisionSerializer(serializers.Serializer[Any]):
    address = serializers.CharField()
    level = serializers.CharField()
    citation = serializers.CharField(help_text="As editors write it.")
    heading = serializers.CharField(allow_blank=True)
    text = serializers.CharField(
        allow_blank=True, help_text="Its own canonical text, without that of the provisions inside it."
    )


class ProvisionTreeSerializer(ProvisionSerializer):
    cites = CitationSerializer(many=True)
    inside = ProvisionSerializer(many=True, help_text="Every provision inside it, in reading order.")


def _provision(passage: Passage, provision: Provision) -> dict[str, Any]:
    return {
        "address": addresses.join(passage.law_id, provision.path),
        "level": provision.level,
        "citation": passage.law_title + provision.label,
        "heading": provision.heading,
        "text": provision.text,
    }


class AddressQuery(serializers.Serializer[Any]):
    address = serializers.CharField(max_length=200, help_text="Write # as %23.")


class Provisions(APIView):
    @extend_schema(
        summary="Read a law or a provision",
        parameters=[AddressQuery],
        responses=ProvisionTreeSerializer,
        tags=["texts"],
    )
    def get(self, request: Request) -> Response:
        passage = find_passage(parsed(AddressQuery, request)["address"])
        if not passage:
            raise NotFound
        citations = list(Citation.objects.filter(law=passage.law_id, position=passage.position).order_by("start"))
        known = set(Law.objects.filter(id__in={citation.cited for citation in citations}).values_list("id", flat=True))
        cites = [
            {
                "start": c.start,
                "end": c.end,
                "law": c.cited,
                "address": addresses.join(c.cited, c.path) if c.cited in known else None,
                "through": addresses.join(c.cited, c.through) if c.cited in known and c.through else None,
            }
            for c in citations
        ]
        own, *inside = (_provision(passage, provision) for provision in passage.subtree())
        return Response(own | {"cites": cites, "inside": inside})


class SearchQuery(serializers.Serializer[Any]):
    q = serializers.CharField(
        max_length=MAX_QUERY, help_text="Words, a citation (介護保険法施行令11条の9第1項), or an address."
    )
    limit = serializers.IntegerField(min_value=1, max_value=100, default=10)
    sample = serializers.BooleanField(default=False, help_text="Search the fictional sample in place of real law.")


class Search(APIView):
    @extend_schema(
        summary="Search provisions", parameters=[SearchQuery], responses=ProvisionSerializer(many=True), tags=["texts"]
    )
    def get(self, request: Request) -> Response:
        query = parsed(SearchQuery, request)
        return Response(
            [_provision(hit, hit.provision) for hit in search(query["q"], query["sample"], limit=query["limit"])]
        )
