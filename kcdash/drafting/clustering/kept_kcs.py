"""What an earlier model hands on to a new one: the KCs that the instructor approved or edited."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kcdash.domain.kc_model import KC, KCModel
from kcdash.drafting.clustering.corpus import Corpus
from kcdash.drafting.clustering.tagger import Tagger, known_questions
from kcdash.embeddings.vectors import Vectors, dots, group_sums, unit

Tags = dict[int, tuple[int, ...]]

LEAST_FIT = 0.5  # the cosine between a new question and the centre of a KC that it joins


class KeptKCs(NamedTuple):
    kcs: dict[int, KC]
    tags: Tags  # each item's kept KCs
    settled: set[int]  # items whose main KC is kept
    held: np.ndarray  # by raw KC that is not set aside: whether a kept KC has it


def find_kept_kcs(model: KCModel | None, corpus: Corpus, vectors: Vectors) -> KeptKCs:
    """The model's approved and edited KCs on today's corpus. `vectors` has a row for each question."""
    if model is None or not any(kc.kept for kc in model.kcs.values()):
        return KeptKCs({}, {}, set(), np.zeros(len(corpus.active), bool))
    members: dict[int, list[int]] = {kc_id: [] for kc_id, kc in model.kcs.items() if kc.kept}
    holders = {raw_kc: kc_id for kc_id, kc in model.kcs.items() for raw_kc in kc.raw_kcs}
    if corpus.is_listed:
        holders = _holders_by_skill(corpus, holders) | holders
    before = {**(_listed_tags(model, corpus, holders) or tag_new_items(model, corpus, vectors)), **model.tags}
    tags = {item: kept for item, kcs in before.items() if (kept := tuple(kc for kc in kcs if kc in members))}
    settled = {item for item, kept in tags.items() if kept[0] == before[item][0]}
    # A rerun extraction gives raw KCs that no KC knows. They follow their question's main KC.
    main_kcs = {row: tags[item][0] for item, row in corpus.question_of.items() if item in settled}
    held = []
    active = corpus.active
    for raw_kc, owner in zip(corpus.ids[active].tolist(), corpus.owners[active].tolist(), strict=True):
        holder = holders.get(raw_kc, main_kcs.get(owner))
        held.append(holder in members)
        if holder in members:
            members[holder].append(raw_kc)
    kcs = {kc_id: replace(model.kcs[kc_id], raw_kcs=frozenset(raw)) for kc_id, raw in members.items()}
    return KeptKCs(kcs, tags, settled, np.array(held, bool))


def _holders_by_skill(corpus: Corpus, holders: Mapping[int, int]) -> dict[int, int]:
    """For each raw KC, the KC that holds most of its skill's, so a renamed skill gains new questions."""
    pairs = list(zip(corpus.ids[corpus.active].tolist(), corpus.skills.tolist(), strict=True))
    votes = Counter((skill, holders[raw_kc]) for raw_kc, skill in pairs if raw_kc in holders)
    usual = dict(pair for pair, _ in reversed(votes.most_common()))
    return {raw_kc: usual[skill] for raw_kc, skill in pairs if skill in usual}


def _listed_tags(model: KCModel, corpus: Corpus, holders: Mapping[int, int]) -> Tags:
    """For each item that the model has never seen, its skills' KCs, with -1 for a skill that has none."""
    of_question = defaultdict(list)
    for row in corpus.active.tolist() if corpus.is_listed else ():
        of_question[corpus.owners[row]].append(holders.get(corpus.raw_kcs[row].id, -1))
    return {
        item: tuple(dict.fromkeys(of_question[row]))
        for item, row in corpus.question_of.items()
        if corpus.is_listed and item not in model.seen_items
    }


def tag_new_items(model: KCModel, corpus: Corpus, vectors: Vectors) -> Tags:
    """For each item that the model has never seen, the kept KC that it fits, if any.

    KCs that are not kept compete too, so an item is not drawn into a kept KC that is only second best.
    """
    seen = model.tags.keys() | model.seen_items
    new = {item: row for item, row in corpus.question_of.items() if item not in seen}
    kc_ids, known = sorted(model.kcs), known_questions(model, corpus.question_of)
    if not new or not any(known.values()):
        return dict.fromkeys(new, ())
    vectors, arriving = unit(vectors), np.array(list(new.values()))
    no_guess = np.zeros((len(vectors), len(kc_ids) + 1), np.float32)
    best = Tagger(vectors, no_guess).propose(known, arriving).choices(1)[:, 0]
    columns, rows = np.array([(column, row) for row, its in known.items() for column in its]).T
    centres = unit(group_sums(vectors, columns, len(kc_ids), rows))
    fits = dots(vectors[arriving], centres[best]) >= LEAST_FIT
    return {
        item: (kc_ids[column],) if is_near and model.kcs[kc_ids[column]].kept else ()
        for item, column, is_near in zip(new, best.tolist(), fits.tolist(), strict=True)
    }
