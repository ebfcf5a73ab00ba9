"""A course's questions: adding them, linking them to items, and transcribing their recordings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from kcdash.content import speech
from kcdash.content.matching import Matcher
from kcdash.content.merging import from_names, merged
from kcdash.digest import digest
from kcdash.domain.kc_model import KCModel
from kcdash.domain.question import Question
from kcdash.errors import KcdashError
from kcdash.progress import Progress, silent
from kcdash.store import items, kc_models, questions, settings
from kcdash.store.database import Store, derived

if TYPE_CHECKING:
    from kcdash.content.reading import ContentBundle

TABLE_RECIPE = {"source": "question table"}


class Matching(NamedTuple):
    """How much of a course has real content. A stand-in made from names is no match."""

    items: int
    responses: int
    questions: int
    unused_questions: int
    unmatched: pd.DataFrame  # by item id, most responses first: problem, step, responses, reason, candidates

    @property
    def matched_items(self) -> int:
        return self.items - len(self.unmatched)

    @property
    def matched_responses(self) -> int:
        return self.responses - int(self.unmatched["responses"].sum())


class Content:
    def __init__(self, store: Store) -> None:
        self.store = store

    def questions(self) -> dict[str, Question]:
        return questions.load(self.store)

    def media(self, key: str) -> bytes:
        return questions.media(self.store, key)

    def add(self, bundle: "ContentBundle") -> None:
        """Store questions in place of any with the same ids. `relink` must follow."""
        with self.store.write():
            stored = list(questions.as_uploaded(self.store).values())
            if (updated := merged(stored, bundle.questions)) != stored:
                questions.replace_all(self.store, updated, bundle.media)

    def relink(self) -> None:
        """Match items to questions afresh, keeping links made by hand."""
        with self.store.write():
            stored = list(questions.as_uploaded(self.store).values())
            real = {question.id: question for question in stored if not question.names_only}
            if real:
                names = ((question.problem or question.id, question.step) for question in real.values())
                items.set_provisional(self.store, list(dict.fromkeys(names)))
            linked = self._link(real)
            wanted = list((real | {question.id: question for question in linked.values()}).values())
            if wanted != stored:
                questions.replace_all(self.store, wanted, {})
            questions.save_links(
                self.store,
                [(item, question.id, _prompt(question)) for item, question in sorted(linked.items())],
            )
            self._save_table_models(linked)

    def matching(self) -> Matching:
        return _matching(self.store)

    def likeliest_first(self, item: int) -> list[str]:
        """The ids of the questions that an unmatched item could be linked to."""
        problem, fitting = self.matching().unmatched.loc[item, ["problem", "candidates"]]
        used = set(questions.links(self.store).values())
        real = [question for question in self.questions().values() if not question.names_only]
        real.sort(key=lambda one: (one.id not in fitting, one.problem != problem, one.id in used))
        return [question.id for question in real]

    def hand_links(self) -> dict[int, str]:
        return questions.hand_links(self.store)

    def link(self, item_ids: Sequence[int], question: str | None) -> None:
        """Link items to a question by hand. None gives them back to automatic matching."""
        if question is not None and question not in self.questions():
            raise KcdashError(f'This course has no question "{question}".')
        if unknown := set(item_ids) - set(items.load(self.store).index):
            raise KcdashError(f"This course has no item {min(unknown)}.")
        with self.store.write():
            for item in item_ids:
                questions.save_hand_link(self.store, int(item), question)
            self.relink()

    @property
    def uses_names(self) -> bool:
        return settings.load(self.store, "names_only", False)

    def use_names(self, use: bool = True) -> None:
        """Let problem and step names stand in for missing questions, until real ones arrive."""
        with self.store.write():
            settings.save(self.store, "names_only", use)
            self.relink()

    def blank_table(self) -> bytes:
        """A question table as CSV, with a row to fill in for each item that has no question."""
        from kcdash.content.question_table import COLUMNS
        from kcdash.files.spreadsheet import csv_bytes

        names = self.matching().unmatched.sort_index()[["problem", "step"]].drop_duplicates()
        table = names.rename(columns={"problem": "Problem Name", "step": "Step Name"})
        return csv_bytes(table.reindex(columns=list(COLUMNS), fill_value=""))

    def missing_media(self) -> pd.DataFrame:
        """Each file or address that questions show but no upload held: file, kind, questions, example."""
        return _missing_media(self.store)

    @property
    def speech_size(self) -> str:
        sizes = {model: size for size, model in speech.MODELS.items()}
        model = questions.speech_model(self.store)
        return sizes.get(model, model)

    def set_speech_size(self, size: str) -> None:
        """One of Whisper's sizes, or the name or folder of any Whisper model."""
        questions.set_speech_model(self.store, speech.MODELS.get(size, size))

    def recordings(self) -> list[str]:
        return questions.recordings(self.questions().values())

    def untranscribed(self) -> int:
        return len(self._waiting_recordings())

    def transcribe(self, progress: Progress = silent) -> int:
        """Transcribe what the chosen model has not heard and nobody has corrected. Returns how many."""
        waiting, model = self._waiting_recordings(), questions.speech_model(self.store)
        if not waiting:
            return 0
        progress(0, "Loading the speech model")
        whisper = speech.Whisper(model)
        for done, key in enumerate(waiting):
            progress(done / len(waiting), f"Transcribing recording {done + 1:,} of {len(waiting):,}")
            questions.save_transcript(self.store, key, model, whisper.transcribe(self.media(key)))
        return len(waiting)

    def correct_transcript(self, key: str, text: str) -> None:
        questions.save_transcript(self.store, key, questions.INSTRUCTOR, text.strip())

    def _waiting_recordings(self) -> list[str]:
        done = questions.transcribed_by(self.store, questions.INSTRUCTOR, questions.speech_model(self.store))
        return [key for key in self.recordings() if key not in done]

    def _link(self, real: Mapping[str, Question]) -> dict[int, Question]:
        matcher, by_hand, uses_names = Matcher(real.values()), self.hand_links(), self.uses_names
        linked: dict[int, Question] = {}
        stand_ins: dict[str, Question] = {}
        for item, unit, problem, step in _rows(items.load(self.store), "unit", "problem", "step"):
            found = [real[by_hand[item]]] if by_hand.get(item) in real else matcher.candidates(problem, step)
            if len(found) == 1:
                linked[item] = found[0]
            elif uses_names:
                stand_in = from_names(unit, problem, step)
                linked[item] = stand_ins.setdefault(stand_in.id, stand_in)
        return linked

    def _save_table_models(self, linked: Mapping[int, Question]) -> None:
        """Make a human model of each `KC (name)` column, never over a model from elsewhere."""
        existing = {
            entry.name: kc_models.load(self.store, entry.name) for entry in kc_models.summaries(self.store)
        }
        for column in dict.fromkeys(name for question in linked.values() for name in question.labels):
            labels = {item: question.labels.get(column, ()) for item, question in linked.items()}
            other = existing.get(column)
            taken = other is not None and (other.origin != "human" or other.recipe != TABLE_RECIPE)
            model = KCModel.from_labels(f"{column} (question table)" if taken else column, labels)
            known = [existing[name].labels() for name in (column, model.name) if name in existing]
            if model.tags and model.labels() not in known:
                kc_models.save(self.store, replace(model, recipe=TABLE_RECIPE))


def _prompt(question: Question) -> str:
    passages = (question.shared, question.stem, *question.options)
    shown = [[(part.text, part.media or part.source) for part in passage] for passage in passages]
    return question.prompt or digest(shown)


def _rows(table: pd.DataFrame, *columns: str) -> Iterator[tuple]:
    return zip(table.index.tolist(), *(table[column].tolist() for column in columns), strict=True)


@derived("items", "responses", "questions", "links")
def _matching(store: Store) -> Matching:
    table, links = items.load(store), questions.links(store)
    real = {
        key: question for key, question in questions.as_uploaded(store).items() if not question.names_only
    }
    matched = [item for item, question in links.items() if question in real]
    unmatched = table.loc[~table.index.isin(matched), ["problem", "step", "responses"]]
    matcher, problems = Matcher(real.values()), {question.problem for question in real.values()}
    candidates, reasons = [], []
    for _, problem, step in _rows(unmatched, "problem", "step"):
        candidates.append([question.id for question in matcher.candidates(problem, step)])
        lacking = (
            "The problem has no question for this step"
            if problem in problems
            else "No question has this name"
        )
        reasons.append(f"{len(candidates[-1])} questions fit" if candidates[-1] else lacking)
    unmatched = unmatched.assign(reason=reasons, candidates=pd.Series(candidates, unmatched.index, object))
    return Matching(
        items=len(table),
        responses=int(table["responses"].sum()),
        questions=len(real),
        unused_questions=len(real.keys() - links.values()),
        unmatched=unmatched.sort_values("responses", ascending=False, kind="stable"),
    )


@derived("questions")
def _missing_media(store: Store) -> pd.DataFrame:
    uses = [
        (part.source, part.kind, question.id)
        for question in questions.as_uploaded(store).values()
        for part in question.parts()
        if part.missing
    ]
    by_file = pd.DataFrame(uses, columns=["file", "kind", "id"]).groupby(["file", "kind"], as_index=False)
    return by_file.agg(questions=("id", "nunique"), example=("id", "first"))
