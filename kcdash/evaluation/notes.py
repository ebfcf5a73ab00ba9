"""The notes of a table of scores, each said once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from kcdash.evaluation.learner_list import find_learner
from kcdash.words import listed


def notes(records: Sequence[Mapping[str, Any]]) -> list[str]:
    """Each note after the learners and KC models that it concerns, unless it concerns them all."""
    learners = list(dict.fromkeys(record["learner"] for record in records))
    models = list(dict.fromkeys(record["model"] for record in records))
    concerned: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        for note in record.get("note", "").splitlines():
            concerned[note][record["learner"]].append(record["model"])
    lines = []
    for note, by_learner in concerned.items():
        labels: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for learner, its_models in by_learner.items():
            labels[tuple(its_models)].append(find_learner(learner).label)
        for some_models, some_labels in labels.items():
            scope = [listed(some_labels)] if len(some_labels) < len(learners) else []
            scope += [listed(some_models)] if len(some_models) < len(models) else []
            lines.append(f"{' for '.join(scope)}: {note}" if scope else note)
    return lines
