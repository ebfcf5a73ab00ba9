"""Bringing a course's items, questions and models in line with its sources.

Work follows a question to its successor: the item that has taken it over. That is for items made from
questions alone, and for problems or steps with new names. A renamed unit's items keep their ids.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from kcdash.content import linking
from kcdash.domain.kc_model import KCModel
from kcdash.domain.patch import Patch
from kcdash.domain.source import Source
from kcdash.domain.step import Step
from kcdash.importing import terms
from kcdash.importing.holdings import Holdings
from kcdash.store import history, items, kc_models, questions, raw_kcs, responses, sources
from kcdash.store.database import Store

T = TypeVar("T")
Version = TypeVar("Version", KCModel, Patch)


class Snapshot(NamedTuple):
    steps: dict[int, Step]
    links: dict[int, str]
    provisional: set[int]
    n_items: int  # with those that the course no longer has

    @classmethod
    def of(cls, store: Store) -> "Snapshot":
        return cls(
            items.steps(store),
            questions.links(store),
            items.having(store, "provisional"),
            responses.n_items(store),
        )

    def without(self, hidden: Collection[int]) -> "Snapshot":
        return self._replace(steps={item: step for item, step in self.steps.items() if item not in hidden})


class Handover(NamedTuple):
    predecessors: list[int]  # the successors take the work of the first
    successors: list[int]
    certain: bool  # False for a guess, which never overrules work that a successor has
    origins: Sequence[int] = ()  # for an item made from a question: the steps that its work may be a copy of


def rebuild(store: Store, before: Snapshot, earlier: Sequence[Source]) -> int:
    """Call it inside the `store.write` that changed the sources. Returns how many marks have changed.

    The user's own models, their history and the links made by hand go by item id, and ids keep their
    meaning. So these are touched only where `handovers` finds an item in another's place.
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
    retired = stand_ins(store, after, [*earlier, *now])
    # An item that only other terms have is as good as gone for a file that renames its problem.
    if len(now) > len(earlier):
        elsewhere = _only_in_other_terms(holdings, now[len(earlier) :])
        found = handovers(store, before, after.without(elsewhere), retired, [*earlier, *now])
    else:
        elsewhere = _only_in_other_terms(
            Holdings.of(earlier), [one for one in earlier if one.id not in staying]
        )
        found = [
            handover if elsewhere.isdisjoint(handover.successors) else handover._replace(certain=False)
            for handover in handovers(store, before.without(elsewhere), after, retired, earlier)
        ]
    if not found:
        return
    # Work is erased only from stand-ins, and from items that had it only through the source being removed.
    erasable = set(retired.values()).union(*(one.new_successors for one in earlier if one.id not in staying))
    erasable -= {item for source in now for item in source.items}
    for summary in kc_models.summaries(store):
        if summary.name not in holdings.imported and not _follows_links(store, summary.name):
            hand_over(store, summary.name, found, erasable)
    # Imported models are made anew from the sources, so the source that brought the successors records them.
    bringer = next((source for source in now[len(earlier) :] if source.items), None)
    if bringer is not None:
        bringer.predecessors = {
            successor: handover.predecessors[0] for handover in found for successor in handover.successors
        }
        bringer.new_successors = [
            successor for successor in bringer.predecessors if successor >= before.n_items
        ]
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


def stand_ins(store: Store, after: Snapshot, sources: Sequence[Source]) -> dict[str, int]:
    """By question id, the items that were made from questions alone and have given way to an export."""
    if after.provisional:
        return {}
    named = {item for source in sources for item in source.items}
    spare = {
        step.key[1:]: item
        for item, step in enumerate(items.every_step(store))
        if not step.hierarchy and item not in named
    }
    keys = {
        key: Step("", question.problem or key, question.step).key[1:]
        for key, question in (questions.as_uploaded(store) if spare else {}).items()
    }
    return {question: spare[key] for question, key in keys.items() if key in spare}


def handovers(
    store: Store, before: Snapshot, after: Snapshot, retired: Mapping[str, int], sources: Sequence[Source]
) -> list[Handover]:
    """Pair the items that left with those that came, within each question. `retired` are the `stand_ins`."""
    had, has = _by_question(before.links), _by_question(after.links)
    every, of_problem = items.every_step(store), defaultdict(list)
    for item, step in enumerate(every):
        of_problem[step.key[1]].append(item)

    def every_step_of(stand_in: int) -> list[int]:
        whole_problem = [] if every[stand_in].step else of_problem[every[stand_in].key[1]]
        return [item for item in whole_problem if every[item].step]

    def steps_of(stand_in: int, question: str | None) -> list[int]:
        """The steps, present or past, that a whole problem's question serves."""
        return [item for item in every_step_of(stand_in) if after.links.get(item, question) == question]

    found = [
        # Its work may have been copied from a step before that got a question of its own.
        Handover([item], has[question], True, steps_of(item, question) + every_step_of(item))
        for question, item in retired.items()
        if question in has
    ]
    for item in sorted(after.provisional - before.steps.keys()):
        if after.links.get(item) not in had and (steps := steps_of(item, after.links.get(item))):
            found.append(Handover(steps, [item], False))
    known, items_by_source = questions.as_uploaded(store), [source.items for source in sources]
    for question in sorted((had.keys() & has.keys()) - retired.keys()):
        olds = [item for item in had[question] if item not in after.steps]
        news = [item for item in has[question] if item not in before.steps]
        if bool(before.provisional) != bool(after.provisional):
            # One item stands for the whole problem. It may keep the id of one of its steps.
            olds = sorted(had[question], key=lambda item: item not in after.steps)
            found.append(Handover(olds, has[question] if after.provisional else news, True))
        elif len(olds) == 1 and not before.steps[olds[0]].step:
            found.append(Handover(olds, news, True))
        else:
            one_step = bool(known[question].step or known[question].oli or known[question].step_names)
            for new in news:
                alike = [old for old in olds if _step_name(before.steps[old]) == _step_name(after.steps[new])]
                fitting = alike or (olds if one_step or len(news) == 1 else [])
                if len(fitting) == 1 and not any({fitting[0], new} <= both for both in items_by_source):
                    found.append(Handover(fitting, [new], one_step or bool(alike)))
    return [handover for handover in found if handover.successors]


def hand_over(store: Store, model: str, found: Sequence[Handover], erasable: Collection[int]) -> None:
    """Carry a model's tags, seen items and history to the successors.

    The work of an `erasable` predecessor is moved, once a successor has the same. Any other's is copied.
    """
    saved = kc_models.load(store, model)
    versions: list[KCModel | Patch] = [saved, *history.patches(store, model)]

    def work(item: int) -> list[tuple[int, object, bool]]:
        return [
            (number, version.tags.get(item, "absent"), item in version.seen_items)
            for number, version in enumerate(versions)
            if item in version.tags or item in version.seen_items
        ]

    def last_edit(item: int) -> int:
        return max((number for number, version in enumerate(versions) if item in version.tags), default=0)

    copied: dict[int, int] = {}
    erased: set[int] = set()
    for predecessors, successors, certain, origins in found:
        first = predecessors[0]
        if not (its_work := work(first)):
            continue
        own = {successor: work(successor) for successor in successors}
        originals = [work(item) for item in origins or successors]
        if its_work in (*own.values(), *originals):
            yielding = [its_work]  # it is a copy of one step's work, so the others differ on purpose
        elif certain and last_edit(first) >= max(map(last_edit, successors)):
            yielding = [[], next(filter(None, originals), [])]
        else:
            yielding = [[]]
        taking = [successor for successor in successors if own[successor] in yielding]
        copied |= dict.fromkeys(taking, first)
        if taking and all(work(old) == its_work for old in predecessors):
            erased.update(old for old in predecessors if old in erasable)
    if not erased and all(work(successor) == work(old) for successor, old in copied.items()):
        return

    def carried(entries: Mapping[int, T]) -> dict[int, T]:
        kept = {item: value for item, value in entries.items() if item not in erased and item not in copied}
        inherited = {successor: entries[old] for successor, old in copied.items() if old in entries}
        return dict(sorted((kept | inherited).items()))

    def rewritten(version: Version) -> Version:
        seen = frozenset(carried(dict.fromkeys(version.seen_items)))
        unchecked = frozenset(carried(dict.fromkeys(version.unchecked_items)))
        return replace(version, tags=carried(version.tags), seen_items=seen, unchecked_items=unchecked)

    history.rewrite(store, model, rewritten)
    kc_models.save(store, rewritten(saved))


def _by_question(links: Mapping[int, str]) -> dict[str, list[int]]:
    served = defaultdict(list)
    for item, question in links.items():
        served[question].append(item)
    return served


def _step_name(step: Step) -> str:
    return step.key[2].casefold()
