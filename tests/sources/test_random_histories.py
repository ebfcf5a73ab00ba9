"""Random sequences of imports, edits and removals, checked against a plain record of the edits."""

import random
from itertools import count

import pytest

from kcdash import Course
from kcdash.curation import edits
from kcdash.errors import ForeignFile
from tests.support.datashop import KC_EXPORT_HEADER, write_rows
from tests.support.sources import add_own_model, question_table, visible

# (unit, problem, step). One question serves two steps, and one problem stands in two units.
HOME = [
    *((0, "ebb", "setup"), (0, "ebb", "solve"), (0, "quiz", "a")),
    *((1, "flow", "a"), (1, "quiz", "a"), (2, "phase", "a")),
]
FOREIGN = [(3, "for", "a"), (3, "while", "a")]
UNIT_NAMES = [
    ("Tides", "Rivers", "Moon", "Loops"),
    ("C", "A", "B", "D"),
    ("Week 3", "Week 2", "Week 1", "Code"),
]
UNIT_OF = {f"Unit {name}": unit for naming in UNIT_NAMES for unit, name in enumerate(naming)}
HEADER = ["Anon Student Id", "Problem Hierarchy", "Problem Name", "Step Name", "First Transaction Time"]
MODEL = "Mine edited"


class History:
    def __init__(self, folder, seed):
        self.folder, self.chance, self.numbers = folder, random.Random(seed), count()
        self.course = Course(folder / "course.duckdb", create=True)
        self.files, self.imports = [], {}  # every file made; each source's file, and whether it replaced
        self.had_stand_ins = False
        self.add(self.responses(HOME, ["ann", "bob", "cy"]))
        add_own_model(self.course)
        self.course.studio("Mine").apply(edits.Approve(0))
        # What the user did: each step's KCs after each edit that stands, and the links made by hand.
        self.tags = [{step: {f"kc {item}"} for step, item in self.items().items()}]
        self.links = {}

    def path(self):
        self.files.append(self.folder / f"file{next(self.numbers)}.txt")
        return self.files[-1]

    def some(self, things):
        return self.chance.sample(
            things, self.chance.choice([len(things), self.chance.randint(1, len(things))])
        )

    def responses(self, steps, students):
        naming, model = self.chance.choice(UNIT_NAMES), self.chance.choice(["Skills", "Other"])
        labels = {step: self.chance.choice(["x", "y", "x~~y", ""]) for step in steps}
        rows = [
            [
                *(student, f"Unit {naming[step[0]]}", *step[1:]),
                f"2026-01-05 10:{(HOME + FOREIGN).index(step):02}:00",
                ["incorrect", "correct"][len(student + step[1]) % 2],
                labels[step] + self.chance.choice(["", "", "~~z"]),
            ]
            for student in students
            for step in steps
        ]
        self.chance.shuffle(rows)
        return write_rows(self.path(), [[*HEADER, "First Attempt", f"KC ({model})"], *rows])

    def any_file(self):
        kind = self.chance.choice(
            ["home", "home", "home", "foreign", "listing", "questions", "questions", "again"]
        )
        if kind == "home":
            steps = self.some(HOME)
            if "file0.txt" not in self.imports:
                # With no responses left to compare, nothing could say which quiz a lone one is.
                steps = [step for step in steps if step[1] != "quiz"] or HOME
            return self.responses(steps, self.some(["ann", "bob", "cy"]))
        if kind == "foreign":
            return self.responses(FOREIGN, ["zed"])
        if kind == "listing":
            rows = [
                [f"id{n}", f"(Unit) {UNIT_NAMES[0][unit]}", *names, 1]
                for n, (unit, *names) in enumerate(HOME)
            ]
            return write_rows(self.path(), [KC_EXPORT_HEADER, *rows])
        if kind == "questions":
            served = self.some([("ebb", ""), ("ebb", "setup"), ("flow", ""), ("flow", "a"), ("spare", "")])
            return question_table(self.path(), *([*one, f"Text {next(self.numbers)}"] for one in served))
        return self.chance.choice(self.files)

    def items(self):
        """Each current item by what it truly is. Items made from questions alone are none of these."""
        table = self.course.items()
        found = {
            (UNIT_OF[row.hierarchy], row.problem, row.step): row.Index
            for row in table.itertuples()
            if row.hierarchy
        }
        self.had_stand_ins |= len(found) < len(table)
        assert len(found) in (0, len(table))
        return found

    def add(self, file):
        """The name of the new source, or None if the file changed nothing."""
        before, replaced = visible(self.course), False
        try:
            self.course.import_files([file])
        except ForeignFile:
            assert visible(self.course) == before
            self.course.import_files([file], replace=(replaced := True))
        assert before["models"].keys() <= self.course.info()["models"].keys()
        if len(self.course.sources()) == len(before["sources"]):
            assert visible(self.course) == before
            return None
        self.imports[name := self.course.sources()[-1].name] = file, replaced
        return name

    def remove(self, name):
        self.course.remove_source(name)
        del self.imports[name]

    def import_a_file(self):
        self.add(self.any_file())

    def import_and_take_back(self):
        before = visible(self.course)
        if name := self.add(self.any_file()):
            self.check()
            self.remove(name)
            after = visible(self.course)
            if self.had_stand_ins:
                # An item made from a question shows the work of whichever of its steps was there last.
                for name, model in before.pop("models").items():
                    assert model.tags.keys() & before["steps"] <= after["models"][name].tags.keys()
                del after["models"], after["history"], before["history"]
            assert after == before

    def remove_any(self):
        if self.imports:
            self.remove(self.chance.choice(list(self.imports)))

    def tag(self):
        if current := self.items():
            step, name = self.chance.choice(list(current)), f"edit {next(self.numbers)}"
            self.course.studio(MODEL).apply(edits.Create(name, items=(current[step],)))
            self.tags.append(self.tags[-1] | {step: self.tags[-1].get(step, set()) | {name}})

    def undo(self):
        if len(self.tags) > 1:
            self.course.studio(MODEL).undo()
            self.tags.pop()

    def link(self):
        if (current := self.items()) and (known := list(self.course.content.questions())):
            step = self.chance.choice(list(current))
            self.links[step] = self.chance.choice(known)
            self.course.content.link([current[step]], self.links[step])

    def check(self):
        labels, linked = self.course.model(MODEL).labels(), self.course.items().question
        for step, item in self.items().items():
            assert set(labels.get(item, ())) == self.tags[-1].get(step, set()), step
            assert self.course.content.hand_links().get(item) == self.links.get(step), step
            if self.links.get(step) in self.course.content.questions():
                assert linked[item] == self.links[step]

    def check_against_a_new_course(self):
        """The responses must be those of a course that was given only the sources that remain."""
        fresh = Course(self.folder / "fresh.duckdb", create=True)
        for file, replaced in self.imports.values():
            try:
                fresh.import_files([file], replace=replaced or "First Attempt" in file.read_text())
            except ForeignFile:
                continue  # a KC export whose responses have been removed
        counts = [(course.info()["students"], course.info()["responses"]) for course in (self.course, fresh)]
        assert counts[0] == counts[1]


@pytest.mark.parametrize("seed", [1, 4, 6, 66])
def test_no_edit_is_lost_or_moved(tmp_path, seed):
    run(tmp_path, seed)


def run(folder, seed, steps=14):
    history = History(folder, seed)
    actions = [history.import_a_file] * 3 + [
        history.import_and_take_back,
        history.remove_any,
        history.tag,
    ] * 2
    for _ in range(steps):
        history.chance.choice([*actions, history.undo, history.link])()
        history.check()
    history.check_against_a_new_course()
    history.add(history.responses(HOME, ["ann"]))
    history.check()
    while len(history.tags) > 1:
        history.undo()
        history.check()
