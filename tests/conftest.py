import pytest
from hypothesis import settings as hypothesis_settings

from annotator.kinds import kinds
from legaldb.bulk import no_progress
from legaldb.importing import import_laws
from tests.laws import write_family

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def data_dir(settings, tmp_path):
    settings.DATA_DIR = tmp_path / "data"
    settings.DATA_DIR.mkdir()
    return settings.DATA_DIR


@pytest.fixture
def laws(db, tmp_path):
    """An act, its cabinet order and its ordinance, imported as real law."""
    return import_laws(write_family(tmp_path / "laws"))


@pytest.fixture
def suggested(laws):
    """Those laws, pre-annotated."""
    kinds()["delegation"].suggest(no_progress, None)
