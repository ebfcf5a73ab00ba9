import json

import pytest

from kcdash import library
from kcdash.curation import edits
from kcdash.ui.shell import PAGES
from tests.support.openai_server import OpenAIServer, completion
from tests.support.pages import labelled, opened, settled


def button(app, label):
    return labelled(app.button, label)


@pytest.mark.parametrize("page", list(PAGES)[1:])
def test_without_a_course_a_page_says_what_to_do(page):
    assert [one.label for one in opened(page).button] == ["Upload a course or try the sample"]


@pytest.mark.parametrize("page", ["items", "clusters", "review", "compare", "export"])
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


def test_moving_the_slider_previews_and_saving_keeps_the_other_models(sample):
    app = opened("clusters", sample)
    app.slider(key="k").set_value(9)
    settled(app, sample)
    assert "Generated 2" not in sample.info()["models"]
    labelled(app.text_input, "Save this preview as").set_value("Generated")
    button(app, "Save model").click()
    assert "already has a model" in settled(app, sample).error[0].value
    labelled(app.text_input, "Save this preview as").set_value("Nine")
    button(app, "Save model").click()
    settled(app, sample)
    assert len(sample.model("Nine").kcs) == 9
    assert labelled(app.selectbox, "KC model").value == "Nine"


@pytest.mark.parametrize("choice", ["Topic", "Human KC: Topics", "Unit", "Error rate"])
def test_the_map_can_be_coloured_and_searched(sample, choice):
    app = opened("clusters", sample)
    next(one for one in app.selectbox if one.label == "Colour by").set_value(choice)
    next(one for one in app.text_input if one.label == "Highlight").set_value("MEDIAN")
    matches = sample.atlas().matches("median").sum()
    assert matches and any(one.value.startswith(f"{matches} of") for one in settled(app, sample).caption)


def test_a_stale_tab_is_told_so(sample):
    first = opened("review", sample, **{"review-tab": "KCs"})
    button(first, "Approve").click()
    settled(first, sample)
    second = opened("review", sample)
    button(second, "Undo").click()
    settled(second, sample)
    button(first, "Undo").click()
    assert "another tab" in settled(first, sample).error[0].value


def test_a_suggestion_can_be_accepted(sample):
    app = opened("review", sample, model="Topics", **{"review-tab": "Suggestions"})
    button(app, "Accept").click()
    settled(app, sample)
    assert len(sample.model("Topics edited").kcs) != len(sample.model("Topics").kcs)


def test_an_item_can_gain_and_lose_kcs(sample):
    item = int(sample.items().index[0])
    app = opened("items", sample)
    picker = app.multiselect(key=f"kcs-of-{item}")
    other = next(name for name in picker.options if name not in picker.value)
    picker.set_value([other])
    settled(app, sample)
    assert sample.model("Generated edited").labels()[item] == (other,)


def test_a_language_model_can_name_the_kcs_as_one_edit(sample, monkeypatch):
    reply = json.dumps({"knowledge_components": [{"name": "Skill", "description": "From the model."}]})
    before = sample.model("Generated")
    with OpenAIServer() as server:
        server.answer = lambda body: completion(reply)
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        panels = {"naming-True": True, "naming-False": True, "namer": "At an endpoint"}
        app = opened("clusters", sample, **panels)
        app.button(key="start-naming").click()
        settled(app, sample)
    named = sample.model("Generated")
    assert {kc.description for kc in named.kcs.values()} == {"From the model."}

    kc = min(named.kcs)
    assert sample.studio("Generated").apply(edits.Approve(kc)).name == "Generated edited"
    assert sample.model("Generated") == named
    assert sample.studio("Generated").undo().kcs == before.kcs
