"""Raw KCs, kept apart by source and tied to the content they were made for."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import pyarrow as pa

from kcdash.digest import digest
from kcdash.domain.question import Question, RawKC
from kcdash.store import questions
from kcdash.store.cache import cached
from kcdash.store.database import Store

Extractor = Literal["builtin", "openai", "chatbot", "file"]
Lines = Mapping[str, Sequence[RawKC]]


class Extracted(NamedTuple):
    """What one source says of one question."""

    source: Extractor
    question: str
    recipe: str  # JSON
    raw_kcs: tuple[RawKC, ...]
    outdated: bool  # the question has changed since


@cached
def entries(store: Store) -> list[Extracted]:
    """Those of questions that exist, the one chosen last at the end."""
    known = questions.load(store)
    return [
        Extracted(
            source,
            question,
            recipe,
            tuple(RawKC(question, *component) for component in json.loads(components)),
            content is not None and content != _content(source, known[question]),
        )
        for source, question, content, recipe, components in store.rows(
            "SELECT source, question, content, recipe, components FROM raw_kcs ORDER BY turn"
        )
        if question in known
    ]


@cached
def in_use(store: Store) -> dict[str, Extracted]:
    latest = {entry.question: entry for entry in entries(store) if not entry.outdated}
    return {question: latest[question] for question in questions.load(store) if question in latest}


@cached
def load(store: Store) -> dict[str, tuple[RawKC, ...]]:
    """The current raw KCs by question id, each question's in the order they were extracted."""
    return {question: entry.raw_kcs for question, entry in in_use(store).items()}


def save(
    store: Store,
    recipe: Mapping[str, Any],
    lines: Lines,
    made_for: Mapping[str, Question],
    *,
    in_front: bool = True,
) -> None:
    """Replace what the same extractor said before. Unless in front, they serve only where no others do."""
    source, filled = recipe["extractor"], {question: kcs for question, kcs in lines.items() if kcs}
    if not filled:
        return
    new = pa.table(
        {
            "question": list(filled),
            "content": pa.array([_content(source, made_for.get(name)) for name in filled], pa.string()),
            "components": [
                json.dumps([(kc.name, kc.description) for kc in dict.fromkeys(kcs)])
                for kcs in filled.values()
            ],
        }
    )
    with store.write() as db:
        db.register("new_raw_kcs", new)
        db.execute(
            "INSERT OR REPLACE INTO raw_kcs SELECT ?, question, content, ?, ?, components FROM new_raw_kcs",
            [source, _next_turn(store) if in_front else 0, json.dumps(recipe)],
        )


def save_imported(store: Store, lines: Lines) -> None:
    """Save a raw-KC file's lines, and tie earlier lines to questions that have arrived since."""
    with store.write():
        save(store, {"extractor": "file"}, lines, {})
        waiting = store.rows(
            "SELECT question FROM raw_kcs WHERE content IS NULL AND question IN (SELECT id FROM questions)"
        )
        if waiting:
            confirm(store, "file", [question for (question,) in waiting])


def confirm(store: Store, source: Extractor, question_ids: Sequence[str]) -> None:
    """Record that a source's raw KCs fit these questions as they are now."""
    known = questions.load(store)
    contents = [_content(source, known.get(question)) for question in question_ids]
    with store.write() as db:
        db.register("fits", pa.table({"question": question_ids, "content": pa.array(contents, pa.string())}))
        db.execute(
            "UPDATE raw_kcs SET content = fits.content FROM fits "
            "WHERE source = ? AND raw_kcs.question = fits.question",
            [source],
        )


def prefer(store: Store, source: Extractor) -> None:
    """Use this source's raw KCs wherever it has some."""
    with store.write() as db:
        db.execute("UPDATE raw_kcs SET turn = ? WHERE source = ?", [_next_turn(store), source])


def _next_turn(store: Store) -> int:
    return store.rows("SELECT coalesce(max(turn), 0) + 1 FROM raw_kcs")[0][0]


def _content(source: Extractor, question: Question | None) -> str | None:
    if question is None:
        return None
    if source == "builtin" and (read := [p.picture_text for p in question.parts() if p.picture_text]):
        return digest(question.digest, read)
    if source != "file":
        return question.digest
    # A file's author saw the real question, so a transcript or picture added here changes nothing.
    words = [part.text for part in question.parts() if part.kind == "text"]
    return None if question.names_only else digest(words, question.focus, question.answer)
