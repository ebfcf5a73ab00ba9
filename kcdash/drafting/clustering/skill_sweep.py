"""A skill list at every size: unchanged at its own, merged at coarser ones and split at finer."""

import math

import numpy as np
from numpy.typing import NDArray

from kcdash.drafting.clustering.sweep import sweep
from kcdash.embeddings.vectors import Indices, Vectors, group_sums

SPLIT_ALLOWANCE = 3  # a skill may take this many times its fair share of the splits


def skill_labels(vectors: Vectors, skills: Indices, topics: Indices, max_k: int) -> NDArray[np.int16]:
    """Labels (sizes, n) as in `Sweep`, for points (n, d) that each have one of the skills 0, 1, ...

    `topics` has each skill's. Skills of two topics merge only once each topic is one cluster.
    """
    coarser = _merged(vectors, skills, topics)[:, skills]
    return np.vstack([coarser, *_split(vectors, skills, coarser[-1], max_k - len(topics))], dtype=np.int16)


def _merged(vectors: Vectors, skills: Indices, topics: Indices) -> NDArray[np.int16]:
    """Labels (skills, skills) by Ward's method. Row k - 1 is for k clusters."""
    n = len(topics)
    sums, sizes = group_sums(vectors, skills, n).astype(np.float64), np.bincount(skills).astype(np.float64)
    across_topics = np.square(vectors).sum() * (topics != topics[:, None])  # more than any merge can cost

    def costs(one: int) -> NDArray[np.float64]:
        alive, centres = sizes > 0, sums / np.maximum(sizes, 1)[:, None]
        ward = np.square(centres - centres[one]).sum(axis=1) * sizes * sizes[one] / (sizes + sizes[one])
        return np.where(alive & (np.arange(n) != one), ward + across_topics[one], np.inf)

    cost = np.array([costs(one) for one in range(n)])
    labels, label_of = np.tile(np.arange(n), (n, 1)), np.zeros(n, np.int16)
    for k in range(n, 1, -1):
        smaller, larger = sorted(divmod(int(cost.argmin()), n), key=sizes.__getitem__)
        sums[larger] += sums[smaller]
        sizes[larger], sizes[smaller] = sizes[larger] + sizes[smaller], 0
        cost[smaller] = cost[:, smaller] = np.inf
        cost[larger] = cost[:, larger] = costs(larger)
        labels[k - 2] = np.where(labels[k - 1] == smaller, larger, labels[k - 1])
        label_of[smaller] = k - 1
    return label_of[labels]


def _split(vectors: Vectors, skills: Indices, labels: Indices, most: int) -> list[Indices]:
    """Up to `most` further rows of labels. Each cuts the skill that gains most into one more part."""
    if most < 1:
        return []
    members = [np.flatnonzero(skills == skill) for skill in range(skills.max() + 1)]
    shares = (1 + math.ceil(SPLIT_ALLOWANCE * most * len(rows) / len(skills)) for rows in members)
    sweeps = [sweep(vectors[rows], share) for rows, share in zip(members, shares, strict=True)]
    gains = [[*-np.diff(one.inertia), -np.inf] for one in sweeps]
    ids, finer = [[labels[rows[0]]] for rows in members], list[Indices]()
    while len(finer) < most:
        skill = max(range(len(members)), key=lambda one: gains[one][len(ids[one]) - 1])
        if len(ids[skill]) == len(gains[skill]):
            break
        ids[skill].append(len(members) + len(finer))
        labels = labels.copy()
        labels[members[skill]] = np.array(ids[skill])[sweeps[skill].labels[len(ids[skill]) - 1]]
        finer.append(labels)
    return finer
