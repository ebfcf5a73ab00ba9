"""The app's pages without a browser."""

from streamlit.testing.v1 import AppTest

from kcdash import jobs
from kcdash.locations import APP_FOLDER
from kcdash.ui.shell import PAGES


def app_at(page):
    """The app, about to draw that page."""
    return AppTest.from_file(APP_FOLDER / "app.py", default_timeout=120).switch_page(PAGES[page].script)


def settled(app, course):
    """Draw the page until no work shows. A job may end just after its progress was drawn."""
    app.run()
    while course and (app.get("progress") or jobs.running(course.path)):
        for job in jobs.running(course.path):
            job.wait()
        app.run()
    assert not app.exception
    return app


def opened(page, course=None, model=None, **state):
    """A page as a first request, after its background work."""
    app = app_at(page)
    for key, value in state.items():
        app.session_state[key] = value
    if model:
        app.query_params["model"] = model
    return settled(app, course)


def labelled(widgets, label):
    return next(one for one in widgets if one.label == label)


def press(app, course, label):
    labelled(app.button, label).click()
    return settled(app, course)
