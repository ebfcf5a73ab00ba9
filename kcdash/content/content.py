"""A course's questions: finding them, linking them to items, and transcribing their recordings."""

import re
import threading
from collections.abc import Mapping, Sequence

import pandas as pd

from kcdash.content import linking, speech
from kcdash.content.titles import question_titles
from kcdash.domain.question import Question
from kcdash.errors import KcdashError
from kcdash.progress import Progress, in_turn, silent
from kcdash.store import items, kc_models, questions, raw_kcs, settings
from kcdash.store.cache import cached
from kcdash.store.database import Store

# Each column of a question table, with the other headings that people give it.
TABLE_COLUMNS = {
    "Problem Name": ("Problem",),
    "Step Name": ("Step",),
    "Question": ("Question Text", "Questions"),
    "Options": ("Choices",),
    "Answer": ("Correct Answer", "Correct Option", "Correct Choice", "Answer Key"),
    "Hint": ("Hints",),
    "Feedback": (),
    "Image": ("Images",),
    "Audio": (),
}

_transcribing = threading.Lock()  # a second job would hear the same recordings again

# For `find_items`. Each is a column of booleans.
FILTERS = {
    "unmatched": "Without a question",
    "untagged": "Without a KC",
    "pictures": "With pictures",
    "recordings": "With recordings",
    "missing_media": "With missing media",
}


class Content:
    def __init__(self, store: Store) -> None:
        self.store = store

    def questions(self) -> dict[str, Question]:
        return questions.load(self.store)

    def titles(self) -> dict[str, str]:
        """What each question asks, in one line of plain text, by id."""
        return question_titles(self.store)

    def media(self, key: str) -> bytes:
        return questions.media(self.store, key)

    def matching(self) -> linking.Matching:
        return linking.matching(self.store)

    def find_items(
        self,
        words: str = "",
        *,
        unit: str | None = None,
        only: str | None = None,
        model: str | None = None,
        kc: int | None = None,
    ) -> pd.DataFrame:
        """Items that hold all the words, with their KCs in `model`. `only` is a key of `FILTERS`."""
        table = _searchable_with_kcs(self.store, model)
        keep = pd.Series(True, table.index)
        for word in words.casefold().split():
            keep &= table["searched"].str.contains(word, regex=False)
        if unit is not None:
            keep &= table["unit"] == unit
        if only is not None:
            keep &= table[only]
        if model is not None and kc is not None:
            keep &= table.index.isin(kc_models.load(self.store, model).items_of.get(kc, ()))
        return table.loc[keep, ["opening", "kcs", "error_rate", "responses", "problem", "step", "unit"]]

    def likeliest_first(self, item: int) -> list[str]:
        """The ids of the questions that an unmatched item could be linked to."""
        problem, fitting = self.matching().unmatched.loc[item, ["problem", "candidates"]]
        used = set(questions.links(self.store).values())
        real = list(linking.real_questions(self.questions()).values())
        real.sort(key=lambda one: (one.id not in fitting, one.problem != problem, one.id in used))
        return [question.id for question in real]

    def hand_links(self) -> dict[int, str]:
        return questions.hand_links(self.store)

    def link(self, item_ids: Sequence[int], question: str | None) -> None:
        """Link items to a question by hand. None gives them back to automatic matching."""
        self._link(dict.fromkeys(item_ids, question))

    def bank(self) -> list[str]:
        """The ids of the questions from banks and tables, in their files' order."""
        real = linking.real_questions(self.questions())
        return [key for key, question in real.items() if not question.from_results]

    def in_order(self, item: int, question: str) -> dict[int, str]:
        """Pair a quiz's items from this one on with the bank's questions from that one on."""
        steps, bank = items.steps(self.store), self.bank()
        if item not in steps or question not in bank:
            raise KcdashError(f'This course has no item {item}, or no uploaded question "{question}".')
        quiz = [one for one, step in steps.items() if step.hierarchy == steps[item].hierarchy]
        # A table's items stand in the order of the first student's answers, so their numbers say more.
        if len({re.sub(r"\d+", "", steps[one].problem) for one in quiz}) == 1:
            quiz.sort(key=lambda one: list(map(int, re.findall(r"\d+", steps[one].problem))))
        return dict(zip(quiz[quiz.index(item) :], bank[bank.index(question) :], strict=False))

    def link_in_order(self, item: int, question: str) -> None:
        """Link by hand all the pairs that `in_order` gives."""
        self._link(self.in_order(item, question))

    def _link(self, links: Mapping[int, str | None]) -> None:
        if missing := set(filter(None, links.values())) - self.questions().keys():
            raise KcdashError(f'This course has no question "{min(missing)}".')
        if unknown := links.keys() - items.steps(self.store).keys():
            raise KcdashError(f"This course has no item {min(unknown)}.")
        with self.store.write():
            for item, question in links.items():
                questions.save_hand_link(self.store, int(item), question)
            linking.relink(self.store)

    @property
    def uses_names(self) -> bool:
        return settings.load(self.store, linking.NAMES_ONLY, False)

    def use_names(self, use: bool = True) -> None:
        """Let problem and step names stand in for missing questions, until real ones arrive."""
        with self.store.write():
            settings.save(self.store, linking.NAMES_ONLY, use)
            linking.relink(self.store)

    def blank_table(self) -> bytes:
        """A question table as CSV, with a row to fill in for each item that has no question."""
        from kcdash.spreadsheet import csv_bytes

        names = self.matching().unmatched.sort_index()[["problem", "step"]].drop_duplicates()
        table = names.rename(columns={"problem": "Problem Name", "step": "Step Name"})
        return csv_bytes(table.reindex(columns=list(TABLE_COLUMNS), fill_value=""))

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
        return len(self._unheard(questions.speech_model(self.store)))

    def transcribe(self, size: str | None = None, *, progress: Progress = silent) -> int:
        """Transcribe what the model has not heard and nobody has corrected. Returns how many."""
        size = size or self.speech_size
        model = speech.MODELS.get(size, size)
        with in_turn(_transcribing, progress, "Waiting for recordings to be transcribed"):
            if waiting := self._unheard(model):
                progress(0, "Loading the speech model")
                whisper = speech.Whisper(model)
            # Only now, so that a mistyped name is not remembered.
            if size != self.speech_size:
                self.set_speech_size(size)
            for done, key in enumerate(waiting):
                progress(done / len(waiting), f"Transcribing recording {done + 1:,} of {len(waiting):,}")
                questions.save_transcript(self.store, key, model, whisper.transcribe(self.media(key)))
        return len(waiting)

    def correct_transcript(self, key: str, text: str) -> None:
        """An empty text withdraws the correction, which brings back what Whisper heard."""
        questions.save_transcript(self.store, key, questions.INSTRUCTOR, text.strip())

    def _unheard(self, model: str) -> list[str]:
        done = questions.transcribed_by(self.store, questions.INSTRUCTOR, model)
        return [key for key in self.recordings() if key not in done]


@cached
def _missing_media(store: Store) -> pd.DataFrame:
    uses = [
        (part.source, part.kind, question.id)
        for question in questions.as_uploaded(store).values()
        for part in question.parts()
        if part.missing
    ]
    by_file = pd.DataFrame(uses, columns=["file", "kind", "id"]).groupby(["file", "kind"], as_index=False)
    return by_file.agg(questions=("id", "nunique"), example=("id", "first"))


@cached
def _searchable_with_kcs(store: Store, model: str | None) -> pd.DataFrame:
    table = _searchable_items(store)
    labels = kc_models.load(store, model).labels() if model is not None else {}
    kcs = pd.Series(["; ".join(labels.get(item, ())) for item in table.index.tolist()], table.index, str)
    return table.assign(kcs=kcs, untagged=kcs == "", searched=table["searched"] + " " + kcs.str.casefold())


@cached
def _searchable_items(store: Store) -> pd.DataFrame:
    table, known, extracted = items.load(store), questions.load(store), raw_kcs.load(store)
    titles = question_titles(store)
    blank = Question("", (), names_only=True)
    shown = [known.get(key, blank) for key in table["question"]]
    media = [{"missing" if part.missing else part.kind for part in one.parts()} for one in shown]
    texts = [
        " ".join(
            [
                one.answer,
                *(part.words for part in one.parts()),
                *(kc.name for kc in extracted.get(one.id, ())),
            ]
        )
        for one in shown
    ]
    names = table["problem"] + " " + table["step"] + " "
    return table.assign(
        opening=[titles.get(one.id, "") for one in shown],
        searched=(names + pd.Series(texts, table.index, str)).str.casefold(),
        unmatched=[one.names_only for one in shown],
        pictures=["image" in kinds for kinds in media],
        recordings=["audio" in kinds for kinds in media],
        missing_media=["missing" in kinds for kinds in media],
    ).astype(dict.fromkeys(FILTERS.keys() - {"untagged"}, bool))
