"""A file's `KC (name)` columns: which items their rows mean, and what the course calls them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from kcdash.domain.source import ImportedModel, Names
from kcdash.domain.step import Step
from kcdash.errors import KcdashError
from kcdash.importing.formats.datashop import step_ids
from kcdash.importing.formats.datashop.safe_names import exported_labels, model_name
from kcdash.importing.formats.log import Log
from kcdash.importing.formats.reader import KCFile
from kcdash.store import kc_models
from kcdash.store.database import Store


def of_log(log: Log, ids: Sequence[int]) -> Iterator[ImportedModel]:
    """`ids` are the items of `log.steps`. An item's labels are all that any student had on it."""
    combinations = log.combinations()
    for name, names in log.models.items():
        labels: dict[int, Names] = defaultdict(tuple)
        for step, tags in combinations:
            labels[ids[step]] = tuple(dict.fromkeys(labels[ids[step]] + names[tags]))
        differs = any(len(names[tags]) < len(labels[ids[step]]) for step, tags in combinations)
        yield ImportedModel(name, dict(labels), logged=names if differs else None)


def of_kc_file(file: KCFile, found: Sequence[Sequence[int]]) -> Iterator[ImportedModel]:
    """`found` are the items of each row."""
    for name in file.models:
        labels: dict[int, Names] = defaultdict(tuple)
        for row, ids in zip(file.rows, found, strict=True):
            for item in ids:
                labels[item] = tuple(dict.fromkeys(labels[item] + row.labels[name]))
        used = {kc for kcs in labels.values() for kc in kcs}
        described = {kc: text for kc, text in file.descriptions.items() if text and kc in used}
        yield ImportedModel(name, dict(labels), described)


def match_rows(
    file: KCFile, steps: Mapping[int, Step], known_ids: Mapping[int, list[str]]
) -> list[list[int]]:
    """The items of each row: by Step ID, by name, or by problem and step if only one item has those."""
    index: dict[object, list[int]] = defaultdict(list)
    for item, step in steps.items():
        keys = {*(known_ids.get(item) or step_ids.candidates(step)), step.key, step.key[1:]}
        for key in {*keys, step._replace(hierarchy="").key}:
            index[key].append(item)

    def by_name(step: Step) -> list[int]:
        moved = index.get(step.key[1:], [])
        return index.get(step.key) or (moved if len(moved) == 1 else [])

    found = [index.get(row.step_id) or (by_name(row.step) if row.step else []) for row in file.rows]
    if any(found):
        return found
    if any(row.step for row in file.rows):
        raise KcdashError(
            f"None of the steps in {file.name} is in this course, so it must belong to another."
        )
    raise KcdashError(
        f"None of the Step IDs in {file.name} is known here: import the course's own KC export too."
    )


def given_step_ids(
    file: KCFile, found: Sequence[Sequence[int]], steps: Mapping[int, Step]
) -> dict[int, list[str]]:
    """From any but DataShop's own export, only IDs that cannot be kcdash's own guesses."""
    given = defaultdict(list)
    for row, ids in zip(file.rows, found, strict=True):
        if len(ids) == 1 and row.step_id:
            genuine = row.step and all(
                step_ids.is_genuine(row.step_id, step) for step in (row.step, steps[ids[0]])
            )
            if file.from_datashop or genuine:
                given[ids[0]].append(row.step_id)
    return {item: list(dict.fromkeys(ids)) for item, ids in given.items()}


def named(
    store: Store, column: ImportedModel, imported: Collection[str], notes: list[str]
) -> ImportedModel | None:
    """The column under a name that none of the user's own models has. None if it is not worth keeping."""
    name = column.name
    if set(column.labels.values()) <= {(), ("NA",)}:  # how R writes an empty column
        notes.append(f"The model {name} tags no step, so it was left out.")
        return None
    own = [
        summary.name
        for summary in kc_models.summaries(store)
        if summary.name not in imported
        and (summary.origin != "human" or not kc_models.load(store, summary.name).from_question_table)
    ]
    for mine in (mine for mine in own if name in (mine, model_name(mine))):
        exported = exported_labels(kc_models.load(store, mine))
        if all(set(exported.get(item, ())) == set(kcs) for item, kcs in column.labels.items()):
            notes.append(f"The model {name} is this course's own {mine}, which stays as it is.")
            return None
    while name in own:
        name += " imported"
    if name != column.name:
        notes.append(f"The file's {column.name} differs from this course's own, so it was saved as {name}.")
    return replace(column, name=name)
