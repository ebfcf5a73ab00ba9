"""Gathering what a model's report shows. It names no student."""

from collections.abc import Iterator

import numpy as np

from kcdash.content.titles import item_titles
from kcdash.curation import map_marks
from kcdash.curation.review import Review
from kcdash.domain.kc_model import KCModel, Topic
from kcdash.drafting import layouts
from kcdash.drafting.atlas import atlas
from kcdash.errors import Cancelled, KcdashError
from kcdash.evaluation.scores import Scores
from kcdash.exporting.report.making import making
from kcdash.exporting.report.rendering import MAP_SIZE, Chapter, Map, Section, render
from kcdash.insights.insights import Insights
from kcdash.progress import Progress, portion, silent
from kcdash.store import history, raw_kcs, summary, terms
from kcdash.store.database import Store

SAMPLE_QUESTIONS = 3
MOST_DOTS = 5000


def report(store: Store, name: str, progress: Progress = silent, *, rival: str | None = None) -> str:
    """The HTML of a model's findings, verdict against a rival, changes, map, KCs and making."""
    review = Review(store, name)
    model = review.model
    verdict, no_verdict = None, ""
    try:
        verdict = Scores(store).verdict(name, rival, portion(progress, 0, 0.6))
    except Cancelled:
        raise
    except KcdashError as reason:
        no_verdict = str(reason)
    edits = [entry.summary for entry in history.entries(store, name) if not entry.undone]
    return render(
        course=store.path.stem,
        simulated=summary.simulated(store),
        info=summary.info(store),
        model=model,
        findings=Insights(store, name).findings() if summary.info(store)["responses"] else None,
        verdict=verdict,
        no_verdict=f"{no_verdict} {terms.basis(store)}",
        changes=review.changes(portion(progress, 0.6, 0.8)),
        titles=item_titles(store).title,
        map=_map(store, model, portion(progress, 0.8, 1)),
        chapters=_chapters(model, list(_sections(store, review))),
        making=list(making(model)),
        edits=[*model.recipe.get("edits", ()), *edits],
    )


def _chapters(model: KCModel, sections: list[Section]) -> list[Chapter]:
    """Topics in the order of their items, and in each the KCs with most responses first."""
    sections.sort(key=lambda section: (-section.responses, -section.items))
    chapters = [
        Chapter(topic, own)
        for topic_id, topic in model.topics.items()
        if (own := [section for section in sections if section.kc.topic == topic_id])
    ]

    def middle_item(chapter: Chapter) -> float:
        return float(np.median([item for one in chapter.sections for item in model.items_of[one.id]] or [0]))

    chapters.sort(key=middle_item)
    if loose := [section for section in sections if section.kc.topic not in model.topics]:
        chapters.append(Chapter(Topic("Other KCs" if chapters else "Knowledge components"), loose))
    return chapters


def _sections(store: Store, review: Review) -> Iterator[Section]:
    titles = item_titles(store).title
    for kc_id, kc in review.model.kcs.items():
        items = review.model.items_of[kc_id]
        questions = titles.reindex(items).dropna().unique()
        spread = questions[:: max(len(questions) // SAMPLE_QUESTIONS, 1)][:SAMPLE_QUESTIONS]
        yield Section(
            kc_id, kc, len(items), review.responses_on(items), list(spread), review.curves.get(kc_id)
        )


def _map(store: Store, model: KCModel, progress: Progress) -> Map | None:
    """UMAP's if it is laid out, or else the sketch: compiling UMAP takes longer than all the rest."""
    if not any(raw_kcs.load(store).values()):
        return None
    layouts.quick_layout(store, progress)
    points = atlas(store)
    kcs = points.kc_of_points(model)
    drawn = np.unique(map_marks.dots(points.places, MOST_DOTS))
    names = {kc_id: kc.name for kc_id, kc in model.kcs.items()}
    labels = map_marks.labels(points.places, kcs, names, MAP_SIZE)
    return Map(points.places[drawn], kcs[drawn], labels, points.is_umap)
