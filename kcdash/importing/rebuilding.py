"""Bringing a course's items, questions and imported models in line with its sources."""

from collections.abc import Sequence

from kcdash.content import linking
from kcdash.domain.kc_model import KCModel
from kcdash.domain.source import Source
from kcdash.importing import succession, terms
from kcdash.importing.holdings import Holdings
from kcdash.importing.succession import Snapshot
from kcdash.store import items, kc_models, raw_kcs, sources
from kcdash.store.database import Store


def rebuild(store: Store, before: Snapshot, earlier: Sequence[Source]) -> int:
    """Call it inside the `store.write` that changed the sources. Returns how many marks have changed.

    The user's own models, their history and the links made by hand go by item id, and ids keep their
    meaning. So these are touched only where `succession` finds an item in another's place.
    """
    now = sources.load(store)
    holdings = Holdings.of(now)
    changed = terms.settle(store, holdings)
    items.set_from_exports(store, holdings.steps(), holdings.logged, holdings.listed, holdings.step_ids)
    for name in Holdings.of(earlier).imported.keys() - holdings.imported.keys():
        kc_models.delete(store, name)
    _save_models(store, holdings)
    linking.relink(store)
    raw_kcs.tie_to_questions(store)
    _follow_questions(store, before, earlier, now, holdings)
    return changed


def _follow_questions(
    store: Store, before: Snapshot, earlier: Sequence[Source], now: Sequence[Source], holdings: Holdings
) -> None:
    after, staying = Snapshot.of(store), {source.id for source in now}
    retired = succession.stand_ins(store, after, [*earlier, *now])
    # An item that only other terms have is as good as gone for a file that renames its problem.
    if len(now) > len(earlier):
        elsewhere = _only_in_other_terms(holdings, now[len(earlier) :])
        found = succession.handovers(store, before, after.without(elsewhere), retired, [*earlier, *now])
    else:
        elsewhere = _only_in_other_terms(
            Holdings.of(earlier), [one for one in earlier if one.id not in staying]
        )
        found = [
            handover if elsewhere.isdisjoint(handover.heirs) else handover._replace(certain=False)
            for handover in succession.handovers(store, before.without(elsewhere), after, retired, earlier)
        ]
    if not found:
        return
    # Work is erased only from stand-ins, and from items that had it only through the source being removed.
    erasable = set(retired.values()).union(*(one.new_heirs for one in earlier if one.id not in staying))
    erasable -= {item for source in now for item in source.items}
    for summary in kc_models.summaries(store):
        if summary.name not in holdings.imported and not _follows_links(store, summary.name):
            succession.hand_over(store, summary.name, found, erasable)
    # Imported models are made anew from the sources, so the source that brought the heirs records them.
    bringer = next((source for source in now[len(earlier) :] if source.items), None)
    if bringer is not None:
        bringer.forebears = {heir: handover.forebears[0] for handover in found for heir in handover.heirs}
        bringer.new_heirs = [heir for heir in bringer.forebears if heir >= before.n_items]
        sources.save(store, bringer)
        _save_models(store, Holdings.of(now))


def _only_in_other_terms(holdings: Holdings, changed: Sequence[Source]) -> set[int]:
    """The items that have responses, but none in a term of these sources."""
    own = {log.id for source in changed for log in source.logs}
    theirs = [
        term
        for term in terms.sort_into_terms(holdings.logs.values())
        if any(log.id in own for log in term.logs)
    ]
    if not theirs:
        return set()
    return set(holdings.logged).difference(*(log.steps for term in theirs for log in term.logs))


def _follows_links(store: Store, model: str) -> bool:
    return kc_models.load(store, model).from_question_table


def _save_models(store: Store, holdings: Holdings) -> None:
    saved = {summary.name for summary in kc_models.summaries(store)}
    for name, model in holdings.models().items():
        if name not in saved or _differs(kc_models.load(store, name), model):
            kc_models.save(store, model)


def _differs(saved: KCModel, model: KCModel) -> bool:
    """KC ids are left out, so a model that says the same is never numbered anew."""
    return (
        saved.from_question_table
        or saved.labels() != model.labels()
        or set(saved.kcs.values()) != set(model.kcs.values())
    )
