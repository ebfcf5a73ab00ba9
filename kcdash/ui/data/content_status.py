"""The Data page's account of which items have a question, and what to do about the rest."""

import streamlit as st

from kcdash.content.linking import Matching
from kcdash.course import Course
from kcdash.ui.actions import guarded
from kcdash.ui.text import literal
from kcdash.ui.widgets.media_text import show_picture_reading, show_transcription
from kcdash.ui.widgets.question import show_question
from kcdash.words import count

# By a word in the kind of file that gave the responses.
HOW_TO_GET_CONTENT = {
    "DataShop": """
- **From DataShop:** open your dataset, go to **Dataset Info → Problem List** and choose **Download Problem
  Content**. Upload that zip as it is. If the button is greyed out, use one of the other ways.
- **From OLI:** upload a zip of the course's authoring XML.""",
    "Moodle": """
- **From Moodle:** download each quiz's **Responses** report with **question text** and **right answer**
  ticked. Or export the **Question bank** in **Moodle XML format**, and link it to each quiz in order.""",
    "Canvas": """
- **From Canvas:** choose **Settings**, **Export Course Content**, **Quiz**, and upload that zip as it is.""",
    "": """
- **Type or paste them:** fill in the table below and upload it, zipped with any pictures or recordings.
  Leave **Step Name** empty when one question serves all the steps of its problem.""",
}


def show_matching(course: Course) -> None:
    matching = course.content.matching()
    if not matching.items:
        return
    st.subheader("Questions", anchor=False)
    _show_verdict(matching)
    if len(matching.unmatched):
        with st.expander("How to get the questions", expanded=not matching.questions):
            kinds = " ".join(kind for source in course.sources() for kind in source.kinds)
            kinds += " DataShop" * any(word in kinds for word in ("student-step", "transaction", "KC model"))
            st.markdown("".join(steps for word, steps in HOW_TO_GET_CONTENT.items() if word in kinds))
            st.download_button(
                "Download a table to fill in",
                course.content.blank_table,
                "questions.csv",
                "text/csv",
                icon=":material/download:",
            )
        if course.content.bank():
            with st.expander("Link a quiz to your questions in order", expanded=not matching.matched_items):
                _link_in_order(course, matching)
        if matching.questions:
            with st.expander(f"{count(len(matching.unmatched), 'question')} without text: link by hand"):
                _link_by_hand(course, matching)
        _offer_names(course)
    _show_hand_links(course)
    _show_missing_media(course)
    show_picture_reading(course)
    show_transcription(course)


def _show_verdict(matching: Matching) -> None:
    if not matching.questions:
        st.warning(
            "kcdash needs the questions, and these files hold no question text.", icon=":material/quiz:"
        )
        return
    if matching.matched_items == matching.items:
        st.success("Every question has its text.", icon=":material/check_circle:")
    else:
        text = f"**{matching.matched_items:,} of {count(matching.items, 'question')}** have their text."
        share = matching.matched_items / matching.items
        if matching.responses:
            share = matching.matched_responses / matching.responses
            # Rounded down, so that 100% always means all.
            text += f" They hold **{int(1000 * share) / 10:g}% of the answers**."
        st.warning(f"{text} KCs can be drafted only for these.", icon=":material/link_off:")
    if matching.unused_questions:
        st.caption(f"{count(matching.unused_questions, 'uploaded question')} matched nothing in the results.")


def _link_in_order(course: Course, matching: Matching) -> None:
    items, titles, bank = course.items(), course.content.titles(), course.content.bank()
    lacking = items[items.index.isin(matching.unmatched.index)].drop_duplicates("hierarchy")
    unused = next((place for place, key in enumerate(bank) if key not in set(items["question"])), 0)
    left, right = st.columns([1, 2])
    item = left.selectbox(
        "Quiz", list(lacking.index), format_func=lambda one: lacking["unit"][one] or "All questions"
    )
    first = right.selectbox("Its first question", bank, unused, format_func=titles.__getitem__)
    pairs = course.content.in_order(item, first)
    shown = {
        "In the results": list(items["problem"][list(pairs)]),
        "Question": [titles[key] for key in pairs.values()],
    }
    st.dataframe(shown, hide_index=True)
    label = f"Link these {len(pairs):,}"
    st.button(
        label, icon=":material/link:", on_click=guarded(course.content.link_in_order), args=(item, first)
    )


def _link_by_hand(course: Course, matching: Matching) -> None:
    st.caption("Most answers first. Tick one or more, then choose their text among your questions.")
    shown = matching.unmatched.drop(columns="candidates").rename(columns=str.capitalize)
    # A new key for a new list, so that no tick lands on another item.
    key = f"unmatched-{hash(tuple(shown.index))}"
    rows = st.dataframe(shown, hide_index=True, on_select="rerun", key=key).selection.rows
    if not rows:
        return
    chosen = matching.unmatched.iloc[rows]
    questions, titles = course.content.questions(), course.content.titles()
    question = st.selectbox(
        "Question",
        course.content.likeliest_first(int(chosen.index[0])),
        index=None,
        format_func=lambda key: f"{key}: {titles[key]}",
        placeholder="Type to search. The likeliest come first.",
    )
    if question is not None:
        with st.container(border=True):
            show_question(course, questions[question], compact=True)
        link = f"Link {count(len(rows), 'question')}"
        st.button(
            link,
            icon=":material/link:",
            on_click=guarded(course.content.link),
            args=(list(chosen.index), question),
        )


def _offer_names(course: Course) -> None:
    if course.content.uses_names:
        st.info(
            "Questions without text are using **their problem and step names alone**. KCs drafted from "
            "names are only a rough start. Questions that you upload later take their place.",
            icon=":material/label:",
        )
        st.button("Stop using names", on_click=guarded(course.content.use_names), args=(False,))
    else:
        st.button(
            "Start from names alone", icon=":material/label:", on_click=guarded(course.content.use_names)
        )
        st.caption(
            "Uses problem and step names in place of missing questions. Only as good as the names are."
        )


def _show_hand_links(course: Course) -> None:
    items = course.items()
    linked = items[items.index.isin(course.content.hand_links())]
    if linked.empty:
        return
    with st.expander(f"{count(len(linked), 'question')} linked by hand"):
        shown = linked[["problem", "step", "question"]].rename(columns=str.capitalize)
        key = f"hand-links-{hash(tuple(shown.index))}"
        rows = st.dataframe(shown, hide_index=True, on_select="rerun", key=key).selection.rows
        undone = (list(linked.index[rows]), None)
        st.button(
            "Unlink the ticked ones", disabled=not rows, on_click=guarded(course.content.link), args=undone
        )


def _show_missing_media(course: Course) -> None:
    missing = course.content.missing_media()
    if missing.empty:
        return
    with st.expander(literal(f"{count(len(missing), 'media file')} missing")):
        st.caption(
            "Questions show these, but the upload had no usable copy, and kcdash never fetches an address. "
            "To add them, upload the questions again together with the files."
        )
        st.dataframe(missing.rename(columns=str.capitalize), hide_index=True)
