"""The app's pages without a browser."""

from streamlit.testing.v1 import AppTest

from kcdash import jobs
from kcdash.locations import APP_FOLDER
from kcdash.ui.shell import PAGES


def app_at(page):
    """The app, about to draw that page."""
    return AppTest.from_file(APP_FOLDER / "app.py", default_timeout=120).switch_page(PAGES[page].script)


def settled(app, course, **panels):
    """Draw the page until no work shows. A job may end just after its progress was drawn.

    AppTest forgets which expanders, popovers and inner tabs are open, so `panels` says so for each run.
    """

    def run():
        for key, value in panels.items():
            app.session_state[key] = value
        app.run()

    run()
    while course and (app.get("progress") or jobs.running(course.path)):
        for job in jobs.running(course.path):
            job.wait()
        run()
    assert not app.exception
    return app


def opened(page, course=None, model=None, view=None, **state):
    """A page as a first request, after its background work."""
    app = app_at(page)
    app.query_params.update({name: value for name, value in (("model", model), ("view", view)) if value})
    return settled(app, course, **state)


def labelled(widgets, label):
    return next(one for one in widgets if one.label == label)


def press(app, course, label):
    labelled(app.button, label).click()
    return settled(app, course)
