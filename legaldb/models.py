"""Stored laws. A law is separate from its dated texts; citations are kept for the current text."""

from django.db import models
from django.db.models import Q

from legaldb import addresses
from legaldb.values import Level

POSITION_BITS = 20


class LawQuerySet(models.QuerySet["Law"]):
    def in_use(self) -> "LawQuerySet":
        return self.filter(current__isnull=False)

    def real(self) -> "LawQuerySet":
        """Without the fictional sample."""
        return self.filter(sample=False)


class Law(models.Model):
    id = models.CharField(primary_key=True, max_length=40)
    title = models.TextField()
    number = models.TextField()
    number_key = models.TextField(db_index=True)
    sample = models.BooleanField(default=False)
    # The file name gave no id, so it was worked out from the law number.
    id_guessed = models.BooleanField(default=False)
    current = models.ForeignKey("Version", models.SET_NULL, null=True, related_name="+")
    # False while its citations wait to be found again, which is how a killed import resumes.
    linked = models.BooleanField(default=False)
    # Goes up whenever this law or one that rests on it changes.
    family_revision = models.PositiveIntegerField(default=0)

    objects = LawQuerySet.as_manager()

    def __str__(self) -> str:
        return self.title


class Version(models.Model):
    law = models.ForeignKey(Law, models.CASCADE, related_name="versions")
    title = models.TextField()
    enforced_on = models.DateField()
    amended_by = models.CharField(max_length=15)
    file_digest = models.CharField(max_length=32)
    text_digest = models.CharField(max_length=32)
    imported_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.law_id} {self.enforced_on}"


def provision_id(version_id: int, position: int = 0) -> int:
    """Ids follow reading order, so a law or any subtree of it is one range of the primary key."""
    return version_id << POSITION_BITS | position


class ProvisionQuerySet(models.QuerySet["Provision"]):
    def of_version(self, version_id: int) -> "ProvisionQuerySet":
        return self.filter(id__gte=provision_id(version_id), id__lt=provision_id(version_id + 1)).order_by("id")


class Provision(models.Model):
    """The stored form of `values.Provision`."""

    id = models.BigIntegerField(primary_key=True)
    version = models.ForeignKey(Version, models.CASCADE, db_index=False, related_name="provisions")
    path = models.TextField()
    level = models.CharField(max_length=10)
    number = models.TextField()
    label = models.TextField()
    heading = models.TextField()
    text = models.TextField()
    size = models.PositiveIntegerField()

    objects = ProvisionQuerySet.as_manager()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["version", "path"], name="provision_path"),)
        indexes = (models.Index(fields=["path"], condition=Q(level=Level.SUPPLEMENT.value), name="supplement_path"),)

    def __str__(self) -> str:
        return addresses.join(self.version.law_id, self.path)


class Basis(models.Model):
    """The stored form of `values.Basis`: one row for each law that a law cites."""

    law = models.ForeignKey(Law, models.CASCADE, related_name="bases")
    # A law id or, while that law is not imported, its number's key or its name.
    cited = models.TextField(db_index=True)
    by_title = models.BooleanField()
    by_enactment = models.BooleanField()
    by_alias = models.BooleanField()
    citations = models.PositiveIntegerField()
    answers = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"{self.law_id} → {self.cited}"


class Citation(models.Model):
    """The stored form of `values.Citation`."""

    law = models.ForeignKey(Law, models.CASCADE, db_index=False, related_name="citations")
    position = models.PositiveIntegerField()
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    cited = models.TextField()
    path = models.TextField()
    through = models.TextField()
    detail = models.TextField()

    class Meta:
        indexes = (models.Index(fields=["law", "cited"], name="citation_between"),)

    def __str__(self) -> str:
        return f"{self.law_id} → {addresses.join(self.cited, self.path)}"
