"""What one browser tab remembers between runs, and how that follows its address."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakSet

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from kcdash.jobs import Job

Address = dict[str, str]  # course, model, rival, item, kc, and the open tab as view


@dataclass
class Binding:
    """A widget that shows a stored value. See `actions.bound`."""

    key: str
    value: Any  # as last drawn or reported
    on_change: Callable[[Any], object]


@dataclass
class Tab:
    """A plain object, since the next click can end a callback at any use of `st`, even after an edit."""

    page: str = ""
    address: Address = field(default_factory=dict)
    earlier_addresses: list[Address] = field(default_factory=list)  # since the user last navigated
    bindings: dict[str, Binding] = field(default_factory=dict)
    generations: dict[str, int] = field(default_factory=dict)  # of each bound widget's key
    changes: int = 0  # edits made from this tab
    message: str = ""  # what the last action did, or why it was not carried out
    is_refusal: bool = False
    watched_jobs: WeakSet[Job] = field(default_factory=WeakSet)

    def choose(self, **choices: object) -> None:
        """Change parts of the address. None removes one."""
        merged = {**self.address, **choices}
        self.address = {name: str(value) for name, value in merged.items() if value is not None}

    def tell(self, message: str) -> None:
        """It stays in view until it is closed, another takes its place, or the user leaves the page."""
        self.message, self.is_refusal = message, False

    def refuse(self, reason: str) -> None:
        self.message, self.is_refusal = reason, True


def this_tab() -> Tab:
    return st.session_state.setdefault("tab", Tab())


def read_address(page: str) -> Tab:
    """Take the tab's choices from the browser's address, unless this request is from before the latest one.

    A click or a progress poll that is sent while the page is being redrawn still carries the old address.
    """
    tab, sent, run = this_tab(), st.query_params.to_dict(), get_script_run_ctx()
    went_back_or_forward = run is not None and run.is_history_navigation
    navigated = went_back_or_forward or sent not in tab.earlier_addresses
    if navigated:
        before, now = tab.address.get("course"), sent.get("course")
        if before and now and before != now:  # none of one course's choices carry over to another
            st.session_state.clear()
            tab = st.session_state["tab"] = Tab(generations=tab.generations)
        tab.address, tab.earlier_addresses = sent, [sent]
    if navigated or page != tab.page:
        tab.bindings.clear()
        tab.watched_jobs.clear()
    if page != tab.page:
        tab.tell("")
    tab.page = page
    return tab


def write_address(tab: Tab) -> None:
    """Put the tab's choices in the browser's address. Each change is one step for Back."""
    if tab.address not in tab.earlier_addresses:
        tab.earlier_addresses.append(tab.address)
    if st.query_params.to_dict() != tab.address:
        st.query_params.from_dict(tab.address)
