"""Keywords that an annotator marks by hand."""

from django.db import transaction
from django.utils.translation import gettext as _

from annotator.amendments import is_current
from annotator.decisions import Request, lock_task, overlapping, record
from annotator.delegation import active_model
from annotator.delegation.preannotation import KIND, Row, store_suggestions
from annotator.errors import ConflictError, RefusedError
from annotator.models import Action, Decision, State, Task, placement
from legaldb.models import Law
from legaldb.store import Passage, find_passages, load_document
from legaldb.values import Level
from ml.delegation.keywords import Keyword, find_keywords, guess_kind, with_span
from ml.delegation.query import make_queries

MAX_KEYWORD = 200


def mark_keyword(request: Request, source: str, start: int, end: int, quote: str) -> Decision:
    """Add a keyword or, if the span overlaps one, move that one's span. Either way it is ranked at once."""
    passage = source_passage(source)
    if not quote or not passage.provision.has_span(start, end, quote):
        raise RefusedError(_("The words 「%(quote)s」 are not at that place in the provision.") % {"quote": quote[:40]})
    start, quote = start + len(quote) - len(quote.lstrip()), quote.strip()
    end = start + len(quote)
    if not 0 < len(quote) <= MAX_KEYWORD:
        raise RefusedError(_("A keyword has from 1 to %(limit)s characters.") % {"limit": MAX_KEYWORD})
    law = Law.objects.get(id=passage.law_id)
    row = _rank(law, passage, start, end)  # before the transaction, so that nobody waits for it

    with transaction.atomic():
        earlier, fields = request.replay(passage.address, start, end)
        if earlier:
            return earlier
        if Law.objects.select_for_update(no_key=True).get(id=law.id).current_id != passage.version_id:
            raise ConflictError(_("This keyword is gone: its provision has been amended or removed."))
        others = [task for task in overlapping(KIND, passage.address, start, end) if is_current(task)]
        if len(others) > 1:
            raise RefusedError(_("These words are part of another keyword."))
        if others:
            task = lock_task(others[0].id, request.user)
            if (task.start, task.end) == (start, end):
                raise RefusedError(_("These words are a keyword already."))
        else:
            task = new_task(law, passage, start, end)
        store_suggestions([(task.id, row)])
        changes = {"state": State.OPEN, "start": start, "end": end, "quote": quote}
        return record(task, Action.RESPAN if others else Action.ADD, changes, **fields)


def source_passage(address: str) -> Passage:
    passage = find_passages([address]).get(address)
    if not passage:
        raise RefusedError(_("There is no provision %(address)s.") % {"address": address})
    if passage.provision.level not in (Level.PARAGRAPH, Level.ITEM):
        raise RefusedError(_("A keyword's source must be a paragraph or an item."))
    return passage


def new_task(law: Law, passage: Passage, start: int, end: int, **changes: str) -> Task:
    """It starts retired, which is where undoing its first decision puts it back."""
    return Task.objects.create(
        kind=KIND,
        law=law,
        version_id=passage.version_id,
        source=passage.address,
        position=passage.position,
        start=start,
        end=end,
        quote=passage.provision.text[start:end],
        state=State.RETIRED,
        **placement(law, passage.provision.path) | changes,
    )


def _rank(law: Law, passage: Passage, start: int, end: int) -> Row:
    """From citations and lexical search alone, so that the web process needs no encoder."""
    from ml.delegation.suggester import Suggester

    document, text = load_document(law), passage.provision.text
    keywords = with_span(find_keywords(text, law.id), Keyword(start, end, guess_kind(text[start:end])))
    suggester = Suggester(active_model.library(law.sample, dense=False), active_model.ranker())
    queries = [query for query in make_queries(document, passage.position, keywords) if query.keyword.start == start]
    (own,) = suggester.suggest(document, queries)
    return Row.of(document, own, active_model.starter_name())
