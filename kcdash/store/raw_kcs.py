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

Extractor = Literal["builtin", "openai", "chatbot", "file", "list"]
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
    source, filled = recipe["extractor"], as_stored(lines)
    if not filled:
        return
    new = pa.table(
        {
            "question": list(filled),
            "content": pa.array([_content(source, made_for.get(name)) for name in filled], pa.string()),
            "components": list(filled.values()),
        }
    )
    with store.write() as db:
        db.register("new_raw_kcs", new)
        db.execute(
            "INSERT OR REPLACE INTO raw_kcs SELECT ?, question, content, ?, ?, components FROM new_raw_kcs",
            [source, _next_precedence(store) if in_front else 0, json.dumps(recipe)],
        )


def as_stored(lines: Lines) -> dict[str, str]:
    """The JSON of each question that has raw KCs."""
    return {
        question: json.dumps(
            [
                [kc.name, kc.description] + ([] if kc.topic is None else [kc.topic])
                for kc in dict.fromkeys(kcs)
            ]
        )
        for question, kcs in lines.items()
        if kcs
    }


def save_imported(store: Store, lines: Lines) -> dict[str, list[Any]]:
    """Save a raw-KC file's lines. Returns the rows that they replace, for `withdraw`."""
    with store.write():
        displaced = {question: row for question, row in _from_files(store).items() if lines.get(question)}
        save(store, {"extractor": "file"}, lines, {})
        tie_to_questions(store)
    return displaced


def withdraw(store: Store, stored: Mapping[str, str], displaced: Mapping[str, Sequence[Any]]) -> None:
    """Take out a file's lines, unless others have replaced them since, and put back what they displaced."""
    gone = [question for question, row in _from_files(store).items() if stored.get(question) == row[-1]]
    if not gone:
        return
    with store.write() as db:
        db.execute(
            "DELETE FROM raw_kcs WHERE source = 'file' AND question IN (SELECT unnest(?::VARCHAR[]))", [gone]
        )
        db.insert(
            "raw_kcs",
            [("file", question, *displaced[question]) for question in gone if question in displaced],
        )


def are_in_front(store: Store, stored: Mapping[str, str]) -> bool:
    """Whether saving these lines of a file again would change nothing."""
    rows = store.rows("SELECT question, source, components, content FROM raw_kcs ORDER BY turn")
    known = questions.load(store) if stored else {}
    latest = {
        question: (source, components, content == _content("file", known.get(question)))
        for question, source, components, content in rows
        if question in stored
    }
    return all(latest.get(question) == ("file", components, True) for question, components in stored.items())


def tie_to_questions(store: Store) -> None:
    """A file's lines belong to the first question of their id, and wait for another once that is removed."""
    with store.write() as db:
        exists = "question IN (SELECT id FROM questions)"
        if waiting := store.rows(f"SELECT question FROM raw_kcs WHERE content IS NULL AND {exists}"):
            confirm(store, "file", [question for (question,) in waiting])
        orphans = f"source = 'file' AND content IS NOT NULL AND NOT {exists}"
        if store.rows(f"SELECT 1 FROM raw_kcs WHERE {orphans} LIMIT 1"):
            db.execute(f"UPDATE raw_kcs SET content = NULL WHERE {orphans}")


def _from_files(store: Store) -> dict[str, list[Any]]:
    rows = store.rows("SELECT question, content, turn, recipe, components FROM raw_kcs WHERE source = 'file'")
    return {question: row for question, *row in rows}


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
        db.execute("UPDATE raw_kcs SET turn = ? WHERE source = ?", [_next_precedence(store), source])


def delete(store: Store, source: Extractor) -> None:
    """Forget all that a source has said."""
    with store.write() as db:
        db.execute("DELETE FROM raw_kcs WHERE source = ?", [source])


def _next_precedence(store: Store) -> int:
    """A value of the column `turn` that puts raw KCs in front of all others."""
    return store.rows("SELECT coalesce(max(turn), 0) + 1 FROM raw_kcs")[0][0]


def _content(source: Extractor, question: Question | None) -> str | None:
    if question is None:
        return None
    if source == "builtin" and (read := [p.picture_text for p in question.parts() if p.picture_text]):
        return digest(question.digest, read)
    if source != "file" or question.inferred_options:
        return question.digest
    # A file's author saw the real question, so a transcript or picture added here changes nothing.
    words = [part.text for part in question.parts() if part.kind == "text"]
    return None if question.names_only else digest(words, question.focus, question.answer)
