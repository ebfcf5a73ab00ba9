import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from kcdash import KcdashError
from kcdash.cli import kcdash
from kcdash.curation import edits
from kcdash.digest import fingerprint
from kcdash.domain.kc_model import KCModel
from kcdash.errors import ForeignFile
from kcdash.store import items, kc_models, responses
from tests.support.content import content_page, oli_question, picture, table, zipped
from tests.support.datashop import KC_EXPORT_HEADER, write_rows
from tests.support.sources import add_own_model, export, names, question_table, visible

STEPS = [("Tides", "ebb", "setup"), ("Tides", "ebb", "solve"), ("Tides", "flow", "a"), ("Moon", "phase", "a")]
RENAMED = [(f"{unit} again", problem, step) for unit, problem, step in STEPS]
OTHER = [("Loops", "for", "a"), ("Loops", "while", "a")]


@pytest.fixture
def worked(course, tmp_path):
    """One question serves two steps, one item is linked by hand, one has no question, and all have work."""
    questions = question_table(tmp_path / "q.csv", ["ebb", "", "Out?"], ["spare", "", "Still?"])
    course.import_files([export(tmp_path / "first.txt", STEPS), questions])
    course.content.link([names(course)["flow", "a"]], "spare")
    kc_models.save(course.store, replace(add_own_model(course), seen_items=frozenset(range(4))))
    course.studio("Mine").apply(edits.Create("By hand", items=(names(course)["ebb", "setup"],)))
    return course


def work(course):
    state = visible(course)
    own = [(state["models"][name], state["history"][name]) for name in ("Mine", "Mine edited")]
    return own, state["hand_links"]


def raw_kc_file(path, **lines):
    records = [
        {"id": key, "knowledge_components": [{"name": name, "description": name}]}
        for key, name in lines.items()
    ]
    path.write_text("\n".join(map(json.dumps, records)))
    return path


def test_a_foreign_export_is_refused_with_what_would_go(worked, tmp_path):
    before = visible(worked)
    with pytest.raises(ForeignFile, match="8 responses of 2 students") as refused:
        worked.import_files([export(tmp_path / "java.txt", OTHER, ["cy"], model="Experts")])
    assert refused.value.file == "java.txt"
    assert "the tags of the KC models Skills, Mine, Mine edited" in refused.value.losses
    assert visible(worked) == before


def test_replacing_deletes_no_model_and_can_be_undone(worked, tmp_path):
    before = visible(worked)
    worked.import_files([export(tmp_path / "java.txt", OTHER, ["cy"], model="Experts")], replace=True)
    assert set(names(worked)) == {("for", "a"), ("while", "a")}
    assert {name: worked.model(name) for name in before["models"]} == before["models"]
    assert worked.default_model() == "Experts"
    assert "The KC model Experts went with it." in worked.remove_source("java.txt")
    assert visible(worked) == before


def test_a_foreign_kc_export_replaces_only_when_told_to(worked, tmp_path):
    before = visible(worked)
    listing = write_rows(tmp_path / "kcs.txt", [KC_EXPORT_HEADER, ["id", "(Unit) 9", "z", "x", 1]])
    with pytest.raises(ForeignFile):
        worked.import_files([listing])
    worked.import_files([listing], replace=True)
    assert (list(names(worked)), worked.info()["responses"]) == ([("z", "x")], 0)
    worked.remove_source("kcs.txt")
    assert visible(worked) == before


def test_running_numbers_that_two_courses_share_by_chance_do_not_make_them_one(course, tmp_path):
    def numbered(unit, problems, students):
        steps = [(unit, f"q{number}", "answer") for number in problems]
        return export(tmp_path / f"{unit}.txt", steps, [f"Stu_{number}" for number in range(students)])

    course.import_files([numbered("SQL", range(10), 10)])
    mine = add_own_model(course)
    with pytest.raises(ForeignFile):
        course.import_files([numbered("Maths", range(0, 40, 2), 4)])
    course.import_files([numbered("Maths", range(0, 40, 2), 4)], replace=True)
    assert mine.tags.keys().isdisjoint(course.items().index)
    course.import_files([numbered("Databases", range(10), 10)], replace=True)
    assert list(course.items().index) == list(mine.tags)


def test_the_same_students_with_other_items_add_up(worked, tmp_path):
    report = worked.import_files([export(tmp_path / "later.txt", OTHER)])
    assert report.changes == ["Added 4 answers."]
    assert (worked.info()["responses"], worked.info()["items"]) == (12, 6)


def test_work_follows_problem_and_step_when_units_are_renamed(worked, tmp_path):
    before, ids, log = work(worked), names(worked), responses.load(worked.store)
    worked.import_files([export(tmp_path / "second.txt", RENAMED)])
    assert set(worked.items().hierarchy) == {"Unit Tides again", "Unit Moon again"}
    assert (work(worked), names(worked)) == (before, ids)
    assert fingerprint(responses.load(worked.store)) == fingerprint(log)
    assert worked.store.rows("SELECT count(*) FROM responses") == [(8,)]


@pytest.mark.parametrize("new_units", [("Week 9", "Week 1"), ("Final", "Pre"), ("Post", "Zero")])
def test_one_problem_in_two_renamed_units_is_told_apart_by_its_responses(course, tmp_path, new_units):
    def tests(path, units):
        header = ["Anon Student Id", "Problem Hierarchy", "Problem Name", "Step Name", "First Attempt"]
        rows = [
            [f"s{student}", f"Unit {unit}", "sum", "a", "correct" if student % turn else "incorrect"]
            for student in range(12)
            for unit, turn in units
        ]
        return write_rows(path, [header, *rows])

    course.import_files([tests(tmp_path / "a.txt", [("Pre", 2), ("Post", 5)])])
    rates = course.items().error_rate.to_dict()
    course.import_files([tests(tmp_path / "b.txt", list(zip(new_units, (5, 2), strict=True)))])
    assert course.items().error_rate.to_dict() == rates
    assert list(course.items().hierarchy) == [f"Unit {unit}" for unit in new_units[::-1]]


def test_spaces_and_accents_that_look_alike_name_the_same_item(course, tmp_path):
    course.import_files([export(tmp_path / "steps.txt", [("1", "marée basse", "a")])])
    listed = [KC_EXPORT_HEADER, ["id", "(Unit)\xa01", "mare\u0301e\xa0basse", "a", 1]]
    course.import_files([write_rows(tmp_path / "kcs.txt", listed)])
    assert (names(course), items.step_ids(course.store)) == ({("marée basse", "a"): 0}, {0: ["id"]})


def test_an_unanswered_step_of_a_kc_export_is_not_taken_for_a_moved_one(course, tmp_path):
    listed = [["id1", "(Unit) Tides", "ebb", "a", 1], ["id2", "(Unit) Tides", "flow", "a", 1]]
    course.import_files([write_rows(tmp_path / "kcs.txt", [KC_EXPORT_HEADER, *listed])])
    course.import_files([export(tmp_path / "steps.txt", [("Tides", "ebb", "a"), ("Moon", "flow", "a")])])
    assert items.step_ids(course.store) == {0: ["id1"], 1: ["id2"]}
    assert list(course.items().responses) == [2, 0, 2]


def test_a_renamed_problem_takes_each_steps_own_work_there_and_back(course, tmp_path):
    steps, students = [("Tides", "ebb", "setup"), ("Tides", "ebb", "solve")], "abcdefghij"
    course.import_files(
        [export(tmp_path / "a.txt", steps, students), question_table(tmp_path / "q.csv", ["ebb", "", "?"])]
    )
    add_own_model(course)
    renamed = export(
        tmp_path / "b.txt", [(unit, "EBB", step) for unit, _, step in steps], students, model=None
    )
    course.import_files([renamed], same_quiz=True)
    assert names(course) == {("EBB", "setup"): 2, ("EBB", "solve"): 3}
    assert [course.model("Mine").labels()[item] for item in (2, 3)] == [("kc 0",), ("kc 1",)]
    assert [course.model("Skills").labels()[item] for item in (2, 3)] == [("ebb setup",), ("ebb solve",)]

    course.studio("Mine").apply(edits.MoveItems((3,), "Solving"))
    course.remove_source("b.txt")
    assert course.model("Mine edited").labels() == {0: ("kc 0",), 1: ("Solving",)}
    assert course.studio("Mine edited").undo().labels() == {0: ("kc 0",), 1: ("kc 1",)}


def test_work_on_questions_alone_moves_to_the_export_and_back(course, tmp_path):
    course.import_files([question_table(tmp_path / "q.csv", ["ebb", "", "Out?"], ["flow", "", "In?"])])
    kc_models.save(course.store, replace(add_own_model(course), seen_items=frozenset({0, 1})))
    course.studio("Mine").apply(edits.MoveItems((0,), "Falling"))
    before = visible(course)
    course.import_files([export(tmp_path / "steps.txt", STEPS)])
    edited, ids = course.model("Mine edited"), names(course)
    assert edited.labels()[ids["ebb", "setup"]] == edited.labels()[ids["ebb", "solve"]] == ("Falling",)
    assert edited.seen_items == set(ids.values()) - {ids["phase", "a"]}
    course.remove_source("steps.txt")
    assert visible(course) == before


@pytest.mark.parametrize("questions_away", [False, True])
def test_an_edit_made_between_two_exports_reaches_the_second(course, tmp_path, questions_away):
    files = [
        question_table(tmp_path / "q.csv", ["ebb", "", "Out?"]),
        export(tmp_path / "steps.txt", STEPS[:2]),
    ]
    course.import_files(files)
    course.add_model(KCModel.from_labels("Mine", {0: ["Tides"], 1: ["Tides"]}, "generated"))
    course.remove_source("steps.txt")
    course.studio("Mine").apply(edits.MoveItems((names(course)["ebb", ""],), "Falling"))
    if questions_away:
        course.remove_source("q.csv")
    for file in files[::-1]:
        course.import_files([file])
    assert course.model("Mine edited").labels() == {0: ("Falling",), 1: ("Falling",)}
    assert course.studio("Mine edited").undo().labels() == {0: ("Tides",), 1: ("Tides",)}


def test_steps_tagged_apart_stay_so_when_their_export_goes_and_returns(worked, tmp_path):
    before, labels = names(worked), worked.model("Mine edited").labels()
    worked.remove_source("first.txt")
    assert worked.model("Mine edited").labels()[names(worked)["ebb", ""]] == ("kc 0", "By hand")
    worked.import_files([tmp_path / "first.txt"])
    assert names(worked) == before
    assert {item: worked.model("Mine edited").labels()[item] for item in labels} == labels


def test_one_steps_work_does_not_reach_another_by_way_of_their_question(worked, tmp_path):
    solve = names(worked)["ebb", "solve"]
    worked.remove_source("first.txt")
    worked.import_files([export(tmp_path / "part.txt", [("Tides", "ebb", "solve")])])
    assert worked.model("Mine edited").labels()[solve] == ("kc 1",)


def test_removing_an_earlier_source_leaves_the_later_and_the_work(worked, tmp_path):
    before = work(worked)
    worked.import_files([export(tmp_path / "second.txt", RENAMED[:3], ["cy"], model="Newer")])
    assert "The KC model Skills went with it." in worked.remove_source("first.txt")
    assert worked.info()["students"] == 1
    assert work(worked) == before
    assert worked.store.rows("SELECT name FROM students") == [("cy",)]


def test_wrong_questions_go_with_their_pictures_and_models(worked, tmp_path):
    before = visible(worked)
    wrong = table(["Problem Name", "Question", "Image", "KC (Theirs)"], ["ebb", "Loop?", "a.png", "Loops"])
    upload = zipped(tmp_path, {"q.csv": wrong, "a.png": picture()})
    worked.import_files([upload])
    assert worked.content.questions()["ebb"].opening == "Loop?"
    assert worked.sources()[-1].brought == "1 question; KC model Theirs"
    worked.remove_source(upload.name)
    assert visible(worked) == before


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_removing_raw_kcs_brings_back_those_before_them(worked, tmp_path, order):
    worked.extraction.import_file(raw_kc_file(tmp_path / "own.jsonl", ebb="first"))
    files = [raw_kc_file(tmp_path / f"{name}.jsonl", ebb=name, spare=name) for name in ("second", "third")]
    for file in files:
        worked.import_files([file])

    def in_use():
        return {key: kcs[0].name for key, kcs in worked.extraction.raw_kcs().items()}

    worked.remove_source(files[order[0]].name)
    assert in_use() == dict.fromkeys(["ebb", "spare"], files[order[1]].stem)
    worked.remove_source(files[order[1]].name)
    assert in_use() == {"ebb": "first"}


def test_raw_kcs_wait_for_the_right_questions_once_the_wrong_ones_are_removed(course, tmp_path):
    wrong = question_table(tmp_path / "wrong.csv", ["ebb", "", "Loop?"])
    course.import_files([wrong, raw_kc_file(tmp_path / "raw.jsonl", ebb="Tides")])
    course.remove_source("wrong.csv")
    course.import_files([question_table(tmp_path / "right.csv", ["ebb", "", "Out?"])])
    assert list(course.extraction.raw_kcs()) == ["ebb"]


def test_the_same_files_again_change_nothing_but_marks_that_were_changed_since(worked, tmp_path):
    listed = [[*KC_EXPORT_HEADER, "KC (Skills)"], ["id", "(Unit) Tides", "flow", "a", 1, "other"]]
    files = [tmp_path / "first.txt", tmp_path / "q.csv", write_rows(tmp_path / "kcs.txt", listed)]
    files.append(raw_kc_file(tmp_path / "raw.jsonl", ebb="Tides"))
    worked.import_files(files)
    revisions = dict(worked.store.revisions())
    assert "q.csv is in the course already." in worked.import_files(files).notes
    assert worked.store.revisions() == revisions

    right = worked.responses().correct.sum()
    worked.import_files([export(tmp_path / "second.txt", STEPS, ["ann"], outcome=lambda *_: 1)])
    assert worked.responses().correct.sum() > right
    assert worked.import_files(files[:1]).changes[0].startswith("Changed the marks of")
    assert [source.name for source in worked.sources()[-2:]] == ["second.txt", "first (2).txt"]
    assert (len(worked.responses()), worked.responses().correct.sum()) == (8, right)
    assert worked.store.rows("SELECT count(*) FROM responses") == [(12,)]


def test_a_model_added_by_a_program_is_no_files_to_change_or_remove(course, tmp_path):
    course.import_files([export(tmp_path / "a.txt", STEPS, model=None)])
    own = course.add_model(replace(add_own_model(course), name="Skills", origin="human"))
    course.import_files([export(tmp_path / "b.txt", STEPS)])
    assert "Skills imported" in course.info()["models"]
    course.remove_source("b.txt")
    assert course.model("Skills") == own


@pytest.mark.parametrize("real", ["table", "page"])
def test_real_questions_replace_the_drafts_of_a_filled_in_template(course, tmp_path, real):
    course.import_files(
        [export(tmp_path / "steps.txt", [("Tides", "ebb", "q_x Type"), ("Tides", "flow", "a")])]
    )
    header, *rows = [
        line.split(",") for line in course.content.blank_table().decode("utf-8-sig").splitlines()
    ]
    drafts = [[*row[:2], "To do", *row[3:], "Water"] for row in rows]
    course.import_files([question_table(tmp_path / "drafts.csv", *drafts, header=[*header, "KC (Own)"])])
    before = visible(course)
    page = content_page(ebb=oli_question("q", 'Out? <div id="x" class="oli-text"></div>'))
    (tmp_path / "real").write_bytes(
        table(["Problem Name", "Question"], ["ebb", "Out?"]) if real == "table" else page
    )

    report = course.import_files([tmp_path / "real"])
    questions = course.content.questions()
    assert [questions[key].opening[:4] for key in course.items().question] == ["Out?", "To d"]
    assert len(questions) == 2
    assert "replace 1 earlier question" in report.notes[-1]
    assert course.model("Own") == before["models"]["Own"]
    course.remove_source("real")
    assert visible(course) == before


def test_the_command_lists_and_removes(worked):
    def run(*arguments):
        return CliRunner().invoke(kcdash, ["sources", str(worked.path), *arguments], catch_exceptions=False)

    assert run().stdout.splitlines()[0].endswith("8 responses of 2 students; 4 items; KC model Skills")
    listed = json.loads(run("--json").stdout)
    assert [(one["name"], one["responses"], one["questions"]) for one in listed] == [
        ("first.txt", 8, 0),
        ("q.csv", 0, 2),
    ]
    assert [one["name"] for one in json.loads(run("--remove", "q.csv", "--json").stdout)] == ["first.txt"]
    with pytest.raises(KcdashError, match=r'no source named "q\.csv"\. Its sources: first\.txt'):
        run("--remove", "q.csv")


def test_the_real_courses_are_foreign_to_each_other(course, reference):
    course.import_files([reference / "databases" / "student_step.zip"])
    for other in ("java", "pictures"):
        with pytest.raises(ForeignFile, match="158,916 responses of 1,264 students"):
            course.import_files([reference / other / "student_step.zip"])
