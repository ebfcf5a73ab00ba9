"""Getting a course's raw KCs."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kcdash.errors import KcdashError
from kcdash.extraction import builtin
from kcdash.extraction.raw_kc_file import format_line, read_raw_kcs
from kcdash.files.sources import unpack
from kcdash.progress import Progress, silent
from kcdash.steps.embeddings import chosen_model, embed
from kcdash.store import questions, raw_kcs
from kcdash.store.database import Store


class Extraction:
    def __init__(self, store: Store) -> None:
        self.store = store

    def run_builtin(self, progress: Progress = silent, *, only_missing: bool = False) -> None:
        known = questions.load(self.store)
        found = builtin.extract(list(known.values()), lambda t: embed(self.store, t, progress=progress))
        done = raw_kcs.load(self.store) if only_missing else {}
        recipe = {"extractor": "builtin", "model": chosen_model(self.store)}
        raw_kcs.save(self.store, recipe, {q: kcs for q, kcs in found.items() if q not in done}, known)

    def ensure(self, progress: Progress = silent) -> None:
        if len(raw_kcs.load(self.store)) < len(questions.load(self.store)):
            self.run_builtin(progress, only_missing=True)

    def import_file(self, path: str | Path) -> None:
        with unpack([Path(path)]) as sources:
            lines = read_raw_kcs(sources[0])
        if lines is None:
            raise KcdashError(f"{path} is not a raw-KC file.")
        raw_kcs.save_imported(self.store, lines)

    def recipe(self) -> dict[str, Any]:
        recipes = Counter(entry.recipe for entry in raw_kcs.in_use(self.store).values())
        return json.loads(recipes.most_common(1)[0][0]) if recipes else {}

    def raw_kc_lines(self) -> Iterator[str]:
        return (format_line(*line) for line in raw_kcs.load(self.store).items())
