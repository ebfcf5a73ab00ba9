import csv
import io
import itertools
import random
from dataclasses import replace

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from streamlit.testing.v1 import AppTest

from kcdash.cli import kcdash
from kcdash.curation import edits
from kcdash.curation.studio import Conflict
from kcdash.domain.kc_model import KC, KCModel, Topic
from kcdash.errors import KcdashError
from tests.support.content import table

PROBLEMS = ["p0", "007", "=sum", "é, ü", "true", 'say "a"', "2.50", "p7"]
NAMES = ["Tides", "tides", "=1+1", "-x", "1.10", "TRUE", "a, b; c", '"Q"', "潮汐", "'s"]
PROBLEM, KC_NAME, DESCRIPTION = 1, 3, 4
MODEL = KCModel(
    "Mine",
    "generated",
    {
        3: KC("Tides", "Why seas rise.", approved=True, topic=0),
        5: KC("Acids", "Low pH.\nTastes sour.", topic=1),
        8: KC("Verbs", topic=1),
        9: KC("Unused", "It has no item."),
    },
    {0: (3,), 1: (3,), 2: (5, 3), 3: (5,), 4: (5,), 5: (8, 5), 6: (8,)},
    topics={0: Topic("Sea"), 1: Topic("Land")},
)
numbers = itertools.count()
on_one_course = settings(
    max_examples=20, phases=[Phase.generate], suppress_health_check=[HealthCheck.function_scoped_fixture]
)


@pytest.fixture
def mine(course, tmp_path):
    rows = [(problem, f"What is {problem}?") for problem in PROBLEMS]
    (tmp_path / "questions.csv").write_bytes(table(("Problem Name", "Question"), *rows))
    course.import_files([tmp_path / "questions.csv"])
    assert len(course.items()) == len(PROBLEMS)
    course.add_model(MODEL)
    return course


def exported(course, model="Mine"):
    course.exports.write(model, "table", path := course.path.with_name("out.csv"))
    return list(csv.reader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")))


def brought_back(course, rows, model="Mine", **saving):
    (path := course.path.with_name("edited.csv")).write_bytes(table(*rows, **saving))
    return course.edited_table(model, path)


def retyped(rows, old, new):
    return [[new if cell == old else cell for cell in row] for row in rows]


def as_excel_saves(rows):
    def cell(text):
        try:
            return f"{float(text):g}"
        except ValueError:
            return text.upper() if text in ("true", "false") else text

    return [list(map(cell, row)) for row in rows]


@st.composite
def models(draw, wording, names=NAMES):
    names = draw(st.lists(st.sampled_from(names), min_size=1, max_size=5, unique=True))
    kcs = {
        3 * number: KC(
            name,
            draw(st.sampled_from(["", f"{wording} {name}", f"={wording},\n{name}"])),
            approved=draw(st.booleans()),
        )
        for number, name in enumerate(names)
    }
    some = st.lists(st.sampled_from(sorted(kcs)), min_size=1, max_size=3, unique=True).map(tuple)
    tags = draw(st.dictionaries(st.integers(0, len(PROBLEMS) - 1), some, min_size=1))
    return KCModel(f"M{next(numbers)}", "generated", kcs, tags)


def stored(course, model):
    return course.add_model(replace(model, name=f"M{next(numbers)}"))


@on_one_course
@given(models("Before"), models("After"))
def test_a_table_edited_into_any_other_gives_exactly_that_and_can_be_undone(mine, before, target):
    before, target = stored(mine, before), stored(mine, target)
    sheet = exported(mine, target.name)
    after = brought_back(mine, sheet, before.name).apply()
    assert after.labels() == target.labels()
    for row, wanted in zip(exported(mine, after.name), sheet, strict=True):
        assert row == wanted or not wanted[DESCRIPTION]  # a blank in a retagged row clears nothing
    assert all(kc.approved == before.kcs[n].approved for n, kc in after.kcs.items() if n in before.kcs)
    assert len({kc.name for kc in after.kcs.values()}) == len(after.kcs)
    if after.name != before.name:
        undone = mine.studio(after.name).undo()
        assert (undone.kcs, undone.tags) == (before.kcs, before.tags)


@on_one_course
@given(models("About", ["1.1", "1.10", "NA", *NAMES[:4]]), st.sampled_from(",;\t"), st.booleans())
def test_a_table_that_was_only_sorted_and_saved_again_changes_nothing(mine, model, delimiter, is_sorted):
    header, *rows = exported(mine, (model := stored(mine, model)).name)
    if is_sorted and len({row[PROBLEM] for row in rows}) > 1:
        rows.reverse()
    edited = brought_back(mine, [header, *as_excel_saves(rows)], model.name, delimiter=delimiter)
    assert edited.changes == []
    assert edited.apply() == model


def test_every_kind_of_change_is_shown_and_then_made_in_one_step(mine):
    header, *rows = retyped(exported(mine), "Tides", "Sea level")
    rows[0][DESCRIPTION] = "The moon's pull."
    rows[4][KC_NAME] = "Bases"  # item 3, whose row still has the description of Acids
    rows = [row for row in rows if row[KC_NAME] != "Verbs"] + [["", "p7", rows[0][2], "Acids", ""]]
    edited = brought_back(mine, [header, *rows])
    assert [change[:2] for change in edited.changes] == [
        ("Renamed", "Sea level"),
        ("Described", "Sea level"),
        ("New KC", "Bases"),
        ("Deleted KC", "Verbs"),
        ("Added to", "Bases"),
        ("Added to", "Acids"),
        ("Removed from", "Acids"),
        ("Removed from", "Verbs"),
        ("Removed from", "Verbs"),
    ]
    assert [model.name for model in mine.models()] == ["Mine"]
    after = edited.apply()
    assert after.kcs == {
        3: KC("Sea level", "The moon's pull.", approved=True, edited=True, topic=0),
        5: replace(MODEL.kcs[5], edited=True),
        9: MODEL.kcs[9],
        10: KC("Bases", edited=True, topic=1),
    }
    assert after.tags == {0: (3,), 1: (3,), 2: (5, 3), 3: (10,), 4: (5,), 5: (5,), 7: (5,)}
    assert [entry.summary for entry in mine.studio(after.name).history] == [
        "edited.csv: 1 KC renamed, 1 description changed, 1 KC created, 1 KC deleted, 2 tags added and "
        "3 tags removed"
    ]


def test_swapped_names_and_a_merge_keep_the_right_ids(mine):
    rows = exported(mine)
    swapped = retyped(retyped(retyped(rows, "Tides", "x"), "Acids", "Tides"), "x", "Acids")
    model = brought_back(mine, swapped).model
    assert (model.tags, model.kcs[3].name, model.kcs[5].name) == (MODEL.tags, "Acids", "Tides")
    merged = brought_back(mine, retyped(rows, "Acids", "Verbs")).model
    assert merged.items_of == {3: (0, 1, 2), 8: (2, 3, 4, 5, 6), 9: ()}
    assert merged.kcs[8].description == ""


def test_new_names_that_are_equal_as_numbers_stay_apart(mine):
    first = brought_back(mine, retyped(exported(mine), "Tides", "1.1")).apply()
    second = brought_back(mine, retyped(exported(mine, first.name), "Acids", "1.10"), first.name)
    assert [change[:3] for change in second.changes] == [("Renamed", "1.10", "was Acids")]


def test_raw_kcs_follow_their_items(build, subjects):
    course = build.add(subjects)
    before = course.clusters.generate(6)
    header, *rows = exported(course, before.name)
    source, target = before.tags[0][0], before.tags[1][0]
    rows[0][KC_NAME] = before.kcs[target].name
    after = brought_back(course, [header, *rows], before.name).apply()
    moved = {raw.id for raw in course.extraction.raw_kcs()["q0"]}
    assert after.kcs[source].raw_kcs == before.kcs[source].raw_kcs - moved
    assert after.kcs[target].raw_kcs == before.kcs[target].raw_kcs | moved


def test_columns_may_be_moved_added_or_left_out(mine):
    rows = [[row[KC_NAME], "note", row[PROBLEM], row[2], "more"] for row in exported(mine)]
    rows[1:] = random.Random(0).sample(rows[1:], len(rows) - 1)
    assert brought_back(mine, rows).changes == []


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda rows: retyped(rows, "p0", "02-Jan"), "such as “02-Jan.*no row for “p0"),
        (lambda rows: retyped(rows, "KC", "Skill"), "no column headed KC"),
        (lambda rows: rows[:1], "No row of edited.csv"),
        (lambda rows: retyped(rows, "Verbs", "v" * 201), "1 to 200 characters"),
        (
            lambda rows: [rows[0], [*rows[1][:4], "One."], [*rows[2][:4], "Two."]],
            "different new descriptions",
        ),
    ],
)
def test_a_table_that_is_unclear_is_refused(mine, damage, message):
    with pytest.raises(KcdashError, match=message):
        brought_back(mine, damage(exported(mine)))


def test_steps_that_a_spreadsheet_made_alike_are_refused(course, tmp_path):
    rows = ("Problem Name", "Question", "KC (Mine)"), ("1.1", "Why?", "a"), ("1.10", "How?", "b")
    (tmp_path / "questions.csv").write_bytes(table(*rows))
    course.import_files([tmp_path / "questions.csv"])
    assert brought_back(course, exported(course)).changes == []
    with pytest.raises(KcdashError, match=r"cannot tell “1\.10"):
        brought_back(course, as_excel_saves(exported(course)))


def test_changes_found_before_another_edit_are_not_applied(mine):
    name = mine.studio("Mine").apply(edits.Approve(5)).name
    edited = brought_back(mine, retyped(exported(mine), "Tides", "Seas"), name)
    mine.studio(name).apply(edits.Rename(8, "Doing words"))
    with pytest.raises(Conflict):
        edited.apply()


def test_the_command_shows_the_changes_and_applies_them(mine):
    brought_back(mine, retyped(exported(mine), "Tides", "Seas"))
    command = ["update", str(mine.path), "Mine", str(mine.path.with_name("edited.csv"))]
    shown = "Renamed\tSeas\twas Tides\nIn all: 1 KC renamed.\n"
    assert CliRunner().invoke(kcdash, [*command, "--dry-run"]).output == shown
    assert len(mine.models()) == 1
    assert CliRunner().invoke(kcdash, command).output == f"{shown}Saved in “Mine edited”.\n"
    assert mine.model("Mine edited").kcs[3].name == "Seas"


def test_the_widget_shows_the_changes_before_it_applies_them(mine):
    def script(path):
        from kcdash import Course
        from kcdash.ui.kcs.spreadsheet import show_spreadsheet
        from kcdash.ui.widgets.editing import Editor

        show_spreadsheet(Editor.of(Course(path), "Mine"))

    page = AppTest.from_function(script, args=(mine.path,), default_timeout=60).run()
    page.file_uploader[0].upload("mine.csv", table(*retyped(exported(mine), "Tides", "Seas"))).run()
    assert page.dataframe[0].value.to_numpy().tolist() == [["Seas", "Renamed", "was Tides", True]]
    assert mine.model("Mine").kcs[3].name == "Tides"
    page.button[0].click().run()
    assert mine.model("Mine").kcs[3].name == "Seas"
