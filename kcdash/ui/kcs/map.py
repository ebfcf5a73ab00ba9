"""The map, and what can be done with the questions that are selected on it. `map.js` draws it."""

import colorsys
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from kcdash import colors
from kcdash.curation.map_marks import dots
from kcdash.digest import fingerprint
from kcdash.domain.kc_model import KCModel
from kcdash.drafting.atlas import Atlas
from kcdash.ui.actions import guarded
from kcdash.ui.kcs.open_kc import open_kc
from kcdash.ui.widgets.editing import Editor, changes
from kcdash.ui.widgets.question_list import question_list
from kcdash.words import count, shorten

MOST_DOTS = 3000  # beyond this, questions that would overlap share a dot
BY_KC, BY_ERRORS, BY_UNIT = "KC", "Error rate", "Unit"
HUES = (207, 35, 158, 325, 262, 12, 185, 75, 290, 110, 228, 350)  # in degrees, each far from the one before
SHADES = (0, -0.07, 0.04, -0.035)  # of lightness, to tell apart the KCs of one topic
# From the share of wrong answers on: its words and its colour, which colour-blind readers can tell apart.
ERROR_BANDS = (
    (0, "Under 20%", "#2166AC"),
    (0.2, "20–40%", "#67A9CF"),
    (0.4, "40–60%", "#F4A582"),
    (0.6, "60%+ wrong", "#B2182B"),
)
_ASSETS = Path(__file__).parent


def colourings(editor: Editor, atlas: Atlas) -> list[str]:
    """What the dots can be coloured by. The rest are the names of people's models."""
    humans = [
        one.name for one in editor.course.models() if one.origin == "human" and one.name != editor.model.name
    ]
    return [
        BY_KC,
        *[BY_ERRORS] * bool(atlas.points.error_rate.notna().any()),
        *[BY_UNIT] * (atlas.points.unit.nunique() > 1),
        *(name for name in humans if not editor.course.model(name).trivial),
    ]


def show_map(editor: Editor, atlas: Atlas, colouring: str, words: str, opened: int | None) -> None:
    def on_open() -> None:
        if (kc := st.session_state["map"].opened) is not None:
            open_kc(kc)

    def on_lasso() -> None:
        if (rows := st.session_state["map"].lassoed) is not None:
            st.session_state["lassoed"] = changes(), points.index[np.isin(shared_dot, rows)].tolist()

    points = atlas.drawn(editor.model)
    shared_dot = points.index.to_numpy()[dots(points[["x", "y"]].to_numpy(), MOST_DOTS)]
    drawn = points.loc[np.unique(shared_dot)]
    found = points.asks.str.contains(words.strip(), case=False, regex=False) if words.strip() else None
    data = {
        **_dots(drawn),
        **_groups(editor.model, is_grey=colouring != BY_KC),
        **_colours(editor, atlas, drawn, colouring),
        "found": None if found is None else drawn.index.isin(shared_dot[found]).tolist(),
        "open": opened,
        "chosen": lassoed(),
    }
    _component()(key="map", data=data, on_opened_change=guarded(on_open), on_lassoed_change=guarded(on_lasso))


def lassoed() -> list[int]:
    """The rows of the atlas's points that are selected. Any change to the model ends the selection."""
    made_at, rows = st.session_state.get("lassoed", (0, []))
    return rows if made_at == changes() else []


def show_selection(editor: Editor, atlas: Atlas, rows: list[int]) -> None:
    def move() -> None:
        editor.apply(atlas.move(editor.model, rows, editor.picked("move-to")))

    items = atlas.items_of(rows)
    st.subheader(
        f"{count(editor.course.items().group[list(items)].nunique(), 'question')} selected", anchor=False
    )
    with st.form("move-selection", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        editor.kc_picker("Move them to", editor.by_name(), "move-to", or_new=True)
        st.form_submit_button("Move", on_click=guarded(move))
        st.form_submit_button(
            "Cancel", type="tertiary", on_click=guarded(st.session_state.pop), args=("lassoed", None)
        )
    question_list(editor.course, items, key="selected")


def _component() -> Any:
    html, js = map(_asset, ("map.html", "map.js"))
    return st.components.v2.component("kc_map", html=html, js=js)


@lru_cache
def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _dots(drawn: pd.DataFrame) -> dict[str, Any]:
    places = drawn[["x", "y"]].to_numpy(float).round(4)
    return {
        "layout": fingerprint([places]),
        "rows": drawn.index.tolist(),
        "x": places[:, 0].tolist(),
        "y": places[:, 1].tolist(),
        "kc": drawn.kc.tolist(),
        "questions": [shorten(text, 220) or "A question without words" for text in drawn.asks],
        "notes": ["" if np.isnan(rate) else f"{rate:.0%} wrong" for rate in drawn.error_rate],
    }


def _groups(model: KCModel, *, is_grey: bool) -> dict[str, Any]:
    """KCs of one topic share a hue. Without topics it follows the KC's id, which the slider keeps."""
    hue_of, seen, kcs = {topic: place for place, topic in enumerate(model.topics)}, Counter[int | None](), []
    for kc_id, kc in model.kcs.items():
        shade = SHADES[seen[kc.topic] % len(SHADES)]
        seen[kc.topic] += 1
        inks = _inks(kc_id if kc.topic is None else hue_of[kc.topic], shade, is_grey=is_grey)
        kcs.append({"id": kc_id, "name": kc.name, "topic": kc.topic, **inks})
    topics = [
        {"id": topic_id, "name": topic.name, **_inks(hue_of[topic_id], 0, is_grey=is_grey)}
        for topic_id, topic in model.topics.items()
    ]
    return {"kcs": kcs, "topics": topics}


@lru_cache(maxsize=1000)
def _inks(number: int, shade: float, *, is_grey: bool = False) -> dict[str, list[str]]:
    """The colours of a region, its dots and its name, on a light page and on a dark one."""

    def ink(lightness: float, saturation: float) -> str:
        parts = colorsys.hls_to_rgb(HUES[number % len(HUES)] / 360, lightness, 0 if is_grey else saturation)
        return "#" + "".join(f"{round(255 * part):02X}" for part in parts)

    return {
        "light": [ink(0.92 if is_grey else 0.88 + shade, 0.6), ink(0.46 + shade, 0.6), ink(0.25, 0.7)],
        "dark": [ink(0.19 - shade / 2, 0.35), ink(0.6 + shade, 0.6), ink(0.82, 0.7)],
    }


def _colours(editor: Editor, atlas: Atlas, drawn: pd.DataFrame, colouring: str) -> dict[str, Any]:
    """The dots' own colours, where they do not follow the KCs, with what their hover then adds."""
    if colouring == BY_KC:
        return {}
    if colouring == BY_ERRORS:
        bands = (
            np.searchsorted([start for start, _, _ in ERROR_BANDS], drawn.error_rate.fillna(-1), "right") - 1
        )
        return {
            "colours": [ERROR_BANDS[band][2] if band >= 0 else colors.GREY for band in bands],
            "legend": [band[1:] for band in ERROR_BANDS],
        }
    if colouring == BY_UNIT:
        names = drawn.unit.tolist()
    else:
        labels = editor.course.model(colouring).labels()
        names = [labels.get(item, ("",))[0] for item in drawn["item"]]
    numbers = pd.factorize(pd.Series(names))[0].tolist()
    inks = [_inks(n, SHADES[n // len(HUES) % len(SHADES)] * 2)["light"][1] for n in numbers]
    return {
        "colours": [ink if name else colors.GREY for ink, name in zip(inks, names, strict=True)],
        "notes": [f"{colouring}: {name or 'none'}" for name in names],
    }
