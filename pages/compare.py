from functools import partial

import streamlit as st

from kcdash import Course
from kcdash.ui import background, shell
from kcdash.ui.compare.curves import show_curves
from kcdash.ui.compare.tables import show_tables
from kcdash.ui.compare.verdict import show_verdict

MOST_TABLED_AT_FIRST = 6


def body(course: Course) -> None:
    if not course.info()["responses"]:
        shell.dead_end(
            "Scores come from students' responses, and this course has none.", "data", "Add a DataShop export"
        )
    if not course.models():
        shell.dead_end("This course has no KC model to score yet.", "clusters", "Make a KC model")
    scores = course.scores
    left, right = st.columns(2)
    with left:
        model = shell.choose_model(course) or ""
    rival = right.selectbox("Against", scores.rivals(model), key=f"rival-{model}")

    key = f"verdict-{scores.key()}-{model!r}-{rival!r}"
    job = background.ensure(course, key, "Testing on unseen questions", partial(scores.verdict, model, rival))
    if job.running:
        return
    if job.state == "done":
        show_verdict(job.result)
    shell.next_step("review", "Improve this model")

    fitting = scores.default_models(model)
    ranked = sorted(fitting, key=lambda name: (name != model, name != rival))
    with st.expander("Models in the tables"):
        models = st.multiselect(
            "The tables use the responses that all of these cover. The baselines are always added.",
            [summary.name for summary in course.models()],
            default=ranked[:MOST_TABLED_AT_FIRST],
            key=f"tabled-{model}-{rival}",
        )
        if len(fitting) < len(course.models()):
            st.caption("Models that share few responses with the chosen one are left out at first.")
    with shell.plain_errors():
        show_tables(course, models or [model])
    show_curves(course, model)


shell.run("compare", body)
