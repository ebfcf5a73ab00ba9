import csv
import re

import pytest

from kcdash import Course
from kcdash.importing.formats.datashop import rules
from tests.support.browser import export, go_to, settle
from tests.support.platforms import canvas_file, simulated_papers
from tests.support.wordy_course import SUBJECTS

pytestmark = pytest.mark.browser


def test_from_three_canvas_files_to_a_datashop_dataset(app, page, tmp_path):
    papers = simulated_papers(3)
    for paper, subject in zip(papers, SUBJECTS, strict=False):
        for question, word in zip(paper.questions, subject.split(), strict=True):
            question.text = f"Does the {word} depend on the {subject.split()[0]}?"
    papers[0].sittings[0].right[1000] = None
    page.goto(app.url)
    page.locator("input[type=file]").set_input_files([canvas_file(tmp_path, paper) for paper in papers[::-1]])
    # Streamlit loses files that are dropped in the very instant that a rerun starts.
    page.locator("button[kind=primary]", has_text="Create course").wait_for()
    page.get_by_role("textbox", name="Course name").fill("Canvas")
    page.keyboard.press("Enter")
    settle(page)
    page.get_by_role("button", name="Create course").click()
    page.wait_for_url("**/kcs*")
    page.get_by_text("Added 144 answers and 12 students.").wait_for()
    settle(page)
    go_to(page, "Data")
    page.get_by_text("Is left out").click()
    page.get_by_text("143 answers from 12 students").wait_for()
    go_to(page, "Export")
    page.get_by_text("Also show files for researchers").click()
    path = export(page, "Transactions for DataShop", tmp_path / "transactions.txt")

    assert list(rules.transaction_faults(path)) == []
    assert not re.search(r"Given|Family|\bsis\d|\b700\d\d\b", path.read_text())
    with path.open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert (len(rows), len({row["Anon Student Id"] for row in rows})) == (143, 12)
    assert list(dict.fromkeys(row["Level (Quiz)"] for row in rows)) == ["Week 1", "Week 2", "Week 3"]
    course = Course(app.home / "Canvas.duckdb")
    saved = course.model(course.default_model())
    assert {row[f"KC ({saved.name})"] for row in rows} <= {kc.name for kc in saved.kcs.values()}
