"""What an import or a removal has changed, in sentences for the user."""

from collections.abc import Sequence, Set
from typing import NamedTuple

from kcdash.domain.source import Source
from kcdash.importing.holdings import Holdings
from kcdash.store import kc_models, logs, questions, terms, union
from kcdash.store.database import Store
from kcdash.words import count, listed


class Tally(NamedTuple):
    """What a course holds, over all its terms."""

    answers: dict[int, int]  # by log: its rows that stand, whether or not the scoring rules count them
    students: set[str]
    terms: dict[str, set[int]]  # the logs of each, by name
    in_use: set[int]
    models: list[str]

    @classmethod
    def of(cls, store: Store) -> "Tally":
        rows, standing = terms.term_logs(store), union.standing(store)
        by_term: dict[str, set[int]] = {}
        for row in rows:
            by_term.setdefault(row.term_name, set()).add(row.log)
        answers = {row.log: standing[row.log] for row in rows}
        models = [model.name for model in kc_models.summaries(store)]
        return cls(answers, set(logs.students(store, answers)), by_term, set(terms.logs_of(store)), models)

    def changes(self, now: "Tally", marks: int, set_aside: int = 0) -> list[str]:
        """From this tally to a later one. Between them, `marks` were changed and `set_aside` answers went."""
        added = sum(now.answers.values()) - sum(self.answers.values()) + set_aside
        sentences = [f"Set aside {count(set_aside, 'earlier answer')}."] if set_aside else []
        if added:
            who = now.students - self.students if added > 0 else self.students - now.students
            students = f" and {count(len(who), 'student')}" if who else ""
            sentences.append(
                f"{'Added' if added > 0 else 'Took out'} {count(abs(added), 'answer')}{students}."
            )
        if marks:
            sentences.append(f"Changed the marks of {count(marks, 'answer')}.")
        if len(now.terms) > 1 and (len(now.terms) != len(self.terms) or now.in_use.isdisjoint(self.in_use)):
            used = [name for name, its in now.terms.items() if its <= now.in_use]
            sentences.append(f"The course has {len(now.terms)} terms: {listed(list(now.terms))}.")
            sentences.append(f"Scores use {listed(used)}.")
        return sentences + [
            f"The KC model {name} went with it." for name in self.models if name not in now.models
        ]


def on_responses(store: Store, was: Tally, added: Sequence[Source], marks: int) -> list[str]:
    """What became of the new files' answers."""
    now, own = Tally.of(store), {log.id: log for source in added for log in source.logs}
    aside = logs.aside(store)
    gone = sum(number for log, number in was.answers.items() if log in aside)
    sentences = was.changes(now, marks, gone)
    sizes = union.sizes(store)
    known = (
        sum(sizes[log] for log in own)
        - (sum(now.answers.values()) - sum(was.answers.values()) + gone)
        - marks
    )
    if known > 0:
        sentences.append(f"Counted {count(known, 'answer')} only once, since another file has the same.")
    if elsewhere := [name for name, its in now.terms.items() if its & own.keys() and not its <= now.in_use]:
        sentences.append(f"The answers in {listed(elsewhere)} are kept, but scores do not use that term.")
    for reason, number in terms.uncounted(store, own).items():
        sentences.append(f"Under the scoring rules, scores leave out {count(number, reason)}.")
    return sentences


def on_items(old: Holdings, new: Holdings) -> list[str]:
    notes, steps = [], new.steps()
    if moved := [item for item, step in old.steps().items() if item in steps and steps[item].key != step.key]:
        notes.append(f"Kept all work on {count(len(moved), 'item')} whose unit has changed.")
        if any(item in new.listed and new.listed[item].key != steps[item].key for item in moved):
            notes.append("Their Step IDs may have changed too: import a new KC export before you export.")
    return notes


def on_questions(store: Store, earlier_ids: Set[str], added: Sequence[Source]) -> list[str]:
    known, notes = questions.as_uploaded(store), []
    if replaced := len(earlier_ids - known.keys()):
        notes.append(f"The new questions replace {count(replaced, 'earlier question')} for the same items.")
    strays = sorted({key for source in added for key in source.raw_kcs} - known.keys())
    if known and strays:
        notes.append(
            f"The raw KCs of {count(len(strays), 'id')}, such as {strays[0]}, are unused until a "
            f"question has that id. This course's ids look like {next(iter(known))}."
        )
    return notes
