"""What the page and the API accept for a hand-marked keyword."""

from rest_framework import serializers

from annotator.forms import RequestForm


class KeywordForm(RequestForm):
    source = serializers.CharField(max_length=200, help_text="The address of a paragraph or an item.")  # type: ignore[assignment]
    start = serializers.IntegerField(min_value=0, help_text="Counted in code points.")
    end = serializers.IntegerField(min_value=0)
    quote = serializers.CharField(trim_whitespace=False, help_text="Must equal the text from start to end.")
