"""The fictional act, cabinet order and ordinance that a new site starts with."""

from django.conf import settings

from annotator.kinds import kinds
from legaldb.bulk import no_progress
from legaldb.importing import corpus_lock, import_laws, remove_laws
from legaldb.law_numbers import SAMPLE_IDS
from legaldb.models import Law


def load_sample() -> None:
    with corpus_lock():
        import_laws(sorted((settings.BASE_DIR / "fixtures" / "sample").glob("*.xml")))
        for kind in kinds().values():
            kind.suggest(no_progress, SAMPLE_IDS)


def remove_sample() -> None:
    remove_laws(Law.objects.filter(sample=True).values_list("id", flat=True))
