"""The tables and figures of Moon, Davis, Neshaei and Dillenbourg (EDM 2025), for the user's own course."""

import io
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from kcdash import colors
from kcdash.drafting.clusters import Clusters
from kcdash.evaluation import baselines, compared_models
from kcdash.evaluation.compared_models import ComparedModels, TaggedModel
from kcdash.evaluation.learner_list import FEWEST_TEST_ROWS, find_learner, notes
from kcdash.evaluation.scores import Scores, records
from kcdash.progress import Progress, portion, silent
from kcdash.spreadsheet import csv_bytes
from kcdash.store import summary
from kcdash.store.database import Store
from kcdash.words import shorten

SIZES = ("KCs", "KCs per item", "Share of items with several KCs")
ERRORS = {"rmse_row": "RMSE", "rmse_student": "RMSE, unseen students", "rmse_item": "RMSE, unseen items"}
TRACERS = ("irt", "pfa", "das3h", "sakt", "dkt")
MODEL, K = "KC model", "k"


@dataclass(frozen=True)
class Result:
    name: str  # of its files
    title: str
    table: pd.DataFrame
    svg: str

    @property
    def csv(self) -> bytes:
        return csv_bytes(self.table)


@dataclass(frozen=True)
class PaperResults:
    results: list[Result]
    notes: list[str]  # on which responses they use, and why any is missing

    def archive(self) -> bytes:
        """A zip file with each result as CSV and as SVG, and the notes."""
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as files:
            for result in self.results:
                files.writestr(f"{result.name}.csv", result.csv)
                files.writestr(f"{result.name}.svg", result.svg)
            files.writestr("notes.txt", "\n".join(self.notes))
        return buffer.getvalue()


def paper_results(
    store: Store, model: str, rival: str | None = None, progress: Progress = silent
) -> PaperResults:
    """Tables 2 to 4 for a model, its rival and its shuffle, and Figures 3 and 6, on the same responses."""
    usual = Scores(store).rivals(model)[0]
    names = model, rival or usual
    wanted = dict.fromkeys([*names, compared_models.baseline_names(store)[baselines.SHUFFLED]])
    entries = {one.name: one for one in compared_models.compared(store, names).entries}
    tabled = [entries[name] for name in wanted]
    clusters, drafts = Clusters(store), dict[int, TaggedModel]()
    if summary.has_raw_kcs(store):
        clusters.prepare(portion(progress, 0, 0.1))
        for k in clusters.silhouette_ks()["bins"]:
            drafts[k] = compared_models.tagged_model(
                store, replace(clusters.model_at(k), name="the clusters")
            )
    compared = ComparedModels([*drafts.values(), *tabled])

    def scored(
        models: Sequence[TaggedModel], learners: Sequence[str], start: float, end: float
    ) -> list[dict]:
        tasks = [(one, find_learner(name)) for name in learners for one in models]
        return records(store, compared, tasks, portion(progress, start, end))

    fitted, traced = scored(tabled, ["afm"], 0.1, 0.2), scored(tabled, TRACERS, 0.5, 1)
    errors, aucs = _table(fitted, ERRORS), pd.DataFrame({MODEL: list(wanted)})
    for record in traced:
        if record.get("test_rows", 0) >= FEWEST_TEST_ROWS:
            aucs.loc[aucs[MODEL] == record["model"], find_learner(record["learner"]).label] = record["auc"]
    results = [
        _result("table_2_sizes", "Table 2: the size of each KC model", pd.DataFrame(map(_sizes, tabled))),
        _result("table_3_afm_error", "Table 3: AFM's error (lower is better)", errors),
        _result("table_4_tracing_auc", "Table 4: knowledge tracing's AUC (higher is better)", aucs),
    ]
    remarks = [compared_models.basis(store, compared), *notes(fitted + traced)]
    if drafts:
        sweep = clusters.sweep().set_axis([K, "Silhouette", "Within-cluster sum of squares"], axis=1)
        by_k = _table(scored(list(drafts.values()), ["afm"], 0.2, 0.5), ERRORS).drop(columns=MODEL)
        by_k.insert(0, K, list(drafts))
        results += [
            _result("figure_3_silhouette", "Figure 3: clustering scores by k", sweep),
            _result("figure_6_error_by_k", "Figure 6: AFM's error by k", by_k, line=errors.iloc[1]),
        ]
    else:
        remarks.append("Figures 3 and 6 cluster the questions' raw KCs, and this course has none.")
    return PaperResults([result for result in results if result], remarks)


def _sizes(entry: TaggedModel) -> dict[str, object]:
    per_item = pd.Series([len(kcs) for kcs in entry.model.tags.values()])
    figures = entry.tagging.n_kcs, per_item.mean(), (per_item > 1).mean()
    return {MODEL: entry.name, **dict(zip(SIZES, figures, strict=True))}


def _table(found: Sequence[dict], labels: dict[str, str]) -> pd.DataFrame:
    labels = {"model": MODEL, **labels}
    return pd.DataFrame(found, columns=list(labels)).dropna(axis=1, how="all").rename(columns=labels)


def _result(name: str, title: str, table: pd.DataFrame, line: pd.Series | None = None) -> Result | None:
    """A panel for each column: a dot for each model, or a line over k. `line` is a model to draw across."""
    across, *columns = table.columns
    if not columns:
        return None
    figure = Figure(figsize=(10, 3.2 if across == K else 2.4), layout="constrained")
    figure.suptitle(title)
    # Scores of one kind share a scale, or a gap in the fourth digit would look as wide as any other.
    one_scale = across == MODEL and columns[0] not in SIZES
    panels = figure.subplots(1, len(columns), sharex=one_scale, sharey=across == MODEL, squeeze=False)[0]
    table = table.copy()
    for panel, column in zip(panels, columns, strict=True):
        panel.set_title(column, size=10)
        panel.spines[["top", "right"]].set_visible(False)
        if across == MODEL:
            panel.scatter(table[column], table.index, color=colors.CATEGORIES[: len(table)])
            panel.set_yticks(table.index, [shorten(model, 28) for model in table[MODEL]], parse_math=False)
            panel.set_ylim(len(table) - 0.5, -0.5)
            panel.margins(x=0.25)
            panel.xaxis.set_major_locator(MaxNLocator(3))
            for row, value in table[column].dropna().items():
                panel.annotate(f"{value:.3g}", (value, row), (0, 5), textcoords="offset points", ha="center")
            panel.grid(axis="y", linewidth=0.3)
            continue
        panel.plot(table[K], table[column], color=colors.BLUE, marker="." if line is not None else "")
        panel.set_xlabel("k, the number of clusters")
        if line is not None:
            drawn = panel.axhline(line[column], color=colors.ORANGE, linestyle="--")
            panel.legend([drawn], [" " + shorten(line[MODEL], 28).replace("$", r"\$")], frameon=False)
            table[f"{column}: {line[MODEL]}"] = line[column]
    svg = io.StringIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return Result(name, title, table, svg.getvalue())
