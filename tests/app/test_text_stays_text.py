import csv

import lxml.html
import pytest

from kcdash.curation import edits
from tests.app.map_actions import labels
from tests.support.browser import go_to, settle, watch_requests

NAME = """=1+1 **b** <u>u</u> "q" $5 and $6 :red[r] ![i](http://x.invalid/i) :smile: www.x.invalid"""
STEM = """=A1 # **b** `c` "q" costs $5 and $6, a<b :red[r] ![i](http://x.invalid/i) &lt;u&gt;u&lt;/u&gt;"""


@pytest.fixture
def awkward(sample, tmp_path):
    """The first item's question, its raw KC and its KC are all made of markup."""
    item = sample.items().iloc[0]
    with (tmp_path / "questions.csv").open("w", newline="") as file:
        rows = [["Problem Name", "Step Name", "Question"], [item.problem, item.step, STEM]]
        csv.writer(file).writerows(rows)
    sample.import_files([tmp_path / "questions.csv"])
    studio = sample.studio("Generated")
    kc = studio.model.tags[item.name][0]
    studio.apply(
        edits.Rename(kc, NAME),
        edits.Describe(kc, NAME),
        edits.Create("=SUM(A1)", items=(item.name,)),
    )
    return studio.model.name


@pytest.mark.browser
def test_on_every_page(sample, awkward, app, page):
    hosts, kc = watch_requests(page), sample.model(awkward).tags[sample.items().index[0]][0]

    def check(*wanted):
        main = page.get_by_test_id("stMain")
        text = main.text_content().replace("\u2060", "")
        assert all(words in text for words in wanted)
        rendered = main.locator("u, .katex, a[href*=invalid], img[src*=invalid], [data-testid=stException]")
        assert rendered.all_text_contents() == []
        assert "b" not in main.locator("strong").all_inner_texts()

    app.open(page, "data", app.add(sample), kc=kc)
    for title, wanted in {
        "Questions": [NAME, '# **b** `c` "q" costs $5 and $6, a<b :red[r] ![i](http://x.invalid/i)'],
        "Data": [],
        "Compare": [],
        "Insights": [],
        "Export": [],
        "KCs": [NAME],
    }.items():
        go_to(page, title)
        check(*wanted)
        for tab in page.get_by_role("tab").all()[::-1]:
            tab.click()
            settle(page)
            check()
    assert page.locator("h3").last.text_content().replace("\u2060", "") == NAME
    assert NAME in labels(page).values()
    assert hosts == {"127.0.0.1"}


def test_in_the_report(sample, awkward):
    html = sample.report(awkward)
    report = lxml.html.fromstring(html)
    assert NAME in [heading.text_content() for heading in report.xpath("//h3")]
    assert any("**b**" in question.text_content() for question in report.xpath("//li"))
    assert not report.xpath("//u | //script | //img | //link | //*[@src] | //a[not(starts-with(@href, '#'))]")
    assert sample.scores.verdict(awkward).sentence in report.text_content()
    assert "The students are simulated" in report.text_content()
    assert "Renamed" in report.text_content() and "MiniLM" in report.text_content()
    students = [name for (name,) in sample.store.rows("SELECT name FROM students")]
    assert students and not any(student in html for student in students)


def test_in_a_spreadsheet(sample, awkward, tmp_path):
    sample.exports.write(awkward, "table", tmp_path / "table.csv")
    with (tmp_path / "table.csv").open(encoding="utf-8-sig") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert f"'{NAME}" in cells
    assert not any(cell.startswith("=") for cell in cells)
