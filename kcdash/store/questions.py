"""Questions, their media and transcripts, and their links to items."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from kcdash.domain.question import OliInput, Part, Passage, Question
from kcdash.store import media as stored_media
from kcdash.store import settings
from kcdash.store.cache import cached
from kcdash.store.database import Store

INSTRUCTOR = "instructor"
DEFAULT_SPEECH_MODEL = "openai/whisper-base"
# An empty correction is a withdrawn one.
_TRANSCRIPTS = f"FROM transcripts WHERE NOT (author = '{INSTRUCTOR}' AND text = '')"


@cached
def load(store: Store) -> dict[str, Question]:
    """Every question by id, in the order of upload, with its transcripts and the text in its pictures."""
    heard = transcripts(store)

    def transcribed(part: Part) -> Passage:
        if part.media not in heard:
            return (part,)
        words = heard[part.media]
        return (replace(part, text=words) if part.kind == "audio" else replace(part, picture_text=words),)

    return {
        question.id: question.with_parts(transcribed)
        if any(part.media in heard for part in question.parts())
        else question
        for question in as_uploaded(store).values()
    }


@cached
def as_uploaded(store: Store) -> dict[str, Question]:
    rows = store.rows("SELECT id, document FROM questions ORDER BY position")
    return {question_id: from_json(json.loads(document)) for question_id, document in rows}


def replace_all(store: Store, questions: Sequence[Question], new_media: Mapping[str, bytes]) -> None:
    """Give the course exactly these questions."""
    rows = [
        (question.id, position, question.names_only, to_json(question))
        for position, question in enumerate(questions)
    ]
    with store.write() as db:
        db.refill("questions", rows)
        stored_media.add(store, new_media)


def media(store: Store, key: str) -> bytes:
    return stored_media.load(store, key)


def recordings(questions: Iterable[Question]) -> list[str]:
    """The media keys of the questions' audio, each once."""
    parts = (part for question in questions for part in question.parts())
    return list(dict.fromkeys(part.media for part in parts if part.kind == "audio" and part.media))


def speech_model(store: Store) -> str:
    return settings.load(store, "speech_model", DEFAULT_SPEECH_MODEL)


def set_speech_model(store: Store, model: str) -> None:
    settings.save(store, "speech_model", model)


def transcripts(store: Store) -> dict[str, str]:
    """Each recording's or picture's best words: a correction, else the chosen model's, else another's."""
    return dict(
        store.rows(
            f"SELECT media, text {_TRANSCRIPTS} ORDER BY author = ?, author = ?, author",
            INSTRUCTOR,
            speech_model(store),
        )
    )


def transcribed_by(store: Store, *authors: str) -> set[str]:
    return {key for key, author in store.rows(f"SELECT media, author {_TRANSCRIPTS}") if author in authors}


def save_transcript(store: Store, key: str, author: str, text: str) -> None:
    with store.write() as db:
        db.execute("INSERT OR REPLACE INTO transcripts VALUES (?, ?, ?)", [key, author, text])


@cached
def links(store: Store) -> dict[int, str]:
    """Each linked item's question id."""
    return dict(store.rows("SELECT item, question FROM links ORDER BY item"))


def save_links(store: Store, rows: Sequence[tuple[int, str, str]]) -> None:
    """Replace the links with rows of item, question and prompt."""
    if store.rows("SELECT item, question, prompt FROM links ORDER BY item") != sorted(rows):
        with store.write() as db:
            db.refill("links", rows)


def hand_links(store: Store) -> dict[int, str]:
    return dict(store.rows("SELECT item, question FROM hand_links"))


def save_hand_link(store: Store, item: int, question: str | None) -> None:
    with store.write() as db:
        db.execute("DELETE FROM hand_links WHERE item = ?", [item])
        if question is not None:
            db.execute("INSERT INTO hand_links VALUES (?, ?)", [item, question])


def to_json(value: Question | Sequence[Question]) -> str:
    return json.dumps(value, default=_fields)


def _fields(value: Question | Part | OliInput) -> dict[str, Any]:
    """Only what differs from the defaults, which halves the time to load a large course."""
    return {
        name: field
        for name, field in vars(value).items()
        if name in value.__dataclass_fields__ and field != value.__dataclass_fields__[name].default
    }


def from_json(fields: dict[str, Any]) -> Question:
    def passage(parts: Iterable[dict[str, Any]]) -> Passage:
        return tuple(Part(**part) for part in parts)

    return Question(
        **{
            **fields,
            "stem": passage(fields["stem"]),
            "shared": passage(fields.get("shared", ())),
            "options": tuple(map(passage, fields.get("options", ()))),
            "labels": {model: tuple(names) for model, names in fields["labels"].items()},
            "oli": OliInput(**fields["oli"]) if "oli" in fields else None,
            "step_names": tuple(fields.get("step_names", ())),
        }
    )
