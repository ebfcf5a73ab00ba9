import re
from html import unescape

from kcdash.curation import edits
from tests.support.content import table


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
    for baseline in ("Shuffled gives", "Single-KC treats", "Course-order cuts"):
        assert baseline in body
    assert course.scores.verdict(studio.model.name).second_opinion in body
    headings = [unescape(heading) for heading in re.findall("<h2>(.*)</h2>", html)]
    assert studio.model.topics
    assert {topic.name for topic in studio.model.topics.values()} < set(headings)
    assert html.count("<section") == len(studio.model.kcs)
