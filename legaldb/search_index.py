"""A character-bigram index of the current provisions. It is derived data: delete it and it is rebuilt."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

import tantivy
from django.conf import settings
from tantivy import Occur, Query

from legaldb.bulk import Progress
from legaldb.law_numbers import instrument_class
from legaldb.models import Law, provision_id
from legaldb.store import load_document
from legaldb.values import Level

_COMMIT_EVERY = 400_000  # provisions; a killed import loses no more than this
_MAX_SINGLES = 3  # one-character words are slow to look up; the caller checks the rest in the text
_FOLDED = {code + shift: chr(code).lower() for code in range(0x21, 0x7F) for shift in (0, 0xFEE0)}


def fold(text: str) -> str:
    """Full-width and ASCII letters alike, in lower case, with every character kept in its place."""
    return text.translate(_FOLDED)


def fold_query(text: str) -> str:
    return fold(unicodedata.normalize("NFKC", text))


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("text", tokenizer_name="bigrams", index_option="freq")
    builder.add_text_field("tags", tokenizer_name="raw", index_option="basic")
    builder.add_integer_field("id", fast=True)
    return builder.build()


_SCHEMA = _schema()
_BIGRAMS = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.ngram(2, 2))
    .filter(tantivy.Filter.ascii_fold())
    .filter(tantivy.Filter.lowercase())
    .build()
)


@lru_cache(maxsize=1)
def _open(folder: Path) -> tantivy.Index:
    folder.mkdir(parents=True, exist_ok=True)
    index = tantivy.Index(_SCHEMA, str(folder))
    index.register_tokenizer("bigrams", _BIGRAMS)
    return index


def _index() -> tantivy.Index:
    return _open(settings.DATA_DIR / "search")


def _tag(name: str) -> Query:
    return Query.term_query(_SCHEMA, "tags", name, "basic")


def synchronise(progress: Progress) -> bool:
    """Index the current versions that are missing, and drop the rest. Says whether there were any."""
    index = _index()
    index.reload()
    # The import time tells apart versions that got the same id in a restored or recreated database.
    laws = Law.objects.in_use().select_related("current")
    current = {f"version:{law.current_id}:{law.current.imported_at}": law for law in laws if law.current}
    indexed = {tag for tag, _ in index.searcher().terms_with_prefix("tags", "version:", _tag("level:law"))}
    if indexed == current.keys():
        return False
    writer = index.writer(heap_size=300_000_000, num_threads=min(settings.ININ_PROCESSES, 4))
    try:
        for tag in indexed - current.keys():
            writer.delete_documents_by_term("tags", tag)
        missing = [tag for tag in current if tag not in indexed]
        uncommitted = 0
        for done, tag in enumerate(missing, 1):
            uncommitted += _add_law(writer, current[tag], tag)
            if uncommitted > _COMMIT_EVERY:
                writer.commit()
                uncommitted = 0
            progress("index", done, len(missing))
        writer.commit()
    finally:
        writer.wait_merging_threads()
    index.reload()
    return True


def _add_law(writer: tantivy.IndexWriter, law: Law, version_tag: str) -> int:
    provisions = load_document(law).provisions
    tags = [version_tag, "sample" if law.sample else "real", f"law:{law.id}", f"class:{instrument_class(law.id)}"]
    last_heading = ""
    for id_, provision in enumerate(provisions, provision_id(law.current_id or 0)):
        if provision.level == Level.ARTICLE or not (provision.text or provision.level == Level.APPENDIX):
            continue
        # A heading is found through the first paragraph under it, and an appendix's title through itself.
        first = provision.heading != last_heading or provision.path.endswith("p1") or provision.level == Level.APPENDIX
        heading, last_heading = provision.heading if first else "", provision.heading
        title = provision.number if provision.level == Level.APPENDIX else ""
        part = "supplement" if provision.path.startswith("s") else "main"
        text = f"{title}{heading}\n{provision.text}\n"  # the last character needs a bigram to start, too
        document = tantivy.Document()
        document.add_integer("id", id_)
        document.add_text("text", text)
        for tag in (*tags, f"level:{provision.level}", part):
            document.add_text("tags", tag)
        writer.add_document(document)
    return len(provisions)


def _run(clauses: list[tuple[Occur, Query]], tags: Iterable[str], limit: int) -> list[int]:
    filters = [(Occur.Must, Query.const_score_query(_tag(tag), 0)) for tag in tags]
    searcher = _index().searcher()
    hits = searcher.search(Query.boolean_query(clauses + filters), limit, count=False).hits
    return [int(id_ or 0) for id_ in searcher.fast_field_values("id", [address for _, address in hits])]


def _bigram(bigram: str) -> Query:
    return Query.term_query(_SCHEMA, "text", bigram, "freq")


def with_words(words: Sequence[str], tags: Iterable[str], limit: int) -> list[int]:
    """Ids of the provisions that have every bigram of every word, best first, main provisions ahead."""
    clauses = [(Occur.Must, _bigram(bigram)) for word in words for bigram in set(_BIGRAMS.analyze(word))]
    for char in sorted({word for word in words if len(word) == 1})[:_MAX_SINGLES]:  # any bigram that starts with it
        clauses.append((Occur.Must, Query.regex_query(_SCHEMA, "text", f"\\x{{{ord(char):x}}}(.|\\n)")))
    return _run([*clauses, (Occur.Should, Query.const_score_query(_tag("main"), 10))], tags, limit)


def similar(text: str, tags: Iterable[str], limit: int) -> list[int]:
    """Ids of the provisions that share the most of this text's rarest bigrams."""
    searcher = _index().searcher()
    frequencies = sorted((searcher.doc_freq("text", bigram), bigram) for bigram in set(_BIGRAMS.analyze(text)))
    rare = [(Occur.Should, _bigram(bigram)) for count, bigram in frequencies if count][:16]
    return _run([(Occur.Must, Query.boolean_query(rare))], tags, limit) if rare else []
