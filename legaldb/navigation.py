"""Moving about a law's tree: wider, narrower, to a neighbour, and along a run of provisions."""

from legaldb import addresses, models
from legaldb.store import Passage, find_passages, passages_by_id, provisions_between
from legaldb.values import Level


def as_target(passage: Passage) -> Passage:
    """An article with one paragraph is the article."""
    if passage.provision.level == Level.PARAGRAPH and passage.provision.path.endswith("-p1"):
        above = passages_by_id([passage.id - 1])
        if (
            above
            and above[0].provision.level == Level.ARTICLE
            and above[0].provision.size == passage.provision.size + 1
        ):
            return above[0]
    return passage


def siblings(passage: Passage) -> list[int]:
    """The ids of the provisions at the same level under the same parent, this one included."""
    home = addresses.parent(passage.provision.path)
    rows = models.Provision.objects.of_version(passage.version_id).filter(
        level=passage.provision.level, path__startswith=home
    )
    return [id_ for id_, path in rows.values_list("id", "path") if addresses.parent(path) == home]


def step(passage: Passage, move: str, towards: str = "") -> Passage | None:
    """The target one step wider, narrower, before or after. Narrowing heads `towards` an address inside it."""
    path = passage.provision.path
    if move == "wider":
        address = addresses.join(passage.law_id, addresses.parent(path))
        return as_target(find_passages([address])[address]) if path else None
    if move == "narrower":
        inside = list(
            enumerate(provisions_between(passage.id + 1, passage.id + passage.provision.size), passage.id + 1)
        )
        law_id, wanted = addresses.split(towards)
        if passage.provision.level == Level.ARTICLE and inside and inside[0][1].size + 1 == len(inside):
            del inside[0]  # its only paragraph is the same target
        numbered = [(id_, p) for id_, p in inside if p.level != Level.DIVISION]
        leading = [id_ for id_, p in numbered if law_id == passage.law_id and addresses.contains(p.path, wanted)]
        return next(iter(passages_by_id((leading or [id_ for id_, _p in numbered])[:1])), None)
    row = siblings(passage)
    at = row.index(passage.id) + (1 if move == "next" else -1)
    return passages_by_id([row[at]])[0] if 0 <= at < len(row) else None


def between(first: Passage, last: Passage, limit: int) -> list[Passage]:
    """第三条から第八条まで: the run from one target to another, widened until the two are siblings."""
    if first.law_id != last.law_id:
        return []
    while last.id not in (row := siblings(first)):
        deeper_is_first = first.provision.path.count("-") >= last.provision.path.count("-")
        wider = step(first if deeper_is_first else last, "wider")
        if not wider or not wider.provision.path:
            return []
        first, last = (wider, last) if deeper_is_first else (first, wider)
    low, high = sorted((first.id, last.id))
    run = passages_by_id([id_ for id_ in row if low <= id_ <= high][: limit + 1])
    return [passage for passage in run if [p.text for p in passage.subtree(2) if p.text] != ["削除"]]
