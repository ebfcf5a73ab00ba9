"""Finding items by their words, unit, content or KC."""

import pandas as pd

from kcdash.content.titles import question_titles
from kcdash.domain.question import Question
from kcdash.store import items, kc_models, questions, raw_kcs
from kcdash.store.cache import cached
from kcdash.store.database import Store

# Each is a column of booleans.
FILTERS = {
    "unmatched": "Without a question",
    "untagged": "Without a KC",
    "pictures": "With pictures",
    "recordings": "With recordings",
    "missing_media": "With missing media",
}


def find(
    store: Store, words: str, *, unit: str | None, only: str | None, model: str | None, kc: int | None
) -> pd.DataFrame:
    table = _with_model(store, model)
    keep = pd.Series(True, table.index)
    for word in words.casefold().split():
        keep &= table["searched"].str.contains(word, regex=False)
    if unit is not None:
        keep &= table["unit"] == unit
    if only is not None:
        keep &= table[only]
    if model is not None and kc is not None:
        keep &= table.index.isin(kc_models.load(store, model).items_of.get(kc, ()))
    return table.loc[keep, ["opening", "kcs", "error_rate", "responses", "problem", "step", "unit"]]


@cached
def _with_model(store: Store, model: str | None) -> pd.DataFrame:
    table = _described(store)
    labels = kc_models.load(store, model).labels() if model is not None else {}
    kcs = pd.Series(["; ".join(labels.get(item, ())) for item in table.index.tolist()], table.index, str)
    return table.assign(kcs=kcs, untagged=kcs == "", searched=table["searched"] + " " + kcs.str.casefold())


@cached
def _described(store: Store) -> pd.DataFrame:
    table, known, extracted = items.load(store), questions.load(store), raw_kcs.load(store)
    titles = question_titles(store)
    blank = Question("", (), names_only=True)
    shown = [known.get(key, blank) for key in table["question"]]
    media = [{"missing" if part.missing else part.kind for part in one.parts()} for one in shown]
    texts = [
        " ".join(
            [
                one.answer,
                *(part.words for part in one.parts()),
                *(kc.name for kc in extracted.get(one.id, ())),
            ]
        )
        for one in shown
    ]
    names = table["problem"] + " " + table["step"] + " "
    return table.assign(
        opening=[titles.get(one.id, "") for one in shown],
        searched=(names + pd.Series(texts, table.index, str)).str.casefold(),
        unmatched=[one.names_only for one in shown],
        pictures=["image" in kinds for kinds in media],
        recordings=["audio" in kinds for kinds in media],
        missing_media=["missing" in kinds for kinds in media],
    ).astype(dict.fromkeys(FILTERS.keys() - {"untagged"}, bool))
