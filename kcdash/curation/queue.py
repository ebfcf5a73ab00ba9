"""What an instructor should look at in a KC model. Each entry is one that they can act on."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kcdash.content.format_words import is_about_format
from kcdash.curation import edits
from kcdash.curation.content_space import ContentSpace
from kcdash.digest import digest
from kcdash.domain.kc_model import KC, KCModel
from kcdash.words import count, shorten

# A question is a stray if its cosine with its own KC's questions is below the first, that with another KC's
# is at least the second higher, and so many other KCs' names suit it better than its own.
UNLIKE, STRAY_MARGIN, FITTING_NAMES = 0.1, 0.3, 6
_CODE = re.compile(r"((new|unnamed) )?(kc|skill|cluster|topic)?[\W_]*\d*|[a-z]\d+", re.IGNORECASE)
Parts = tuple[tuple[str, tuple[int, ...]], ...]  # groups of items, each with its heading


@dataclass(frozen=True)
class Concern:
    kind: str
    reason: str
    evidence: str
    items: tuple[int, ...]
    kc: int | None = None
    action: str = ""  # what the fix does, for its button
    fix: tuple[edits.Edit, ...] = ()
    about_kcs: tuple[int, ...] = ()  # if it is about whole KCs, whatever their items
    parts: Parts = ()  # to judge it by

    @property
    def key(self) -> str:
        """The same after a rename. Format 1 stored dismissals under it."""
        return digest(self.kind, sorted(self.items))


def from_content(space: ContentSpace, titles: Mapping[int, str], groups: np.ndarray) -> list[Concern]:
    """The concerns that need no answers. `titles` and `groups`, equal for one question's, are by item id."""
    model = space.model
    found = [
        *_about_format(model, titles),
        *_namesakes(model),
        *_strays(space, titles, groups),
        *_codes(model),
    ]
    return [one for one in found if one.kc is None or not model.kcs[one.kc].approved]


def move(kind: str, model: KCModel, edit: edits.MoveItems, title: str, evidence: str) -> Concern:
    """The concern that one question belongs in another KC."""
    assert isinstance(edit.target, int) and edit.source is not None
    source, target = _name(model, edit.source), _name(model, edit.target)
    staying = tuple(item for item in model.items_of[edit.source] if item not in edit.items)
    parts = (
        ("The question", edit.items),
        (f"Leaves {source}", staying),
        (f"Joins {target}", model.items_of[edit.target]),
    )
    reason = f"“{shorten(title, 110)}” seems to test {target}, not {source}."
    return Concern(kind, reason, evidence, edit.items, edit.source, "Move it", (edit,), parts=parts)


def merge(kind: str, model: KCModel, edit: edits.Merge, evidence: str) -> Concern:
    """The concern that two KCs are one."""
    kept, taken_in = edit.kcs
    reason = f"{_name(model, kept)} and {_name(model, taken_in)} may be one KC."
    united = tuple(sorted({*model.items_of[kept], *model.items_of[taken_in]}))
    parts = tuple((model.kcs[kc].name, model.items_of[kc]) for kc in edit.kcs)
    return Concern(
        kind, reason, evidence, united, taken_in, "Merge them", (edit,), (*sorted(edit.kcs),), parts
    )


def split(kind: str, model: KCModel, edit: edits.Split, evidence: str) -> Concern:
    """The concern that a KC hides two."""
    reason = f"{_name(model, edit.kc)} may hide a second KC, “{edit.name}”."
    return Concern(
        kind, reason, evidence, edit.items, edit.kc, "Split it", (edit,), parts=halves(model, edit)
    )


def halves(model: KCModel, edit: edits.Split) -> Parts:
    """The two KCs that a split leaves."""
    staying = tuple(sorted({*model.items_of[edit.kc]} - {*edit.items}))
    return (model.kcs[edit.kc].name, staying), (edit.name, edit.items)


def _about_format(model: KCModel, titles: Mapping[int, str]) -> Iterator[Concern]:
    for kc, items in model.items_of.items():
        name = model.kcs[kc].name
        if is_about_format(name) and is_about_format(name, " ".join(titles.get(item, "") for item in items)):
            others = sum(len(model.tags[item]) > 1 for item in items)
            reason = f"{_name(model, kc)} is about the question format, not the subject."
            evidence = f"{others:,} of its {count(len(items), 'question')} also have another KC."
            fix = (edits.Delete(kc),)
            yield Concern(
                "Format only", reason, evidence, items, kc, "Delete it", fix, (kc,), ((name, items),)
            )


def _namesakes(model: KCModel) -> Iterator[Concern]:
    """Like questions are no sign of one KC, since sibling skills such as + and - differ by a word."""
    by_words = defaultdict(list)
    for kc_id, kc in model.kcs.items():
        by_words[_spelling(kc)].append(kc_id)
    for kcs in by_words.values():
        ranked = sorted(kcs, key=lambda kc: (not model.kcs[kc].approved, -len(model.items_of[kc]), kc))
        for pair in pairwise(ranked):
            yield merge("Near-duplicate", model, edits.Merge(pair), "Their names differ only in spelling.")


def _spelling(kc: KC) -> tuple[str, ...]:
    """Equal for names that differ by case, a plural, or underscores and hyphens between words."""
    return tuple(
        word.removesuffix("s")
        for word in re.split(r"[\s_]+|(?<=[a-z])-(?=[a-z])", kc.name.casefold())
        if word
    )


def _strays(space: ContentSpace, titles: Mapping[int, str], groups: np.ndarray) -> Iterator[Concern]:
    """Questions whose tags disagree with their neighbours in content."""
    model, by_question = space.model, defaultdict(list)
    for item, kcs in sorted(model.tags.items()):
        nearest = space.kcs_near_item(item, 1)
        if item not in titles or item in model.unchecked_items or not nearest:
            continue
        other, cosine = nearest[0]
        # In a KC of one question there is nothing to be unlike.
        has_company = all((groups[list(model.items_of[kc])] != groups[item]).any() for kc in kcs)
        own = max(space.fit_of(item, kc) for kc in kcs)
        if has_company and own < UNLIKE and cosine >= max(own, 0) + STRAY_MARGIN:
            fitting = space.kcs_by_name(item)[: min(FITTING_NAMES, len(model.kcs) // 2)]
            # A person's tag is doubted only if the names point to that other KC too.
            is_a_models = model.chosen_by or model.kcs[kcs[0]].raw_kcs
            if set(fitting).isdisjoint(kcs) and (is_a_models or fitting[:1] == [other]):
                by_question[int(groups[item]), kcs[0], other].append(item)
    for (_, kc, other), items in by_question.items():
        evidence = "It is unlike its KC's name and other questions, and most like that KC's."
        yield move(
            "Far from its KC", model, edits.MoveItems(tuple(items), other, kc), titles[items[0]], evidence
        )


def _codes(model: KCModel) -> Iterator[Concern]:
    for kc_id, kc in model.kcs.items():
        if _CODE.fullmatch(kc.name) and not kc.description and not model.trivial:
            items, reason = model.items_of[kc_id], f"{_name(model, kc_id)} needs a name."
            evidence = "It is only a code, and advice about it will say no more than that."
            yield Concern(
                "Weak name", reason, evidence, items, kc_id, about_kcs=(kc_id,), parts=((kc.name, items),)
            )


def _name(model: KCModel, kc: int) -> str:
    return f"“{model.kcs[kc].name}”"
