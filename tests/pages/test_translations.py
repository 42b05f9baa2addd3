import ast
import re

import polib
from django.utils.translation.template import templatize

from tests.laws import ROOT

CATALOGUE = ROOT / "annotator" / "locale" / "ja" / "LC_MESSAGES" / "django.po"
MARKERS = {"_", "gettext", "gettext_lazy", "gettext_noop"}


def messages_in_use():
    for package in ("annotator", "legaldb", "ml"):
        for path in (ROOT / package).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text())):
                marks = isinstance(node, ast.Call) and getattr(node.func, "id", "") in MARKERS
                if marks and isinstance(node.args[0], ast.Constant):
                    yield node.args[0].value
    for path in (ROOT / "templates").rglob("*.html"):
        calls = re.findall(r"""gettext\(u?('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")\)""", templatize(path.read_text()))
        yield from map(ast.literal_eval, calls)


def test_every_message_has_a_japanese_translation():
    used = set(messages_in_use())
    assert {"Save and next", "There is nothing to undo."} <= used
    assert used - {entry.msgid for entry in polib.pofile(CATALOGUE).translated_entries()} == set()


def test_translations_keep_their_placeholders():
    for entry in polib.pofile(CATALOGUE):
        assert set(re.findall(r"%\(\w+\)", entry.msgstr)) == set(re.findall(r"%\(\w+\)", entry.msgid)), entry.msgid


def test_the_compiled_catalogue_matches_its_source():
    compiled = {entry.msgid: entry.msgstr for entry in polib.mofile(str(CATALOGUE.with_suffix(".mo")))}
    assert compiled == {entry.msgid: entry.msgstr for entry in polib.pofile(CATALOGUE)}, "run `make translations`"
