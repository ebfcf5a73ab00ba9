"""Choosing the model that turns text into vectors."""

import streamlit as st

from kcdash.course import Course
from kcdash.embeddings import embeddings
from kcdash.llm.endpoint import Endpoint
from kcdash.ui.text import literal
from kcdash.ui.widgets import background
from kcdash.ui.widgets.endpoint import choose_endpoint

OWN, API = "Another name or folder", "An API, such as OpenAI's"
MODELS = {
    embeddings.DEFAULT_MODEL: "English, small and quick (the default for English)",
    "sentence-transformers/all-mpnet-base-v2": "English, larger and slower",
    embeddings.MULTILINGUAL_MODEL: "Many languages (the default for a course that is not in English)",
    "sentence-transformers/sentence-t5-xxl": "Sentence-T5-XXL (a download of about 10 GB)",
}


def choose_embedding(course: Course) -> None:
    current = course.embeddings.model
    approved = course.embeddings.approved
    st.caption(f"Questions are grouped by their meaning, as measured by {literal(current)}.")
    if not approved:
        st.warning("That model was not chosen on this computer. Confirm it or choose another.")
    options = [*MODELS, OWN, API]
    kind = API if embeddings.is_paid(current) else current if current in MODELS else OWN
    picked = st.selectbox(
        "Embedding model", options, index=options.index(kind), format_func=lambda name: MODELS.get(name, name)
    )
    choice: str | Endpoint | None = picked
    if picked == OWN:
        choice = st.text_input("sentence-transformers name or folder", current if kind == OWN else "").strip()
    elif picked == API:
        choice = choose_endpoint(course, "embeddings")
    if isinstance(choice, Endpoint):
        price = f", at \\${choice.listing.input_price} a million tokens" if choice.listing else ""
        st.caption(f"Clustering will send the questions and raw KCs to {literal(choice.host)}{price}.")
    if (
        choice
        and (choice != current or not approved)
        and st.button("Use this model", icon=":material/check:")
    ):
        background.start(
            course,
            "embedding-model",
            "Loading the embedding model",
            lambda progress: course.embeddings.choose(choice, progress),
        )
        st.rerun()
    background.show(course, "embedding-model")
