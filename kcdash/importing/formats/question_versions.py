"""Giving each id one question, when the files of an import use it more than once."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from kcdash.domain.question import Question
from kcdash.importing.formats.contents import Contents
from kcdash.words import count

Versions = dict[str, tuple[Question, Contents]]  # by digest: the question, and the first file to give it


def settle_versions(files: Sequence[tuple[int, Contents]]) -> None:
    """Rewrite the files' questions so that no id occurs twice. Each file comes with its reader's rank.

    The highest rank takes an id. Within it, equal questions become one, and different ones are numbered.
    """
    by_id: dict[str, Versions] = {}
    for rank in sorted({rank for rank, _ in files}):
        by_id |= _versions([file for its_rank, file in files if its_rank == rank])
    for _, file in files:
        file.questions = []
    for versions in by_id.values():
        for number, (question, file) in enumerate(versions.values(), 1):
            numbered = question if number == 1 else replace(question, id=f"{question.id} (version {number})")
            file.questions.append(numbered)
    if clashes := [versions for versions in by_id.values() if len(versions) > 1]:
        question, file = next(iter(clashes[0].values()))
        file.notes.append(
            f"Different questions go by one name in {count(len(clashes), 'case')}, such as {question.id}. "
            "Link their items by hand."
        )


def _versions(files: Sequence[Contents]) -> dict[str, Versions]:
    """The differing questions under each id. Repeats, such as a row for each KC, pool their labels."""
    by_id: dict[str, Versions] = defaultdict(dict)
    for file in files:
        for question in file.questions:
            first, first_file = by_id[question.id].setdefault(question.digest, (question, file))
            if first is not question:
                labels = {
                    model: tuple(dict.fromkeys(first.labels.get(model, ()) + question.labels.get(model, ())))
                    for model in {**first.labels, **question.labels}
                }
                by_id[question.id][question.digest] = replace(first, labels=labels), first_file
    return by_id
