"""What the course's raw KCs are now."""

import plotly.graph_objects as go
import streamlit as st

from kcdash import colors
from kcdash.course import Course
from kcdash.drafting.extraction.extraction import SOURCE_NAMES, Status
from kcdash.ui import shell
from kcdash.ui.actions import guarded
from kcdash.ui.text import chart_text, literal
from kcdash.words import count

MOST_LISTED = 5


def show_overview(course: Course, status: Status, *, folded: bool) -> None:
    if not status.raw_kcs:
        st.markdown(
            f"Start by finding what each of the course's {count(status.questions, 'question')} asks students "
            "to know. These **raw KCs** are grouped into a KC model in the next step."
        )
    else:
        (st.info if status.missing else st.success)(status.sentence, icon=":material/checklist:")
        shell.next_step("clusters", "Group them into KCs")
    if status.outdated:
        st.warning(
            f"{count(len(status.outdated), 'question')} changed after extraction, so the raw KCs from before "
            f"are not in use ({literal(', '.join(status.outdated[:MOST_LISTED]))}). "
            "Extract again, or keep them.",
            icon=":material/update:",
        )
        st.button("Keep the earlier raw KCs", on_click=guarded(course.extraction.keep_outdated))
    if status.raw_kcs:
        place = st.expander("The raw KCs so far") if folded else st.container()
        commonest, listing = place.columns([2, 3])
        commonest.markdown("**Most frequent raw KCs**")
        commonest.plotly_chart(_bars(status.commonest), config={"displayModeBar": False})
        listing.markdown("**All raw KCs**")
        listing.dataframe(
            course.extraction.table(),
            hide_index=True,
            height=320,
            column_config={
                "Raw KC": st.column_config.Column(width="medium"),
                "Question": st.column_config.Column(width="large"),
            },
        )
    for source, questions in status.spare.items():
        st.button(
            f"Go back to the raw KCs from {SOURCE_NAMES[source]} ({count(questions, 'question')})",
            on_click=guarded(course.extraction.use),
            args=(source,),
            icon=":material/history:",
            type="tertiary",
        )


def _bars(commonest: list[tuple[str, int]]) -> go.Figure:
    names, questions = zip(*commonest, strict=True)
    bars = go.Bar(
        x=questions, text=questions, textangle=0, orientation="h", marker_color=colors.BLUE, hoverinfo="skip"
    )
    labels = [chart_text(name, longest=34) for name in names]
    return go.Figure(bars).update_layout(
        height=320,
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        xaxis={"title": "Questions", "showticklabels": False, "fixedrange": True},
        yaxis={
            "tickvals": list(range(len(names))),
            "ticktext": labels,
            "autorange": "reversed",
            "fixedrange": True,
        },
    )
