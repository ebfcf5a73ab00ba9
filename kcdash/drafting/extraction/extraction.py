"""Getting a course's raw KCs: by the built-in extractor, from a language model or from a file."""

import json
from collections import Counter
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from kcdash.content.texts import question_texts
from kcdash.digest import digest
from kcdash.domain.question import RawKC
from kcdash.drafting.extraction.language_model import LanguageModel, transcribe_first
from kcdash.drafting.extraction.prompts import DEFAULT_PROMPT, Prompt
from kcdash.embeddings import embeddings
from kcdash.errors import KcdashError
from kcdash.importing.files.uploads import unpack
from kcdash.importing.formats.json_lines import format_line, read_raw_kcs
from kcdash.llm.endpoint import Endpoint, Usage
from kcdash.progress import Progress, silent
from kcdash.store import questions, raw_kcs, replies, settings
from kcdash.store.cache import cached
from kcdash.store.database import Store
from kcdash.store.raw_kcs import Extractor
from kcdash.words import count

SOURCE_NAMES: dict[Extractor, str] = {
    "builtin": "the built-in extractor",
    "openai": "a language model",
    "chatbot": "a chatbot",
    "file": "a file",
    "list": "the skill list",
}
_PHRASELESS = "questions without key phrases"  # trying them again would reread the whole course
UNREADABLE = (
    "The questions have no words or formulas that tell them apart, so no KCs were drafted. Add their text in "
    "a question table, type what their pictures say on the Questions page, or use a language model that sees "
    "pictures."
)


class Status(NamedTuple):
    questions: int
    raw_kcs: int
    in_use: Counter[Extractor]  # questions by the source of their raw KCs
    spare: Counter[Extractor]  # questions for which a source's raw KCs are kept, but not in use
    outdated: list[str]  # questions that have changed since their raw KCs were paid for or imported

    @property
    def sentence(self) -> str:
        sources = " and ".join(
            SOURCE_NAMES[source] + (f" ({count(number, 'question')})" if len(self.in_use) > 1 else "")
            for source, number in self.in_use.most_common()
        )
        covered = f"{self.in_use.total():,} of {self.questions:,} questions have raw KCs"
        return f"{covered}: {self.raw_kcs:,} in all, from {sources}." if sources else f"{covered}."


class Extraction:
    def __init__(self, store: Store) -> None:
        self.store = store

    def status(self) -> Status:
        return _status(self.store)

    def raw_kcs(self) -> dict[str, tuple[RawKC, ...]]:
        return raw_kcs.load(self.store)

    def raw_kc_lines(self) -> Iterator[str]:
        """The raw-KC file, each line with its line break."""
        return (format_line(*line) for line in self.raw_kcs().items())

    def recipe(self, among: Collection[str] = ()) -> dict[str, Any]:
        """How most raw KCs of these questions, or of all, were made: the extractor, any model and prompt."""
        in_use = raw_kcs.in_use(self.store)
        recipes = Counter(in_use[question].recipe for question in among or in_use)
        return json.loads(recipes.most_common(1)[0][0]) if recipes else {}

    def run_builtin(self, progress: Progress = silent) -> None:
        """Use key phrases for every question. Other raw KCs are kept, and `use` brings them back."""
        self._builtin(progress, only_missing=False)

    def ensure(self, progress: Progress = silent) -> None:
        """Give key phrases to the questions that have no raw KCs."""
        if not self.raw_kcs() or self._missing() - set(settings.load(self.store, _PHRASELESS, [])):
            self._builtin(progress, only_missing=True)
            settings.save(self.store, _PHRASELESS, sorted(self._missing()))

    def import_file(self, path: str | Path) -> list[str]:
        """Use a raw-KC file. Returns its ids that match no question."""
        with unpack([Path(path)]) as sources:
            lines = {name: kcs for source in sources for name, kcs in (read_raw_kcs(source) or {}).items()}
        if not any(lines.values()):
            raise KcdashError(
                f'{Path(path).name} holds no raw KCs: each line needs an "id" and "knowledge_components".'
            )
        known = questions.load(self.store)
        unknown = [name for name in lines if name not in known]
        if known and len(unknown) == len(lines):
            raise KcdashError(
                f"No id in {Path(path).name} is a question of this course: "
                f"the file has ids like {unknown[0]}, the course like {next(iter(known))}."
            )
        raw_kcs.save_imported(self.store, lines)
        return unknown

    def use(self, source: Extractor) -> None:
        """Go back to a source's stored raw KCs, wherever it has some."""
        raw_kcs.prefer(self.store, source)

    def keep_outdated(self) -> None:
        """Accept that paid and imported raw KCs still fit the questions that have changed since."""
        outdated = _outdated(self.store)
        with self.store.write():
            for source in dict.fromkeys(entry.source for entry in outdated):
                raw_kcs.confirm(self.store, source, [e.question for e in outdated if e.source == source])

    @property
    def prompt(self) -> Prompt:
        return Prompt(*settings.load(self.store, "prompt", Prompt()))

    def set_prompt(self, task: str, course: str = "") -> None:
        settings.save(self.store, "prompt", Prompt(task.strip() or DEFAULT_PROMPT, course.strip()))

    def language_model(self, endpoint: Endpoint) -> LanguageModel:
        return LanguageModel(self.store, endpoint, self.prompt)

    def usage(self) -> Usage:
        return replies.usage(self.store)

    def batch_addresses(self) -> set[str]:
        """The endpoints at which batches wait to be collected."""
        return {batch.base_url for batch in replies.batches(self.store)}

    def _missing(self) -> set[str]:
        """A digest of each question without raw KCs, with the text of its pictures and recordings."""
        done, known = self.raw_kcs(), questions.load(self.store)
        texts = zip(known, question_texts(self.store), strict=True)
        return {digest(key, known[key].digest, text) for key, text in texts if key not in done}

    def _builtin(self, progress: Progress, *, only_missing: bool) -> None:
        from kcdash.drafting.key_phrases import builtin

        progress = transcribe_first(self.store, progress)
        known, model = questions.load(self.store), embeddings.Embeddings(self.store).model
        if embeddings.is_paid(model):
            model = embeddings.Embeddings(self.store).automatic_model
        embed = partial(embeddings.embed, self.store, model=model, progress=progress)
        found = builtin.extract(list(known.values()), embed)
        done = self.raw_kcs() if only_missing else {}
        if not done and not any(found.values()):
            raise KcdashError(UNREADABLE)
        lines = {question: kcs for question, kcs in found.items() if question not in done}
        raw_kcs.save(
            self.store, {"extractor": "builtin", "model": model}, lines, known, in_front=not only_missing
        )


@cached
def _status(store: Store) -> Status:
    in_use = raw_kcs.in_use(store)
    current = Counter(entry.source for entry in in_use.values())
    return Status(
        questions=len(questions.load(store)),
        raw_kcs=sum(len(entry.raw_kcs) for entry in in_use.values()),
        in_use=current,
        spare=Counter(entry.source for entry in raw_kcs.entries(store) if not entry.outdated) - current,
        outdated=[entry.question for entry in _outdated(store)],
    )


def _outdated(store: Store) -> list[raw_kcs.Extracted]:
    """Paid or imported raw KCs that would be in use, had their question not changed."""
    chosen = {entry.question: entry for entry in raw_kcs.entries(store)}
    return [entry for entry in chosen.values() if entry.outdated and entry.source != "builtin"]
