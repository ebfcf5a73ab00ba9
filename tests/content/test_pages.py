import pytest
from streamlit.testing.v1 import AppTest

from kcdash.domain.kc_model import KC, KCModel
from kcdash.store import kc_models
from kcdash.ui.widgets.question import prose
from tests.support.content import picture, student_steps, table, tone, zipped
from tests.support.pages import app_at

TRICKY = (
    '=A1 costs $5 and $6, *not* **b** `c` ![i](http://x.invalid/i.png) :red[r] :smile: <T> www.x.invalid "q"'
)
ROWS = [
    ["Problem Name", "Question", "Image", "Audio", "KC (Mine)"],
    ["ebb", "Which way is the ebb?", "a.png", "", "Ebb"],
    ["flow", "Listen to the water.", "", "a.wav", "Flow"],
    ["odd", f"{TRICKY}\n# $$x^2$$ or $$\\$ ![j](http://x.invalid/j.png) $$", "http://x.invalid/k.png"],
    ["spare", "Unused?"],
]
RAW_KCS = '{"id": "ebb", "knowledge_components": [{"name": "Falling water", "description": "It goes out."}]}'


@pytest.fixture
def full(course, tmp_path):
    steps = student_steps(("ebb", "a", 4), ("flow", "a", 2), ("odd", "a", 1), ("slack", "a", 3))
    files = {"steps": steps, "questions": table(*ROWS), "raw": RAW_KCS, "a.png": picture(), "a.wav": tone()}
    course.import_files([zipped(tmp_path, files)])
    (raw_kc,) = course.extraction.raw_kcs()["ebb"]
    kcs = {7: KC("Tidal currents", raw_kcs=frozenset([raw_kc.id]))}
    kc_models.save(course.store, KCModel("Generated", "generated", kcs, {item(course, "ebb"): (7,)}))
    return course


def item(course, problem):
    return int(course.items().query("problem == @problem").index[0])


def questions_page():
    return app_at("questions")


def matching_section(course):
    def script(path):
        from kcdash import Course
        from kcdash.ui.data.content_status import show_matching

        show_matching(Course(path))

    return AppTest.from_function(script, args=(course.path,), default_timeout=60).run()


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def shown(page):
    assert not page.exception
    return "\n".join(element.value for element in [*page.markdown, *page.caption]).replace("\\", "")


def listed(page):
    return page.dataframe[0].value.problem.tolist()


def test_an_empty_course_says_what_to_do_first(course):
    page = questions_page().run()
    assert "no questions yet" in page.info[0].value


def test_a_question_stands_beside_its_kcs_and_error_rate(full):
    page = questions_page().run()
    for expected in (
        "Which way is the ebb?",
        "25% wrong",
        "Falling water",
        "badge[Ebb]",
    ):
        assert expected in shown(page)
    assert len(page.image) == 1
    assert page.multiselect[0].value == ["Tidal currents"]


def test_the_address_opens_an_item(full):
    page = questions_page()
    page.query_params["item"] = str(item(full, "flow"))
    assert "Listen to the water." in shown(page.run())
    page.query_params["item"] = str(item(full, "slack"))
    assert "Its text is not known" in page.run().info[0].value


@pytest.mark.parametrize(
    ("search", "found"),
    [("WATER", ["ebb", "flow"]), ("tidal way", ["ebb"]), ("$5 (", ["odd"]), ("slack", ["slack"])],
)
def test_search_covers_questions_names_and_kcs(full, search, found):
    assert listed(questions_page().run().text_input[0].set_value(search).run()) == found


def test_filters(full):
    page = questions_page().run()
    expected = {
        "unmatched": ["slack"],
        "untagged": ["flow", "odd", "slack"],
        "pictures": ["ebb"],
        "recordings": ["flow"],
        "missing_media": ["odd"],
    }
    for only, found in expected.items():
        assert listed(labelled(page.selectbox, "Questions").set_value(only).run()) == found
    assert (
        "No question fits" in labelled(page.selectbox, "KC").set_value("Tidal currents").run().info[0].value
    )
    assert listed(labelled(page.selectbox, "Questions").set_value(None).run()) == ["ebb"]
    assert len(listed(labelled(page.button, "KC\\: Tidal currents").click().run())) == 4


def test_a_transcript_can_be_played_and_corrected(full):
    page = questions_page()
    page.query_params["item"] = str(item(full, "flow"))
    assert len(page.run().get("audio")) == 1
    page.text_area[0].set_value("Waves on a beach")
    assert "Transcript: Waves on a beach" in shown(labelled(page.button, "Save transcript").click().run())
    assert full.content.untranscribed() == 0


def test_matching_is_weighted_by_responses_and_lists_what_is_missing(full):
    page = matching_section(full)
    assert "**3 of 4 questions** have their text. They hold **70% of the answers**" in page.warning[0].value
    *_, unmatched, missing = page.dataframe
    assert (unmatched.value.Problem.tolist(), missing.value.File.tolist()) == (
        ["slack"],
        ["http://x.invalid/k.png"],
    )


def test_an_item_is_linked_by_hand(full):
    page = matching_section(full)

    def with_first_row_ticked():
        page.session_state[page.dataframe[1].key] = {"selection": {"rows": [0]}}
        return page.run()

    choice = labelled(with_first_row_ticked().selectbox, "Question")
    assert choice.options[0] == "spare: Unused?"
    choice.set_value("spare")
    labelled(with_first_row_ticked().button, "Link 1 question").click()
    assert "Every question" in with_first_row_ticked().success[0].value
    assert full.items().question[item(full, "slack")] == "spare"


def test_without_content_names_can_stand_in_and_are_labelled(course, tmp_path):
    course.import_files([zipped(tmp_path, {"steps": student_steps(("spring_tide", "height", 2))})])
    page = matching_section(course)
    assert "hold no question text" in page.warning[0].value
    assert "Download Problem" in shown(page)
    assert "names alone" in labelled(page.button, "Start from names alone").click().run().info[0].value
    text = shown(questions_page().run())
    assert "Names only" in text
    assert "spring tide" in text


def test_formulas_are_typeset_and_prices_are_not():
    assert prose(r"\(a_1\) is $5 or $6") == "\u2060$a_1 {}$ is \\$5 or \\$6"


def test_algebras_figures_show(course, reference):
    course.import_files([reference / "algebra" / "questions.zip"])
    assert course.content.missing_media().empty
    page = questions_page().run()
    assert len(listed(labelled(page.selectbox, "Questions").set_value("pictures").run())) == 69
    assert len(page.image) == 1


@pytest.mark.browser
def test_in_a_browser_text_stays_text_and_nothing_is_fetched(course, app, page, tmp_path):
    course.import_files([zipped(tmp_path, {"questions": table(ROWS[0], ROWS[3])})])
    elsewhere = []
    page.route(
        lambda url: not url.startswith(app.url),
        lambda route: (elsewhere.append(route.request.url), route.abort()),
    )
    app.open(page, "questions", app.add(course))
    page.wait_for_selector(".katex")
    question = page.locator("p", has=page.locator(".katex"))
    assert TRICKY in question.inner_text().replace("\u2060", "")
    assert (question.locator(".katex").count(), question.locator("a, img, em, strong, code").count()) == (
        2,
        0,
    )
    assert not elsewhere
