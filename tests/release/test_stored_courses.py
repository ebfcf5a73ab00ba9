"""Each released format has a course in `courses/`, cut from the sample, with what it held beside it."""

import gzip
import json
from pathlib import Path

import pytest

from kcdash import Course
from kcdash.store.migrations import FORMAT_VERSION

FOLDER = Path(__file__).with_name("courses")


def contents(course):
    questions = course.content.questions().values()
    media = {part.media for question in questions for part in question.parts() if part.media}
    models = {name: course.model(name) for name in course.info()["models"]}
    return {
        "info": course.info(),
        "error_rates": course.items().error_rate.round(4).tolist(),
        "questions": {question.id: [part.text for part in question.parts()] for question in questions},
        "media_sizes": sorted(len(course.content.media(key)) for key in media),
        "raw_kcs": {key: [raw.name for raw in found] for key, found in course.extraction.raw_kcs().items()},
        "labels": {name: list(map(list, model.labels().values())) for name, model in models.items()},
        "approved": {
            name: [kc.name for kc in model.kcs.values() if kc.approved] for name, model in models.items()
        },
        "history": [[entry.summary, entry.undone] for entry in course.studio("Generated edited").history],
        "sources": [[source.name, source.responses, source.questions] for source in course.sources()],
        "terms": course.basis(),
        "topics": {name: [topic.name for topic in model.topics.values()] for name, model in models.items()},
        "shaped": [name for name, model in models.items() if model.shaped],
    }


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_released_course_opens_whole(version, tmp_path):
    path = tmp_path / "old.duckdb"
    path.write_bytes(gzip.decompress((FOLDER / f"format_{version}.duckdb.gz").read_bytes()))
    course = Course(path)
    held = json.loads((FOLDER / f"format_{version}.json").read_text(encoding="utf-8"))
    assert {name: value for name, value in contents(course).items() if name in held} == held
    assert 0.3 < course.scores.verdict("Generated").rmse < 0.55
    studio = course.studio("Generated edited")
    studio.redo()
    while studio.can_undo:
        studio.undo()
    assert (studio.model.kcs, studio.model.tags) == (
        course.model("Generated").kcs,
        course.model("Generated").tags,
    )


def test_a_format_1_model_keeps_its_broad_topics_as_tags_and_says_that_it_was_tuned(tmp_path):
    path = tmp_path / "old.duckdb"
    path.write_bytes(gzip.decompress((FOLDER / "format_1.duckdb.gz").read_bytes()))
    course = Course(path)
    model = course.model("Generated")
    assert all(names[-1].startswith("Topic: ") for names in model.labels().values())
    assert (model.topics, model.seen_items) == ({}, set(course.items().index))
    assert course.scores.verdict("Generated edited").caveat
