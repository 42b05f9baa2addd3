"""The annotation core, shared by every kind of task.

A suggestion is immutable. A decision is append-only and names what was shown. A task holds the state
that its decisions add up to, and gold is the answer that it currently points to.
"""

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from legaldb.addresses import part_of
from legaldb.law_numbers import instrument_class
from legaldb.models import Law, Version


class Queue(models.TextChoices):
    MAIN = "main", _("Main provisions")
    AMENDING = "amending", _("Supplementary provisions of amending laws")
    UNLISTED = "unlisted"  # a record that asks nothing, such as "this provision has no keyword"


class State(models.TextChoices):
    OPEN = "open", _("Open")
    SKIPPED = "skipped", _("Skipped")
    FLAGGED = "flagged", _("Flagged")
    DONE = "done", _("Done")
    RETIRED = "retired", _("Retired")  # its text is gone, or the person who added it took it back


class Status(models.TextChoices):
    """Whether a decision still speaks of the texts in force."""

    CURRENT = "current", _("Current")
    SOURCE_CHANGED = "source_changed", _("The provision has been amended")
    SOURCE_GONE = "source_gone", _("The provision no longer exists")
    TARGET_CHANGED = "target_changed", _("A target has been amended")
    TARGET_GONE = "target_gone", _("A target no longer exists")


class TaskQuerySet(models.QuerySet["Task"]):
    def live(self) -> "TaskQuerySet":
        return self.exclude(state=State.RETIRED)

    def listed(self) -> "TaskQuerySet":
        return self.live().exclude(queue=Queue.UNLISTED)

    def free_for(self, user_id: int) -> "TaskQuerySet":
        return self.filter(Q(leased_to=None) | Q(leased_to=user_id) | Q(leased_until__lt=timezone.now()))


class Task(models.Model):
    """One question about one span of one provision."""

    kind = models.CharField(max_length=20)
    queue = models.CharField(max_length=10, choices=Queue)
    tier = models.PositiveSmallIntegerField()
    law = models.ForeignKey(Law, models.CASCADE, db_index=False, related_name="tasks")
    version = models.ForeignKey(Version, models.CASCADE, db_index=False, related_name="+")
    source = models.TextField()
    position = models.PositiveIntegerField()
    # Code points in the provision's own text, and the words that they must slice to.
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    quote = models.TextField()
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    status = models.CharField(max_length=20, choices=Status, default=Status.CURRENT)
    gold = models.ForeignKey("Decision", models.SET_NULL, null=True, related_name="+")
    # The last decision that has not been undone. Clients send it back to show what they were looking at.
    latest = models.ForeignKey("Decision", models.SET_NULL, null=True, related_name="+")
    leased_to = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    leased_until = models.DateTimeField(null=True)

    objects = TaskQuerySet.as_manager()

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["source", "start", "end", "kind"], condition=~Q(state="retired"), name="task_span"
            ),
        )
        indexes = (
            models.Index(fields=["queue", "state", "tier", "-law", "position", "start"], name="task_queue"),
            models.Index(fields=["law", "queue", "state", "position", "start", "version"], name="task_in_law"),
            models.Index(fields=["source"], name="task_source"),
        )

    def __str__(self) -> str:
        return f"{self.source} {self.quote}"

    def held_by_another(self, user_id: int | None) -> bool:
        return self.leased_to_id not in (None, user_id) and bool(
            self.leased_until and self.leased_until > timezone.now()
        )

    def suggestion(self) -> "Suggestion | None":
        """The newest for its present span. Chosen here rather than in SQL, so that prefetching serves it."""
        fitting = (each for each in self.suggestions.all() if (each.start, each.end) == (self.start, self.end))
        return max(fitting, key=lambda suggestion: suggestion.id, default=None)


def placement(law: Law, path: str) -> dict[str, str | int]:
    """A task's queue, and its turn there: acts, then cabinet orders, then ordinances, and the sample last."""
    amending = part_of(path) == 2
    tier = 3 * law.sample + ("act", "cabinet", "ministerial").index(instrument_class(law.id))
    return {"queue": (Queue.AMENDING if amending else Queue.MAIN).value, "tier": tier}


class Suggestion(models.Model):
    task = models.ForeignKey(Task, models.CASCADE, related_name="suggestions")
    model_version = models.CharField(max_length=40)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    digest = models.CharField(max_length=16)  # of the rest, so that an unchanged suggestion is not stored again
    confidence = models.FloatField()
    answer = models.JSONField()  # what Enter would save
    candidates = models.JSONField()

    def __str__(self) -> str:
        return f"{self.task_id} by {self.model_version}"


class Action(models.TextChoices):
    ANSWER = "answer", _("Answered")
    SKIP = "skip", _("Skipped")
    FLAG = "flag", _("Flagged")
    ADD = "add", _("Keyword added")
    RESPAN = "respan", _("Span corrected")
    UNDO = "undo", _("Undone")


class Origin(models.TextChoices):
    PAGE = "page"
    API = "api"
    IMPORT = "import"


class Decision(models.Model):
    task = models.ForeignKey(Task, models.CASCADE, related_name="decisions")
    action = models.CharField(max_length=10, choices=Action)
    answer = models.JSONField(null=True)
    comment = models.TextField(blank=True)
    shown = models.ForeignKey(Suggestion, models.RESTRICT, null=True, related_name="decisions")
    before = models.JSONField()  # the task's state, for undoing
    undoes = models.OneToOneField("self", models.CASCADE, null=True, related_name="undone_by")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    author = models.TextField()  # the user's name then, or whoever an imported file credits
    origin = models.CharField(max_length=10, choices=Origin)
    # The client's own id for the request, and a digest of what it asked, so that sending it twice does no harm.
    request_id = models.UUIDField(null=True, unique=True)
    request_digest = models.CharField(max_length=16)
    seconds = models.FloatField(null=True)
    decided_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.action} {self.task_id}"


class JobState(models.TextChoices):
    WAITING = "waiting", _("Waiting")
    RUNNING = "running", _("Running")
    DONE = "done", _("Finished")
    FAILED = "failed", _("Failed")


UNFINISHED = (JobState.WAITING, JobState.RUNNING)


class Job(models.Model):
    """Background work: importing the files of an upload, if any, and then pre-annotating what changed; or training."""

    files = models.JSONField(default=list)
    training = models.BooleanField(default=False)
    state = models.CharField(max_length=10, choices=JobState, default=JobState.WAITING)
    stage = models.CharField(max_length=20, blank=True)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(null=True)
    report = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"job {self.id}"

    @property
    def unfinished(self) -> bool:
        return self.state in UNFINISHED


class ApiToken(models.Model):
    """Only the token's hash is kept, so a copy of the database lets nobody in."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_token")
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"token of {self.user_id}"
