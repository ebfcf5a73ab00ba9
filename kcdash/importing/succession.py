"""Work follows a question to the item that has taken it over.

A renamed unit needs none of this, since its items keep their ids. It is for items made from questions alone,
and for problems or steps that have new names.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from kcdash.domain.kc_model import KCModel
from kcdash.domain.patch import Patch
from kcdash.domain.source import Source
from kcdash.domain.step import Step
from kcdash.store import history, items, kc_models, questions, responses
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
    forebears: list[int]  # the heirs take the work of the first
    heirs: list[int]
    certain: bool  # False for a guess, which never overrules work that an heir has
    origins: Sequence[int] = ()  # for an item made from a question: the steps that its work may be a copy of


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
    known, side_by_side = questions.as_uploaded(store), [source.items for source in sources]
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
                if len(fitting) == 1 and not any({fitting[0], new} <= both for both in side_by_side):
                    found.append(Handover(fitting, [new], one_step or bool(alike)))
    return [handover for handover in found if handover.heirs]


def hand_over(store: Store, model: str, found: Sequence[Handover], erasable: Collection[int]) -> None:
    """Carry a model's tags, seen items and history to the heirs.

    The work of an `erasable` forebear is moved, once an heir has the same. Any other's is copied.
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
    for forebears, heirs, certain, origins in found:
        first = forebears[0]
        if not (inheritance := work(first)):
            continue
        own = {heir: work(heir) for heir in heirs}
        originals = [work(item) for item in origins or heirs]
        if inheritance in (*own.values(), *originals):
            yielding = [inheritance]  # it is a copy of one step's work, so the others differ on purpose
        elif certain and last_edit(first) >= max(map(last_edit, heirs)):
            yielding = [[], next(filter(None, originals), [])]
        else:
            yielding = [[]]
        taking = [heir for heir in heirs if own[heir] in yielding]
        copied |= dict.fromkeys(taking, first)
        if taking and all(work(old) == inheritance for old in forebears):
            erased.update(old for old in forebears if old in erasable)
    if not erased and all(work(heir) == work(old) for heir, old in copied.items()):
        return

    def carried(entries: Mapping[int, T]) -> dict[int, T]:
        kept = {item: value for item, value in entries.items() if item not in erased and item not in copied}
        inherited = {heir: entries[old] for heir, old in copied.items() if old in entries}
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
