"""Carrying out what the user does on a page: callbacks, fragments, and widgets that show a stored value."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from typing import Any, ParamSpec

import streamlit as st

from kcdash.errors import KcdashError, explain
from kcdash.ui.tab import Binding, Tab, this_tab
from kcdash.ui.text import literal

P = ParamSpec("P")
# Gives what is ticked now. A button must call it when pressed: on a busy machine, ticks made just before
# the press have not been drawn yet.
Ticked = Callable[[], tuple[int, ...]]


@contextmanager
def plain_errors() -> Iterator[None]:
    """Show an expected failure in place, and carry on after the block."""
    try:
        yield
    except (KcdashError, OSError) as error:
        st.error(literal(explain(error)), icon=":material/error:")


def guarded(action: Callable[P, object]) -> Callable[P, None]:
    """Wrap a callback. Callbacks run before the page, so its own handling of failures cannot catch theirs."""

    def callback(*args: P.args, **kwargs: P.kwargs) -> None:
        tab = this_tab()
        if tab.is_refusal:
            tab.tell("")
        apply_bound_changes(tab)  # so that a button acts on what was chosen just before it was pressed
        with _refusals(tab):
            action(*args, **kwargs)

    return callback


def ticked_rows(key: str, ids: Sequence[int]) -> tuple[int, ...]:
    """The ids of the rows that are ticked in the table with this key."""
    rows = st.session_state[key]["selection"]["rows"] if key in st.session_state else ()
    return tuple(ids[row] for row in rows)


def clicked_row(key: str, *, becomes_ticked: bool = False) -> int | None:
    """For a table's callback: the row of a clicked cell. The cell is let go, so it can be clicked again."""
    if key not in st.session_state or not (selection := st.session_state[key]["selection"])["cells"]:
        return None
    row = selection["cells"][0][0]
    ticked = [row] if becomes_ticked else selection["rows"]
    st.session_state[key] = {"selection": {"rows": ticked, "cells": []}}
    return row


def fragment(draw: Callable[P, None], *, run_every: float | None = None) -> Callable[P, None]:
    """`st.fragment`, with the handling of failures that the rest of the page has."""

    @wraps(draw)
    def drawn(*args: P.args, **kwargs: P.kwargs) -> None:
        with plain_errors():
            draw(*args, **kwargs)

    return st.fragment(drawn, run_every=run_every)


def bound(name: str, value: Any, on_change: Callable[[Any], object]) -> str:
    """The key for a widget outside a fragment that shows `value`, which must also be its default.

    `on_change` gets what the user chooses. When the value changes any other way, the key changes too.
    Setting the widget's state would not do: the browser sends the old value with each progress poll until
    it has redrawn, and Streamlit takes that for the user's choice.
    """
    tab = this_tab()
    if (binding := tab.bindings.get(name)) and binding.value == value:
        binding.on_change = on_change
        return binding.key
    generation = tab.generations[name] = tab.generations.get(name, -1) + 1
    tab.bindings[name] = Binding(f"{name}#{generation}" if generation else name, value, on_change)
    return tab.bindings[name].key


def apply_bound_changes(tab: Tab) -> None:
    for binding in list(tab.bindings.values()):
        chosen = st.session_state.get(binding.key, binding.value)
        if chosen != binding.value:
            binding.value = chosen
            with _refusals(tab):
                binding.on_change(chosen)


def show_message(tab: Tab) -> None:
    """Say what the last action did or why it failed, in view wherever the page is scrolled to."""
    if tab.message:
        with st.bottom, st.container(horizontal=True, vertical_alignment="center", wrap=False):
            show, icon = (st.error, "error") if tab.is_refusal else (st.success, "check_circle")
            show(literal(tab.message), icon=f":material/{icon}:")
            st.button("Close", key="close-message", type="tertiary", on_click=guarded(tab.tell), args=("",))


@contextmanager
def _refusals(tab: Tab) -> Iterator[None]:
    try:
        yield
    except (KcdashError, OSError) as error:
        tab.refuse(explain(error))
