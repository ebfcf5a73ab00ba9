"""Writing quizzes as Canvas, Moodle and Blackboard export them. Students and their answers are simulated."""

import base64
import html
import random
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from kcdash.domain.question import plain_text
from tests.support.content import table, zipped

START = datetime(2026, 1, 12, 9)


@dataclass
class Asked:
    id: int
    text: str
    options: tuple = ("yes", "no", "maybe")  # the first is the right one
    picture: bytes = b""


@dataclass
class Sitting:
    """One attempt. `right` has, by question id, whether the answer was right, or None for a blank."""

    student: int
    right: dict
    attempt: int = 1
    time: datetime = START


@dataclass
class Paper:
    title: str
    questions: list
    sittings: list = field(default_factory=list)


def simulated_papers(quizzes=3, questions=4, students=12, seed=0, first_student=0):
    chance, papers = random.Random(seed), []
    for quiz in range(quizzes):
        ids = range(1000 * (quiz + 1), 1000 * (quiz + 1) + questions)
        asked = [Asked(n, f"Is {n} a multiple of {n % 7 + 2}?") for n in ids]
        day = START + timedelta(days=quiz)
        sittings = [
            Sitting(
                student, {n: chance.random() < 0.6 for n in ids}, time=day + timedelta(minutes=student % 999)
            )
            for student in range(first_student, first_student + students)
        ]
        papers.append(Paper(f"Week {quiz + 1}", asked, sittings))
    return papers


def papers_of(items, questions, first_attempts, quizzes=10):
    """A course cut into quizzes. A question's id is its item's id + 1.

    `items` lists item ids in order, `questions` gives an item's `Question`, and `first_attempts` lists
    (student number, item id, right).
    """
    papers, paper_of = [Paper(f"Week {number + 1}", []) for number in range(quizzes)], {}
    for place, item in enumerate(items):
        question, paper_of[item] = questions[item], place * quizzes // len(items)
        options = dict.fromkeys(" ".join(plain_text(option).split()) for option in question.options)
        options = sorted(filter(None, options), key=lambda option: option != question.answer)
        text = " ".join(plain_text(question.shared + question.stem).split())
        papers[paper_of[item]].questions.append(Asked(item + 1, text, tuple(options) if options[1:] else ()))
    right = defaultdict(dict)
    for student, item, was_right in first_attempts:
        right[paper_of[item], student][item + 1] = bool(was_right)
    for (number, student), answers in right.items():
        time = START + timedelta(days=number, minutes=int(student) % 999)
        papers[number].sittings.append(Sitting(int(student), answers, time=time))
    return papers


def name_of(student):
    return f"Given{student}", f"Family{student}"


def _answer(question, sitting):
    right = sitting.right[question.id]
    if right is None:
        return ""
    options = question.options or ("right", "wrong")
    return options[0] if right else options[1 + sitting.student % (len(options) - 1)]


def _saved(folder, name, data):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(data)
    return folder / name


def canvas_file(folder, paper):
    header = ["name", "id", "sis_id", "section", "section_id", "section_sis_id", "submitted", "attempt"]
    header += [cell for one in paper.questions for cell in (f"{one.id}: {one.text}", "1.0")]
    rows = []
    for sitting in reversed(paper.sittings):
        row = [
            " ".join(name_of(sitting.student)),
            70_000 + sitting.student,
            f"sis{sitting.student}",
            "A",
            1,
            "",
        ]
        row += [f"{sitting.time} UTC", sitting.attempt]
        for one in paper.questions:
            drawn = one.id in sitting.right
            row += [_answer(one, sitting), float(bool(sitting.right[one.id]))] if drawn else ["", ""]
        score = sum(map(bool, sitting.right.values()))
        rows.append([*row, score, len(sitting.right) - score, score])
    data = table([*header, "n correct", "n incorrect", "score"], *rows)
    return _saved(folder, f"{paper.title} Quiz Student Analysis Report.csv", data)


def moodle_files(folder, paper):
    """The Grades and the Responses report. In the first alone, a question not drawn looks like a blank."""
    header = ["Last name", "First name", "Email address", "State", "Started on", "Completed", "Time taken"]
    slots = range(1, len(paper.questions) + 1)
    header.append(f"Grade/{len(slots)}.00")
    grades = [header + [f"Q. {slot} /1.00" for slot in slots]]
    responses = [header + [f"{name} {n}" for n in slots for name in ("Question", "Response", "Right answer")]]
    for sitting in paper.sittings:
        time = f"{sitting.time.day} {sitting.time:%B %Y  %I:%M %p}"
        row = [
            *name_of(sitting.student)[::-1],
            f"s{sitting.student}@example.edu",
            "Finished",
            time,
            time,
            "1 sec",
        ]
        row.append(f"{sum(map(bool, sitting.right.values())):.2f}")
        marks = (sitting.right.get(one.id) for one in paper.questions)
        grades.append(row + ["-" if mark is None else f"{mark:.2f}" for mark in marks])
        for one in paper.questions:
            options = random.Random(sitting.student % 5).sample(one.options, len(one.options))
            summary = one.text + ("   : " + "   ; ".join(options) if options else "")
            drawn = one.id in sitting.right
            row += [summary, _answer(one, sitting) or "-", (*one.options, "right")[0]] if drawn else ["-"] * 3
        responses.append(row)
    grades.append(["Overall average", *[""] * 6, *["0.50"] * (len(slots) + 1)])
    return [
        _saved(folder, f"{paper.title}-{name}.csv", b"\xef\xbb\xbf" + table(*rows))
        for name, rows in (("grades", grades), ("responses", responses))
    ]


def blackboard_file(folder, paper):
    names = ("Question ID", "Question", "Answer", "Possible Points", "Auto Score", "Manual Score")
    rows = [["Username", "Last Name", "First Name"]]
    rows[0] += [f"{name} {slot + 1}" for slot in range(len(paper.questions)) for name in names]
    for sitting in paper.sittings:
        rows.append([f"user{sitting.student}", *name_of(sitting.student)[::-1]])
        drawn = [one for one in paper.questions if one.id in sitting.right]
        for slot, one in enumerate(random.Random(sitting.student).sample(drawn, len(drawn)), 1):
            answer, points = _answer(one, sitting) or "<Unanswered>", 2 * bool(sitting.right[one.id])
            rows[-1] += [f"Question ID {slot}", f"<p>{html.escape(one.text)}</p>", answer, 2, points, ""]
    return _saved(
        folder, f"{paper.title}.download.xls", table(*rows, delimiter="\t").decode().encode("utf-16")
    )


def _markup(text, link=""):
    return html.escape(f"<p>{html.escape(text)}</p>" + (f'<img src="{link}">' if link else ""))


def moodle_bank(folder, papers):
    parts = []
    for paper in papers:
        parts.append(
            f'<question type="category"><category><text>top/{paper.title}</text></category></question>'
        )
        for one in paper.questions:
            file = f'<file name="a b.png" encoding="base64">{base64.encodebytes(one.picture).decode()}</file>'
            text = _markup(one.text, "@@PLUGINFILE@@/a%20b.png" if one.picture else "")
            answers = "".join(
                f'<answer fraction="{0 if place else 100}" format="html">'
                f"<text>{_markup(option)}</text></answer>"
                for place, option in enumerate(one.options or ["right"])
            )
            parts.append(
                f'<question type="{"multichoice" if one.options else "shortanswer"}">'
                f"<name><text>Item {one.id}</text></name>"
                f'<questiontext format="html"><text>{text}</text>{file if one.picture else ""}</questiontext>'
                f"{answers}</question>"
            )
    return _saved(folder, "questions.xml", f"<quiz>{''.join(parts)}</quiz>".encode())


def qti_package(folder, papers):
    def material(*text):
        return f'<material><mattext texttype="text/html">{_markup(*text)}</mattext></material>'

    files = {"imsmanifest.xml": "<manifest/>"}
    for number, paper in enumerate(papers):
        items = []
        for one in paper.questions:
            link = f"$IMS-CC-FILEBASE$/Uploaded%20Media/{one.id}.png?canvas_download=1" if one.picture else ""
            if one.picture:
                files[f"web_resources/Uploaded Media/{one.id}.png"] = one.picture
            labels = "".join(
                f'<response_label ident="{place}">{material(option)}</response_label>'
                for place, option in enumerate(one.options)
            )
            key = '<conditionvar><varequal respident="r">0</varequal></conditionvar><setvar>100</setvar>'
            items.append(
                f'<item ident="g{one.id:x}" title="Question"><presentation>{material(one.text, link)}'
                f'<response_lid ident="r"><render_choice>{labels}</render_choice></response_lid>'
                f"</presentation><resprocessing><respcondition>{key if one.options else ''}</respcondition>"
                "</resprocessing></item>"
            )
        files[f"q{number}/assessment_meta.xml"] = "<quiz/>"
        files[f"q{number}/q{number}.xml"] = (
            '<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">'
            f'<assessment title="{paper.title}"><section>{"".join(items)}</section></assessment>'
            "</questestinterop>"
        )
    folder.mkdir(parents=True, exist_ok=True)
    return zipped(folder, files)


def cells(quiz, *columns):
    """For each mark that was read: the student's name, the question, and these columns."""
    found = []
    for mark in quiz.marks.to_pylist():
        person, question = quiz.students[mark["student"]], quiz.questions[mark["question"]]
        mark["option"] = None if mark["option"] is None else question.chosen[mark["option"]]
        names = person.name or person.id or person.address, question.text or question.name or question.slot
        found.append((*names, *(mark[column] for column in columns)))
    return found
