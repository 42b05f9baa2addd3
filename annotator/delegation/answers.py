"""What a valid answer about a keyword is, and whether it still holds after an amendment."""

from typing import Any

from django.core.validators import URLValidator
from django.db import transaction
from django.db.models import F, Value
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from rest_framework import serializers

from annotator.delegation.models import Link, OutsideTarget
from annotator.errors import RefusedError, first_error
from annotator.kinds import Answer
from annotator.models import Decision, State, Status, Task
from legaldb import addresses
from legaldb.bulk import batches
from legaldb.navigation import as_target
from legaldb.store import Passage, find_passages
from ml.delegation.keywords import KeywordKind, guess_kind
from ml.delegation.verdicts import Verdict

MAX_TARGETS = 200
VERDICT_LABELS = {
    Verdict.TARGETS: gettext_lazy("Answered by"),
    Verdict.UNEXERCISED: gettext_lazy("Never exercised"),
    Verdict.NOT_IMPORTED: gettext_lazy("Order not imported"),
    Verdict.LOCAL: gettext_lazy("Left to local government"),
    Verdict.OUTSIDE: gettext_lazy("Notice or other document"),
    Verdict.UNSPECIFIED: gettext_lazy("No target given"),
    Verdict.NOT_KEYWORD: gettext_lazy("Not a keyword"),
}
KIND_LABELS = {
    KeywordKind.ORDER: gettext_lazy("To an order"),
    KeywordKind.ORDINANCE: gettext_lazy("To a local ordinance"),
    KeywordKind.NOTICE: gettext_lazy("To a notice"),
}


class OutsideTargetSerializer(serializers.Serializer[Any]):
    title = serializers.CharField(max_length=300, allow_blank=True, default="")
    number = serializers.CharField(max_length=100, allow_blank=True, default="")
    url = serializers.CharField(
        max_length=1000, allow_blank=True, default="", validators=[URLValidator(["http", "https"])]
    )

    def validate(self, attrs: dict[str, str]) -> dict[str, str]:
        if not attrs["title"] and not attrs["number"]:
            raise serializers.ValidationError(_("Give the document's title or its number."))
        return attrs


class EvidenceSerializer(serializers.Serializer[Any]):
    type = serializers.ChoiceField(["citation", "enactment", "phrase", "marked"], default="marked")
    address = serializers.CharField(max_length=200)
    start = serializers.IntegerField(min_value=0)
    end = serializers.IntegerField(min_value=0)
    quote = serializers.CharField(max_length=2000, trim_whitespace=False)


class DelegationAnswerSerializer(serializers.Serializer[Any]):
    verdict = serializers.ChoiceField([verdict.value for verdict in Verdict])
    kind = serializers.ChoiceField([kind.value for kind in KeywordKind], required=False)
    targets = serializers.ListField(child=serializers.CharField(max_length=200), max_length=MAX_TARGETS, default=list)
    outside = OutsideTargetSerializer(many=True, max_length=20, default=list)  # type: ignore[call-arg]
    evidence = EvidenceSerializer(many=True, max_length=3 * MAX_TARGETS, default=list)  # type: ignore[call-arg]


def clean_answer(task: Task, answer: Any) -> Answer:
    form = DelegationAnswerSerializer(data=answer)
    if not form.is_valid():
        raise RefusedError(first_error(form.errors))
    given = form.validated_data
    verdict = given["verdict"]
    if (verdict == Verdict.TARGETS) != bool(given["targets"]):
        raise RefusedError(
            _("Pick at least one target.") if verdict == Verdict.TARGETS else _("This verdict takes no targets.")
        )
    if given["outside"] and verdict not in (Verdict.TARGETS, Verdict.OUTSIDE, Verdict.LOCAL, Verdict.NOT_IMPORTED):
        raise RefusedError(_("This verdict takes no targets."))
    targets = _targets(task, given["targets"])
    kind = given.get("kind") or guess_kind(task.quote, verdict)
    return {
        "verdict": verdict,
        "kind": str(kind),
        "targets": [target.address for target in targets],
        "outside": [_remember(task, dict(record)) for record in given["outside"]],
        "evidence": _evidence(task, targets, given["evidence"]),
        # What the targets said and were called when they were confirmed.
        "citations": [target.citation for target in targets],
        "seen": [[target.version_id, target.digest()] for target in targets],
    }


def _targets(task: Task, wanted: list[str]) -> list[Passage]:
    found = find_passages(wanted)
    targets: dict[str, Passage] = {}
    for address in wanted:
        target = found.get(address)
        if not target or target.sample != task.law.sample:
            raise RefusedError(_("There is no provision %(address)s.") % {"address": address})
        if target.law_id == task.law_id:
            raise RefusedError(_("A keyword's target cannot be in its own law."))
        target = as_target(target)
        targets[target.address] = target
    return list(targets.values())


def _evidence(task: Task, targets: list[Passage], spans: list[dict[str, Any]]) -> list[dict[str, Any]]:
    passages = find_passages(span["address"] for span in spans)
    for span in spans:
        passage = passages.get(span["address"])
        if not passage or not passage.provision.has_span(span["start"], span["end"], span["quote"]):
            raise RefusedError(
                _("The evidence 「%(quote)s」 is not at that place in the text.") % {"quote": span["quote"][:40]}
            )
        path = passage.provision.path
        if passage.law_id != task.law_id and not any(
            t.law_id == passage.law_id and addresses.contains(t.provision.path, path) for t in targets
        ):
            raise RefusedError(_("Evidence must lie in the keyword's law or in one of its targets."))
    return [dict(span, address=passages[span["address"]].address) for span in spans]


def _remember(task: Task, record: dict[str, str]) -> dict[str, str]:
    sample_law = task.law_id if task.law.sample else None
    known = OutsideTarget.objects.filter(title=record["title"], number=record["number"], sample_law=sample_law).first()
    if not known:
        OutsideTarget.objects.create(**record, sample_law_id=sample_law)
    elif record["url"] and record["url"] != known.url:
        OutsideTarget.objects.filter(id=known.id).update(url=record["url"])
    return record


def describe(answer: Answer) -> str:
    outside = [
        f"{record['title']}（{record['number']}）"
        if record["title"] and record["number"]
        else record["title"] or record["number"]
        for record in answer.get("outside", [])
    ]
    targets: list[str] = answer.get("citations") or answer["targets"]
    return "、".join(targets + outside) or str(VERDICT_LABELS[answer["verdict"]])


def gold_changed(task: Task) -> None:
    Link.objects.filter(task=task).delete()
    if task.gold_id and (answer := Decision.objects.values_list("answer", flat=True).get(id=task.gold_id)):
        # An undo can bring back an answer about older text; then these versions are behind, and it is checked again.
        Link.objects.bulk_create(
            Link(task=task, address=address, law_id=addresses.split(address)[0], digest=digest, checked_version=version)
            for address, (version, digest) in zip(answer["targets"], answer["seen"], strict=True)
        )


def follow_amendments() -> None:
    """An answer whose target was reworded or removed goes back into the queue, with the old answer showing."""
    unchecked = Link.objects.exclude(checked_version=Coalesce(F("law__current"), Value(-1)))
    for batch in batches(list(unchecked.values_list("task", flat=True).distinct()), 500):
        _check(batch)


@transaction.atomic
def _check(task_ids: list[int]) -> None:
    tasks = list(Task.objects.live().filter(id__in=task_ids).select_for_update().values_list("id", "status"))
    links = list(Link.objects.filter(task__in=task_ids).values_list("id", "task", "address", "digest", "law__current"))
    passages = find_passages(link[2] for link in links)
    statuses: dict[int, Status] = {}
    for _id, task_id, address, digest, _version in links:
        if address not in passages:
            statuses[task_id] = Status.TARGET_GONE
        elif passages[address].digest() != digest:
            statuses.setdefault(task_id, Status.TARGET_CHANGED)
    for task_id, status in tasks:
        if (now := statuses.get(task_id, Status.CURRENT)) != status:
            Task.objects.filter(id=task_id).update(
                status=now, state=State.DONE if now == Status.CURRENT else State.OPEN
            )
    for version in {version for *_rest, version in links}:
        Link.objects.filter(id__in=[link[0] for link in links if link[-1] == version]).update(
            checked_version=version or -1
        )
