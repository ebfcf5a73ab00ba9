"""Transactions to responses, against cases worked by hand and a second, plain implementation."""

from collections import defaultdict
from datetime import datetime

import pytest

from kcdash.importing.files import tables
from kcdash.importing.formats import rollup
from kcdash.store import responses
from tests.support.datashop import simulated_transactions, stored_responses, write_rows

HEADER = ["Anon Student Id", "Time", "Problem Name", "Step Name", "Outcome"]


def import_rows(course, tmp_path, rows, more_columns=()):
    lines = [("s", f"2026-01-05 10:00:{second:02}", *rest) for second, *rest in rows]
    return course.import_files([write_rows(tmp_path / "tx.txt", [[*HEADER, *more_columns], *lines])])


def plain_roll_up(rows):
    groups, tagged = defaultdict(list), defaultdict(list)
    for _, student, time, _, unit, section, problem, view, _, step, _, outcome, _, kc, _, other_kc, _ in rows:
        if step:
            item = (student, f"Unit {unit}" + (f", Section {section}" if section else ""), problem, step)
            groups[*item, int(view)].append((datetime.fromisoformat(time), outcome))
            tagged[item].append((outcome, {kc, other_kc} - {""}))
    rolled = {}
    for key, attempts in groups.items():
        outcomes = [outcome for _, outcome in attempts]
        right = [kcs for outcome, kcs in tagged[key[:4]] if outcome == "CORRECT"]
        rolled[key] = {
            "outcome": outcomes[0].lower().replace("study", "unknown"),
            "first_time": attempts[0][0],
            "correct_time": next((time for time, outcome in attempts if outcome == "CORRECT"), None),
            "end_time": attempts[-1][0],
            **{f"{word.lower()}s": outcomes.count(word) for word in ("INCORRECT", "HINT", "CORRECT")},
            "KC (Skills)": set().union(*(right or [kcs for _, kcs in tagged[key[:4]]])),
        }
    return rolled


@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_a_plain_roll_up_across_blocks_and_batches(course, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(tables, "BLOCK_BYTES", 5000)
    monkeypatch.setattr(rollup, "BATCH_ROWS", 100)
    rows = simulated_transactions(seed, students=6, views=15)
    course.import_files([write_rows(tmp_path / "tx.txt", rows)])
    found, expected = stored_responses(course), plain_roll_up(rows[1:])
    assert {key: {name: row[name] for name in expected[key]} for key, row in found.items()} == expected
    assert list(found) == sorted(
        found, key=lambda k: (k[0], found[k]["correct_time"] or found[k]["end_time"])
    )
    by_attempt = sorted(found, key=lambda key: found[key]["attempt_position"])
    assert by_attempt == sorted(found, key=lambda key: (key[0], found[key]["first_time"]))


def test_within_a_second_the_attempt_number_decides(course, tmp_path):
    import_rows(
        course, tmp_path, [(1, "p", "a", "CORRECT", 2), (1, "p", "a", "HINT", 1)], ["Attempt At Step"]
    )
    assert [row["outcome"] for row in stored_responses(course).values()] == ["hint"]


def test_both_orders_are_kept(course, tmp_path):
    import_rows(
        course, tmp_path, [(1, "p", "a", "INCORRECT"), (2, "p", "b", "CORRECT"), (3, "p", "a", "CORRECT")]
    )
    log = responses.load(course.store)
    assert course.items()["step"][log.item].tolist() == ["b", "a"]
    assert (log.correct.tolist(), log.attempt_order.tolist()) == ([1, 0], [1, 0])
    assert log.time[0] - log.time[1] == 1


def test_without_views_each_return_to_a_problem_opens_one(course, tmp_path):
    import_rows(course, tmp_path, [(n, problem, "a", "CORRECT") for n, problem in enumerate("ppqp")])
    assert [(key[2], key[4]) for key in stored_responses(course)] == [("p", 1), ("q", 1), ("p", 2)]


def test_without_views_each_start_time_opens_one(course, tmp_path):
    rows = [(n + 10, "p", "a", "CORRECT", f"2026-01-05 10:00:0{start}") for n, start in enumerate([1, 1, 5])]
    import_rows(course, tmp_path, rows, ["Problem Start Time"])
    assert [(key[4], row["corrects"]) for key, row in stored_responses(course).items()] == [(1, 2), (2, 1)]


def test_a_step_lasts_from_the_one_before_unless_that_was_long_ago(course, tmp_path):
    rows = [
        (10, "p", "a", "INCORRECT", ".", ""),
        (14, "p", "b", "HINT", 4, ""),
        (20, "p", "b", "CORRECT", 6, ""),
    ]
    rows[0] = (*rows[0][:-1], "2026-01-05 09:40:00")
    import_rows(course, tmp_path, rows, ["Duration (sec)", "Problem Start Time"])
    first, second = stored_responses(course).values()
    assert (first["start_time"], first["duration"]) == (None, None)
    assert (second["start_time"], second["duration"]) == (first["first_time"], 10)


def test_what_is_left_out_is_reported(course, tmp_path):
    report = import_rows(course, tmp_path, [(1, "p", "", ""), (2, "p", "a", "STUDY"), (3, "p", "b", "ok")])
    assert "1 row without a step name" in report.notes[0]
    assert "1 response of unknown outcome" in report.notes[1]
    assert (course.info()["responses"], course.info()["items"]) == (1, 2)


@pytest.mark.parametrize(
    ("header", "answer", "no_answer"),
    [
        (
            HEADER,
            ["ann", "2026-01-05 10:00", "p", "a", "CORRECT"],
            ["viewer", "2026-01-05 10:01", "p", "", ""],
        ),
        (["student", "question", "correct"], ["ann", "q", 1], ["Total", "", 1]),
    ],
)
def test_a_name_whose_rows_are_all_left_out_is_no_student(course, tmp_path, header, answer, no_answer):
    report = course.import_files([write_rows(tmp_path / "log.txt", [header, no_answer, answer])], columns={})
    assert "1 answer and 1 student" in report.changes[0]
    assert course.responses().student.tolist() == ["ann"]
