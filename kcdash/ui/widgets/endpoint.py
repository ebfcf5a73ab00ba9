"""Choosing a server, a model on it and its key."""

import os
from typing import Literal

import streamlit as st

from kcdash import preferences
from kcdash.course import Course
from kcdash.errors import KcdashError
from kcdash.llm import endpoint as api
from kcdash.llm.endpoint import Endpoint
from kcdash.ui.text import literal

Purpose = Literal["chat", "embeddings"]

SERVICES = {
    "OpenAI": api.OPENAI_URL,
    "Ollama": "http://localhost:11434/v1",
    "LM Studio": "http://localhost:1234/v1",
    "llama.cpp": "http://localhost:8080/v1",
    "vLLM": "http://localhost:8000/v1",
    "Gemini": "https://generativelanguage.googleapis.com/v1beta/openai",
    "Azure or other": "",
}
DEFAULT_MODELS = {"chat": api.DEFAULT_MODEL, "embeddings": "text-embedding-3-large"}


def choose_endpoint(course: Course, purpose: Purpose = "chat") -> Endpoint | None:
    """None until the choice is complete. The address and model are remembered on this computer only."""
    try:
        return _choose(f"{purpose} endpoint of {course.path}", purpose)
    except KcdashError as error:
        st.warning(literal(error), icon=":material/warning:")
        return None


def _choose(memory: str, purpose: Purpose) -> Endpoint | None:
    environment = _environment()
    remembered = preferences.load(memory, [api.configured_url(environment), DEFAULT_MODELS[purpose]])
    # Fixed for the session, since a widget whose default changes loses its value.
    first_url, first_model = st.session_state.setdefault(memory, remembered)
    first_service = next((name for name, url in SERVICES.items() if url == first_url), "Azure or other")
    left, right = st.columns(2)
    service = left.selectbox(
        "Service",
        SERVICES,
        index=list(SERVICES).index(first_service),
        key=f"{purpose}-service",
        persist_state="session",
    )
    url = right.text_input(
        "Address",
        first_url if service == first_service else SERVICES[service],
        placeholder="https://NAME.openai.azure.com/openai/v1",
        disabled=service == "OpenAI",
        key=f"{purpose}-address-{service}",
        persist_state="session",
    )
    usual_model = DEFAULT_MODELS[purpose] if service == "OpenAI" else ""
    model = left.text_input(
        "Model",
        first_model if service == first_service else usual_model,
        help="As the service names it. On Azure, the name of the deployment.",
        key=f"{purpose}-model-{service}",
        persist_state="session",
    ).strip()
    if not url.strip():
        return None
    url = api.clean_url(url)
    configured = api.configured_key(url, environment)
    typed = right.text_input(
        "API key",
        type="password",
        placeholder="Using OPENAI_API_KEY" if configured else "If the service needs one",
        help="Kept in memory only, and sent only to this address.",
        autocomplete="off",
        key=f"{purpose}-key-{url}",  # one field for each address, so a key never follows to another
        persist_state="session",
    )
    if not model:
        st.caption("Enter the model's name to go on.")
        return None
    endpoint = Endpoint(url, model, typed.strip() or configured)
    if [url, model] != remembered:
        preferences.save(memory, [url, model])
    if endpoint.lacks_key:
        st.caption("Enter an OpenAI API key to go on, or choose a service that runs on this computer.")
        return None
    if url.startswith("http:") and not endpoint.on_this_machine:
        st.warning("This address is not encrypted: others on the network can read all that is sent to it.")
    return endpoint


def _environment() -> dict[str, str]:
    names = ("OPENAI_API_KEY", "OPENAI_BASE_URL")
    secrets = st.secrets if st.secrets.load_if_toml_exists() else {}
    return {name: str(secrets.get(name) or os.environ.get(name, "")) for name in names}
