import re
from html import unescape

import lxml.html
from click.testing import CliRunner

from kcdash.cli import kcdash
from kcdash.curation import edits
from tests.support.content import table
from tests.support.simulate import simulate_skills, write_student_step
from tests.support.wordy_course import SUBJECTS


def test_the_report_reads_as_words(build):
    course = build.with_students()
    formula = table(
        ("Problem Name", "Question"), *[(f"q{n}", rf"Simplify $$\frac{{x^2}}{{{n}}}$$") for n in (0, 1)]
    )
    (build.folder / "formulas.csv").write_bytes(formula)
    course.import_files([build.folder / "formulas.csv"])
    studio = course.studio(course.clusters.generate(12, "Mine").name)
    studio.apply(edits.Create(r"Halving $$\frac{a}{2}$$", items=(0, 1)))
    html = course.report(studio.model.name)
    text = " ".join(unescape(re.sub(r"(?s)<style>.*</style>|<[^>]+>", " ", html)).split())
    body, _, history = text.partition("How it was made")

    assert not re.search(r"\\frac|\$\$", body) and "Halving a/2" in body and "Simplify x²/1" in body
    assert not re.search(r"k choice|\bgiven\b|\bdefault\b|builtin|set_aside|Extraction:", history)
    assert "12, chosen by hand" in history
    assert course.scores.verdict(studio.model.name).sentence in body
    headings = [unescape(heading) for heading in re.findall("<h2>(.*)</h2>", html)]
    assert studio.model.topics
    assert {topic.name for topic in studio.model.topics.values()} < set(headings)
    assert html.count("<section") == len(studio.model.kcs)


def test_the_report_lists_each_change_with_its_evidence_on_the_test_students(course, tmp_path):
    simulated = simulate_skills(students=300, questions=48, kcs=4, skill_spread=1.2)
    course.import_files([write_student_step(tmp_path / "steps.txt", simulated.responses, [simulated.model])])
    studio = course.studio("Planted")
    moved = studio.model.items_of[1]
    name = studio.apply(edits.Merge((0, 1)), edits.Rename(2, "Renamed")).name
    (change,) = course.review(name).changes().changes
    kcs, verdict = course.model("Planted").kcs, course.scores.verdict(name)
    assert (change.items, change.old, change.new) == (moved, [kcs[1].name], [kcs[0].name])
    assert verdict.on_test_students and change.evidence.difference == verdict.difference
    assert change.finding.startswith("Strong evidence that it hurts")

    studio.apply(edits.Split(2, studio.model.items_of[2][:2], "Part"))
    report = lxml.html.fromstring(course.report(studio.save_version("Final").name))
    assert "What changed since Planted" in report.text_content()
    split, merge = (
        [cell.text_content() for cell in row] for row in report.xpath("//table[@class='changes']/tr[td]")
    )
    assert (split[1:3], merge[1:3]) == (["Renamed", "Part"], [kcs[1].name, kcs[0].name])
    assert all(course.item_titles().title[item] in merge[0] for item in moved)
    assert course.review("Planted").changes() is None

    command = ["report", str(course.path), name, "--rival", "Shuffled", "-o", str(tmp_path / "report.html")]
    CliRunner().invoke(kcdash, command, catch_exceptions=False)
    assert "better than Shuffled" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_course_without_responses_still_lists_its_changes(build):
    course = build.add(SUBJECTS[:3] * 4)
    studio = course.studio(course.clusters.generate(3, "Mine").name)
    text = lxml.html.fromstring(
        course.report(studio.apply(edits.Merge(tuple(studio.model.kcs)[:2])).name)
    ).text_content()
    assert "has not been scored" in text and "What changed since Mine" in text and "Too few answers" in text


def test_the_report_waits_for_umap_only_if_asked(build, tmp_path):
    course = build.add(SUBJECTS[:3] * 4)
    name, output = course.clusters.generate(3, "Mine").name, tmp_path / "report.html"
    assert "quick sketch" in course.report(name) and not course.atlas().is_umap

    command = ["report", str(course.path), name, "--umap", "-o", str(output)]
    CliRunner().invoke(kcdash, command, catch_exceptions=False)
    html = output.read_text(encoding="utf-8")
    assert course.atlas().is_umap and "Map of the KCs" in html and "quick sketch" not in html
