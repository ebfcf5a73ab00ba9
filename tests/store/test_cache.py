"""No result outlives a change to one of its inputs, and none is computed twice without one."""

import re
import shutil
import threading
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import kcdash
from kcdash import Course, KcdashError
from kcdash.curation import edits
from kcdash.digest import fingerprint
from kcdash.domain.kc_model import KCModel
from kcdash.domain.question import Part, Question
from kcdash.embeddings import local_encoder
from kcdash.store import cache, encoding, questions, settings, tracking
from kcdash.store.cache import cached, stored
from tests.support.content import table
from tests.support.simulate import write_student_step
from tests.support.sources import export
from tests.support.wordy_course import SUBJECTS, bag_of_words

RESULTS = {
    "info": lambda course: (course.info(), course.simulated),
    "items": lambda course: (course.items(), course.content.find_items(model="Mine edited")),
    "content": lambda course: (course.content.matching(), course.content.missing_media()),
    "extraction": lambda course: (course.extraction.status(), course.extraction.raw_kcs()),
    "models": lambda course: [course.model(model.name) for model in course.models()],
    "draft": lambda course: course.clusters.model_at(8),
    "k": lambda course: (course.clusters.recommendation(), course.clusters.transfer_lines()),
    "map": lambda course: course.atlas().points,
    "scores": lambda course: course.scores.compare(["Mine edited"], ["transfer"]),
    "verdict": lambda course: course.scores.verdict("Mine edited").summary,
    "curves": lambda course: course.scores.curves("Mine edited"),
    "effect": lambda course: course.studio("Mine edited").effect(),
    "queue": lambda course: course.review("Mine edited").queue(),
    "suggestions": lambda course: course.review("Mine edited").suggestions(),
    "report": lambda course: course.report("Mine edited"),
}


def new_outcomes(build):
    answers = build.simulated.responses
    flipped = replace(answers, correct=np.where(answers.item % 3, answers.correct, 1 - answers.correct))
    build.course.import_files([write_student_step(build.folder / "new.txt", flipped, [])], same_quiz=True)


def new_question(build):
    (build.folder / "new.csv").write_bytes(table(("Problem Name", "Question"), ("q0", "Name a chord?")))
    build.course.import_files([build.folder / "new.csv"])


def new_model(build):
    labels = {item: [f"Part {item % 5}"] for item in build.course.items().index}
    build.course.add_model(KCModel.from_labels("Fifths", labels))


def edit(build, make):
    studio = build.course.studio("Mine edited")
    studio.apply(make(*list(studio.model.kcs)[:2]))


# Each change, with some results that it must reach.
CHANGES = [
    (new_outcomes, {"items", "scores", "curves", "effect", "report"}),
    (new_question, {"items", "extraction", "draft", "map", "report"}),
    (lambda build: build.course.content.link([1], "q2"), {"items", "content"}),
    (lambda build: build.add(SUBJECTS * 8, wording="Using"), {"extraction", "draft", "map", "report"}),
    (lambda build: build.course.extraction.run_builtin(), {"extraction", "map", "report"}),
    (lambda build: build.course.clusters.set_aside(build.course.clusters.points().raw_kc[:9], True), {"map"}),
    (lambda build: build.course.clusters.configure(method="paper"), {"draft", "map"}),
    (lambda build: build.course.embeddings.choose("reversed"), {"draft", "map"}),
    (new_model, {"info", "models", "suggestions"}),
    (partial(edit, make=lambda a, b: edits.Merge((a, b))), {"scores", "effect", "curves", "report"}),
    (partial(edit, make=lambda a, _: edits.Rename(a, "Multiple choice format")), {"items", "queue"}),
    (
        lambda build: (review := build.course.review("Mine edited")).dismissed.add(review.queue()[0]),
        {"queue"},
    ),
    (lambda build: build.course.studio("Mine edited").undo(), {"models", "report"}),
]


def shown(value):
    with (
        pd.option_context("display.max_rows", None, "display.max_columns", None, "display.width", None),
        np.printoptions(precision=6, threshold=10**6),
    ):
        return re.sub(r"(\.\d{6})\d+", r"\1", repr(value))


def afresh(course, folder):
    """A copy that remembers nothing."""
    course.close()
    folder.mkdir()
    copy = Course(shutil.copy(course.path, folder))
    with copy.store.write() as db:
        db.execute("DELETE FROM results")
    if not copy.embeddings.approved:
        copy.embeddings.choose(copy.embeddings.model)
    return copy


def test_each_change_reaches_every_result_that_it_should(build, tmp_path, monkeypatch):
    monkeypatch.setattr(
        local_encoder,
        "encode",
        lambda model, texts, edition: bag_of_words(
            model, [text[::-1] if model == "reversed" else text for text in texts]
        ),
    )
    course = build.with_students()
    studio = course.studio(course.clusters.generate(8, "Mine").name)
    studio.apply(edits.Merge(tuple(studio.model.kcs)[:2]))

    def run(course):
        course.lay_out_map()
        watches = {name: course.watch() for name in RESULTS}
        return watches, {name: shown(watches[name].run(work, course)) for name, work in RESULTS.items()}

    watches, before = run(course)
    for number, (change, expected) in enumerate(CHANGES):
        change(build)
        outdated = {name for name, watch in watches.items() if watch.outdated()}
        watches, now = run(course)
        assert now == run(afresh(course, tmp_path / str(number)))[1]
        changed = {name for name in RESULTS if now[name] != before[name]}
        assert changed <= outdated, f"change {number}: a finished job would have been shown again"
        assert expected <= outdated, f"change {number}"
        assert changed, f"change {number}"
        before = now


def test_nothing_reads_the_course_untracked():
    sources = {path: path.read_text() for path in Path(kcdash.__file__).parent.rglob("*.py")}
    users = {path.name for path, text in sources.items() if re.search(r"\.untracked\b|\bmemos\b", text)}
    assert users == {"database.py", "cache.py"}


def test_every_view_is_known_with_its_tables(course):
    tables = {name for (name,) in course.store.rows("SELECT table_name FROM duckdb_tables()")}
    views = course.store.rows("SELECT view_name, sql FROM duckdb_views() WHERE NOT internal")
    assert {name: tables.intersection(re.findall(r"\w+", sql)) for name, sql in views} == {
        name: set(under) for name, under in tracking.VIEWS.items()
    }


def test_a_result_outlives_changes_to_what_it_did_not_read(course):
    runs = []

    @cached
    def doubled(store):
        runs.append(1)
        return 2 * settings.load(store, "mine", 0), len(questions.load(store))

    assert doubled(course.store) == (0, 0)
    settings.save(course.store, "other", 1)
    course.add_model(KCModel.from_labels("Empty", {}))
    assert (doubled(course.store), len(runs)) == ((0, 0), 1)
    settings.save(course.store, "mine", 4)
    assert (doubled(course.store), len(runs)) == ((8, 0), 2)


def test_a_failure_is_outdated_when_its_cause_goes(course):
    watch = course.watch()
    with pytest.raises(KcdashError):
        watch.run(course.model, "Later")
    assert not watch.outdated()
    course.add_model(KCModel.from_labels("Later", {}))
    assert watch.outdated()


def test_a_stored_result_cannot_read_past_its_arguments(course):
    sneaky = stored(lambda store, progress: settings.load(store, "hidden"))
    with pytest.raises(RuntimeError, match="Pass what it needs"):
        sneaky(course.store)


def test_a_stored_result_follows_its_arguments_and_its_code(course, monkeypatch):
    runs = []
    total = stored(lambda store, values, progress: runs.append(1) or {"sum": values.sum(), "of": (values,)})
    for values in ([1, 2], [1, 2], [2, 1], [1.0, 2.0]):
        found = total(course.store, np.array(values))
        assert (found["sum"], found["of"][0].tolist()) == (3, values)
    assert len(runs) == 3
    monkeypatch.setattr("kcdash.store.cache.code_version", lambda module: "newer")
    total(course.store, np.array([1, 2]))
    assert (len(runs), course.store.rows("SELECT count(*) FROM results")) == (4, [(1,)])


def test_the_code_version_covers_code_that_is_imported_late(monkeypatch):
    def version(changed):
        monkeypatch.setattr(cache, "_source", lambda name: source(name) + "#" * (name == changed))
        return cache.code_version.__wrapped__("kcdash.evaluation.stored_scores")

    source = cache._source
    assert version("kcdash.evaluation.learners.neural") != version(None) == version("kcdash.ui.shell")


def test_a_fingerprint_sees_every_field_and_refuses_hidden_inputs(course):
    question = Question("q", (Part("text", "a"),))
    assert fingerprint(question) != fingerprint(replace(question, stem=(Part("text", "a", layout="code"),)))
    for hiding in (course, course.report, lambda: course):
        with pytest.raises(TypeError, match="cannot see"):
            fingerprint(hiding)


@pytest.mark.parametrize("named", ['"os", "system"', '"kcdash.evaluation.folds", "ThreadPoolExecutor"'])
def test_a_shared_course_can_name_only_our_own_records(named):
    with pytest.raises(KcdashError, match="did not write"):
        encoding.decode(f'{{"record": [{named}, {{}}]}}\n'.encode())


def test_a_transaction_sees_its_own_writes_and_leaves_no_result_behind_when_it_fails(course):
    settings.save(course.store, "tide", "out")
    with pytest.raises(ZeroDivisionError), course.store.write() as db:
        assert settings.load(course.store, "tide") == "out"
        db.execute("""update\nSETTINGS set value = '"in"' where name = 'tide'""")
        assert settings.load(course.store, "tide") == "in"
        raise ZeroDivisionError
    assert settings.load(course.store, "tide") == "out"


@pytest.mark.parametrize(
    "sql", ["DROP TABLE links", "DELETE FROM main.links", "FROM links; DELETE FROM links"]
)
def test_a_statement_that_the_store_cannot_follow_is_refused(course, sql):
    with pytest.raises(RuntimeError, match="cannot tell"), course.store.write() as db:
        db.execute(sql)


def test_changing_the_table_of_items_harms_no_later_caller(course, tmp_path):
    course.import_files([export(tmp_path / "steps.txt", [("Tides", "ebb", "a")])])
    table = course.items()
    table.loc[0, "problem"] = "changed"
    del table["step"]
    assert course.items().loc[0, ["problem", "step"]].tolist() == ["ebb", "a"]


def test_a_result_is_worked_out_again_if_a_job_writes_between_its_reads(course):
    settings.save(course.store, "tides", ["ebb"])

    @cached
    def numbered(store):
        numbers = range(len(settings.load(store, "tides")))
        job = threading.Thread(target=settings.save, args=(store, "tides", ["ebb", "flood"]))
        job.start()
        job.join()
        return dict(zip(numbers, settings.load(store, "tides"), strict=True))

    assert numbered(course.store) == {0: "ebb", 1: "flood"}
    with pytest.raises(KeyError):
        cached(lambda store: {}[settings.load(store, "tides")[0]])(course.store)
