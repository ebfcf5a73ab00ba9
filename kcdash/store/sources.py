"""The files that were imported into a course."""

import json
from dataclasses import replace
from datetime import datetime
from operator import itemgetter
from typing import Any

from kcdash.domain.question import Question
from kcdash.domain.quiz import QuizQuestion
from kcdash.domain.source import ImportedModel, QuizRecord, Source, SourceLog, Times
from kcdash.domain.step import Step
from kcdash.store import logs, questions
from kcdash.store.cache import cached
from kcdash.store.database import Store

_OWN_COLUMNS = ("id", "name", "upload", "imported_at", "questions")
_BY_ITEM = ("listed", "step_ids", "spare_step_ids", "predecessors")


@cached
def load(store: Store) -> list[Source]:
    """Oldest first."""
    rows = store.rows("SELECT id, name, upload, imported_at, document, questions FROM sources ORDER BY id")
    found = [
        Source(number, name, upload, time, **_fields(json.loads(document)), questions=_questions(written))
        for number, name, upload, time, document, written in rows
    ]
    logs.describe(store, [log for source in found for log in source.logs])
    return found


def quiz_records(store: Store) -> dict[int, QuizRecord]:
    """By the id of each quiz's log."""
    return {log.id: log.quiz for source in load(store) for log in source.logs if log.quiz}


def uploaded_questions(store: Store) -> list[tuple[int, list[Question]]]:
    """The `upload` and `questions` of each source, the weakest first. Quicker than `load`.

    The texts in quiz results lead, by their last attempts. All others follow in the order of import.
    """
    rows = store.rows(
        """SELECT upload, questions, (
            SELECT max(latest) FROM logs
            WHERE is_quiz AND list_contains((document ->> '$.logs[*].id')::INTEGER[], logs.id))
        FROM sources WHERE questions <> '[]' ORDER BY id"""
    )
    every = [(upload, _questions(written), time or datetime.max) for upload, written, time in rows]
    return [
        (upload, [question for question in brought if question.from_results == from_results])
        for from_results, ordered in ((True, sorted(every, key=itemgetter(2))), (False, every))
        for upload, brought, _ in ordered
    ]


def save(store: Store, source: Source) -> None:
    """Store a source, in place of any with its id."""
    document = {name: value for name, value in vars(source).items() if name not in _OWN_COLUMNS}
    document["models"] = [_model_to_json(model) for model in source.models]
    document["logs"] = [_log_to_json(log) for log in source.logs]
    with store.write() as db:
        db.execute(
            "INSERT OR REPLACE INTO sources VALUES (?, ?, ?, ?, ?, ?)",
            [
                *(source.id, source.name, source.upload, source.imported_at),
                *(json.dumps(document), questions.to_json(source.questions)),
            ],
        )


def former_quizzes(store: Store) -> list[SourceLog]:
    """The quizzes of removed sources, with their steps, questions and times but no students."""
    found = []
    for (document,) in store.rows("SELECT DISTINCT document FROM former_quizzes ORDER BY document"):
        fields = json.loads(document)
        found.append(_log_from_json(fields))
        found[-1].times = Times(*(time and datetime.fromisoformat(time) for time in fields["times"]))
    return found


def delete(store: Store, source: Source) -> None:
    """Its quizzes become `former_quizzes`, without anything that a student chose."""
    with store.write() as db:
        for log in source.logs:
            if log.quiz:
                asked = {item: replace(one, chosen=()) for item, one in log.quiz.questions.items()}
                fields = _log_to_json(replace(log, quiz=replace(log.quiz, questions=asked)))
                document = json.dumps(fields | {"id": 0, "times": log.times}, default=datetime.isoformat)
                db.execute("INSERT INTO former_quizzes VALUES (?)", [document])
        db.execute("UPDATE logs SET set_aside_by = NULL WHERE set_aside_by = ?", [source.id])
        db.execute("DELETE FROM sources WHERE id = ?", [source.id])


def _questions(written: str) -> list[Question]:
    return [questions.from_json(fields) for fields in json.loads(written)]


def _fields(document: dict[str, Any]) -> dict[str, Any]:
    fields = {name: value for name, value in document.items() if value is not None}
    for name in _BY_ITEM:
        fields[name] = {int(item): value for item, value in fields.get(name, {}).items()}
    fields["listed"] = {item: Step(*names) for item, names in fields["listed"].items()}
    fields["logs"] = [_log_from_json(log) for log in fields.get("logs", ())]
    fields["models"] = [_model_from_json(model) for model in fields.get("models", ())]
    return fields


def _log_to_json(log: SourceLog) -> dict[str, Any]:
    """Its students and times have tables of their own."""
    fields: dict[str, Any] = {"id": log.id, "steps": log.steps}
    if log.quiz:
        asked = {item: vars(question) for item, question in log.quiz.questions.items()}
        fields["quiz"] = vars(log.quiz) | {"questions": asked}
    return fields


def _log_from_json(fields: dict[str, Any]) -> SourceLog:
    steps = {int(item): Step(*names) for item, names in fields["steps"].items()}
    log = SourceLog(fields["id"], steps)
    if quiz := fields.get("quiz"):
        asked = {int(item): _quiz_question(question) for item, question in quiz["questions"].items()}
        log.quiz = QuizRecord(**quiz | {"questions": asked})
    return log


def _quiz_question(fields: dict[str, Any]) -> QuizQuestion:
    tuples: dict[str, Any] = {name: tuple(value) for name, value in fields.items() if isinstance(value, list)}
    labels = {model: tuple(kcs) for model, kcs in fields["labels"].items()}
    return QuizQuestion(**{**fields, **tuples, "labels": labels})


def _model_to_json(model: ImportedModel) -> dict[str, Any]:
    """`kcs` and `tags` are laid out as in the table `kc_models`, so each name is written once."""
    ids: dict[str, int] = {}
    tags = {item: [ids.setdefault(kc, len(ids)) for kc in kcs] for item, kcs in model.labels.items()}
    kcs = {kc_id: {"name": kc, "description": model.descriptions.get(kc, "")} for kc, kc_id in ids.items()}
    return {"name": model.name, "kcs": kcs, "tags": tags, "logged": model.logged}


def _model_from_json(fields: dict[str, Any]) -> ImportedModel:
    names = {int(kc_id): kc["name"] for kc_id, kc in fields["kcs"].items()}
    return ImportedModel(
        fields["name"],
        {int(item): tuple(names[kc_id] for kc_id in kcs) for item, kcs in fields["tags"].items()},
        {kc["name"]: kc["description"] for kc in fields["kcs"].values() if kc["description"]},
        fields["logged"] and [tuple(kcs) for kcs in fields["logged"]],
    )
