"""What only the delegation kind stores."""

from django.db import models

from annotator.models import Task
from legaldb.models import Law


class Link(models.Model):
    """One target of a task's gold, so that an amended law can find the answers that point into it."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="links")
    address = models.TextField()
    law = models.ForeignKey(Law, models.DO_NOTHING, db_constraint=False, related_name="+")
    digest = models.CharField(max_length=16)  # of the wording that the annotator confirmed
    checked_version = models.BigIntegerField()

    def __str__(self) -> str:
        return self.address


class OutsideTarget(models.Model):
    """A notice (告示) or other document outside the corpus, entered once and chosen again."""

    title = models.CharField(max_length=300)
    number = models.CharField(max_length=100, blank=True)
    url = models.CharField(max_length=1000, blank=True)
    # Set for a record made while trying the sample, which then goes when the sample does.
    sample_law = models.ForeignKey(Law, models.CASCADE, null=True, related_name="+")

    class Meta:
        indexes = (models.Index(fields=["title"], name="outside_title"),)

    def __str__(self) -> str:
        return self.title


class Coverage(models.Model):
    """What a law's suggestions were made from. They are made again when either part moves on."""

    law = models.OneToOneField(Law, models.CASCADE, primary_key=True, related_name="delegation_coverage")
    family_revision = models.PositiveIntegerField()
    model_version = models.CharField(max_length=40)

    def __str__(self) -> str:
        return self.law_id
