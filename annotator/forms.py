"""What the page and the API accept for an annotator's action."""

from typing import Any

import orjson
from rest_framework import serializers

from annotator.decisions import Request, decide
from annotator.models import Action, Decision, Queue
from annotator.queue import Scope

MAX_ID = (1 << 63) - 1


class AnswerField(serializers.JSONField):
    """Only JSON that can be stored: no lone surrogate, huge number or endless nesting."""

    def to_internal_value(self, data: Any) -> Any:
        try:
            answer = super().to_internal_value(data)
            orjson.dumps([answer])
        except (RecursionError, orjson.JSONEncodeError):
            self.fail("invalid")
        return answer


class RequestForm(serializers.Serializer[Any]):
    request_id = serializers.UUIDField(
        default=None, help_text="Make one for each action; sending it again then does no harm."
    )


class DecisionForm(RequestForm):
    task = serializers.IntegerField(min_value=1, max_value=MAX_ID)
    action = serializers.ChoiceField(
        [Action.ANSWER.value, Action.SKIP.value, Action.FLAG.value], default=Action.ANSWER.value
    )
    answer = AnswerField(default=None, help_text="Leave it out to accept the suggestion.")
    comment = serializers.CharField(max_length=2000, allow_blank=True, default="")
    shown = serializers.IntegerField(
        min_value=1, max_value=MAX_ID, allow_null=True, default=None, help_text="The suggestion's id."
    )
    latest = serializers.IntegerField(
        allow_null=True, default=None, help_text="The task's `latest`, as you last saw it."
    )
    seconds = serializers.IntegerField(min_value=0, max_value=10**9, allow_null=True, default=None)


def submit(request: Request, form: dict[str, Any]) -> Decision:
    details = {name: form[name] for name in ("answer", "comment", "shown", "latest", "seconds")}
    return decide(request, form["task"], Action(form["action"]), **details)


class ScopeForm(serializers.Serializer[Any]):
    queue = serializers.ChoiceField([Queue.MAIN.value, Queue.AMENDING.value], default=Queue.MAIN.value)
    law = serializers.CharField(max_length=40, allow_blank=True, default="")


def scope_of(form: dict[str, Any]) -> Scope:
    return Scope(form["queue"], form["law"].upper())
