"""Real laws, where the shared folder is at hand."""

from itertools import islice

import pytest
from lxml import etree

from legaldb.egov_xml import read_law
from legaldb.law_files import law_files
from tests.laws import SHARED

CORPUS = SHARED / "egov" / "corpus.tar.xz"


@pytest.mark.skipif(not CORPUS.exists(), reason="needs the shared e-Gov corpus")
def test_every_sentence_of_the_first_laws_is_kept():
    files = list(islice(law_files([CORPUS]), 40))
    assert len(files) == 40
    for file in files:
        kept = "".join("".join(provision.text for provision in read_law(file.xml).provisions).split())
        root = etree.fromstring(file.xml)
        etree.strip_elements(root, "Rt", "TOC", with_tail=False)
        pieces = ("".join(text.split()) for sentence in root.iter("Sentence") for text in sentence.itertext())
        assert [piece for piece in pieces if piece not in kept] == [], file.name
