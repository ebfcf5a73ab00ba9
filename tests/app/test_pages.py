import json
from dataclasses import replace

import pytest

from kcdash import library
from kcdash.domain.kc_model import KCModel
from kcdash.ui.kcs.flows import FLOWS_DRAWN
from kcdash.ui.shell import PAGES
from tests.support import chatbot
from tests.support.openai_server import OpenAIServer
from tests.support.pages import labelled, opened, press, settled


def button(app, label):
    return labelled(app.button, label)


@pytest.mark.parametrize("page", list(PAGES)[1:])
def test_without_a_course_a_page_says_what_to_do(page):
    assert [one.label for one in opened(page).button] == ["Upload a course or try the sample"]


@pytest.mark.parametrize("page", ["questions", "kcs", "insights", "compare", "export"])
def test_in_an_empty_course_a_page_has_one_next_action(page, course):
    app = opened(page, course)
    assert len(app.info) == len(app.button) == 1


@pytest.mark.parametrize("page", PAGES)
def test_a_damaged_course_gets_a_message(page, course):
    course.close()
    course.path.write_bytes(b"no longer a course")
    assert "damaged" in opened(page).error[0].value


def test_the_sample_is_one_click_away_and_called_simulated():
    course = library.open_sample()
    assert course.info()["questions"] >= 120
    assert "simulated" in opened("data", course).caption[0].value
    app = opened("home")
    button(app, "Delete for good").click().run()
    assert library.course_paths() == []


def test_the_slider_changes_the_working_model_and_a_copy_stays(sample):
    first = sample.model("Generated")
    app = press(opened("kcs", sample), sample, "Keep a copy")
    (copy,) = {*sample.info()["models"]} - {"Generated", "Topics", "Single-KC", "Unique-step"}
    press(app, sample, "Approve").select_slider[0].set_value(9)
    settled(app, sample)
    assert len(sample.model("Generated").kcs) == 9
    assert sum(kc.approved for kc in sample.model("Generated").kcs.values()) == 1
    assert sample.model(copy).kcs == first.kcs
    assert press(app, sample, "Undo").select_slider[0].value == len(first.kcs)
    assert labelled(app.selectbox, "KC model").value == "Generated"


def test_an_undo_is_refused_once_another_tab_has_moved_on(sample):
    first = press(opened("kcs", sample), sample, "Approve")
    press(opened("kcs", sample), sample, "Delete")
    assert "another tab" in press(first, sample, "Undo").error[0].value
    assert [entry.undone for entry in sample.studio("Generated").history] == [False, False]


def test_a_fix_from_the_queue_goes_to_a_copy_of_an_imported_model(sample):
    labels = sample.model("Topics").labels()
    twins = {item: [f"{names[0]}{'s' * (item % 2)}"] for item, names in labels.items()}
    imported = sample.add_model(replace(KCModel.from_labels("Twins", twins), origin="human"))
    app = opened("kcs", sample, "Twins", "To check")
    next(one for one in app.button if (one.key or "").startswith("fix-")).click()
    assert labelled(settled(app, sample).selectbox, "KC model").value == "Twins edited"
    assert sample.model("Twins").tags == imported.tags
    assert sample.model("Twins edited").tags != imported.tags


def test_a_question_can_gain_and_lose_kcs(sample):
    item = int(sample.items().index[0])
    app = opened("questions", sample)
    picker = app.multiselect(key=f"kcs-of-{item}")
    other = next(name for name in picker.options if name not in picker.value)
    picker.set_value([other])
    settled(app, sample)
    assert sample.model("Generated").labels()[item] == (other,)


def test_an_endpoint_names_the_kcs_as_one_step(build, subjects, monkeypatch):
    course = build.add(subjects)
    with OpenAIServer() as server:
        server.answer = chatbot.answer
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        app = opened("kcs", course, **{"routes-names": True})
        before = course.model("My KCs")
        app.session_state["routes-names"] = True
        press(app, course, "Start")
    assert {kc.description for kc in course.model("My KCs").kcs.values()} == {"Can do it."}
    press(app, course, "Undo")
    assert course.model("My KCs").kcs == before.kcs


def test_a_page_without_labels_does_not_point_at_them(build, subjects):
    course = build.add(subjects[:-4])
    course.extraction.run_builtin()
    course.clusters.generate()
    build.add(subjects)
    chatbot.converse(course.chatbot)
    app = opened("data", course)
    assert not any("These labels" in text.value for text in app.markdown)
    press(app, course, "Use the skill list")
    assert course.working("Generated").need() is None


def test_the_flows_from_another_model_are_drawn_and_listed(sample):
    app = opened("kcs", sample, view="Against other KCs")
    flows = sample.review("Generated").structure_against(app.selectbox(key="compared-with").value).flows
    (sankey,) = json.loads(app.get("plotly_chart")[-1].proto.spec)["data"]
    assert sankey["link"]["value"] == [len(flow.items) for flow in flows[:FLOWS_DRAWN]]
    assert len(labelled(app.selectbox, "Questions of a flow").options) == len(flows)


def test_a_refused_reply_stays_in_its_box(sample):
    app = opened("kcs", sample)
    labelled(app.text_area, "The chatbot's reply").set_value("Sorry, I cannot help with that.")
    assert press(app, sample, "Use this reply").error
    assert labelled(app.text_area, "The chatbot's reply").value.startswith("Sorry")
    assert not sample.studio("Generated").history


@pytest.mark.browser
def test_at_1280_pixels_a_page_fits_and_has_at_most_one_blue_button(app, page):
    blue = "all => all.filter(one => getComputedStyle(one).backgroundColor == 'rgb(31, 111, 171)').length"
    page.set_viewport_size({"width": 1280, "height": 800})
    course, counts = app.add_sample(), {}
    for name in PAGES:
        app.open(page, "" if name == "home" else name, course)
        main = page.get_by_test_id("stMain")
        assert main.evaluate("main => main.scrollWidth <= main.clientWidth"), name
        counts[name] = main.locator("button:visible").evaluate_all(blue)
    assert counts == dict.fromkeys(PAGES, 1) | {"questions": 0, "insights": 0}


def test_ticked_questions_leave_the_open_kc(sample):
    app, before = opened("kcs", sample), sample.model("Generated")
    assert "Tick a question first" in press(app, sample, "Remove").error[0].value
    item = int(app.checkbox[0].check().key.rpartition("-")[2])
    assert not press(app, sample, "Remove").error
    after = sample.model("Generated")
    assert [one for one in before.tags if before.tags[one] != after.tags.get(one)] == [item]
