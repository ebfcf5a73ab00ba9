"""How soon an edit is scored, and how quickly splits and merges are tried."""

import statistics
import tempfile
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.afm_speed import sparse_design
from benchmarks.gervet_split import read_split
from benchmarks.table import Table, against, main, reference_data, seconds
from kcdash import Course
from kcdash.curation import edits
from kcdash.curation.candidates import candidates
from kcdash.curation.content_space import ContentSpace
from kcdash.curation.search import search
from kcdash.store import items, responses

EDITS = 6


def run() -> Table:
    table = Table(
        "Editing and suggestions",
        f"On `statics`. An edit's time runs from the merge or split to its verdict, storing "
        f"included, over {EDITS} edits. The search time covers the base fits, every candidate and the "
        "confirmation. The peer is one scikit-learn newton-cholesky fit of AFM's design for the same course.",
        [
            "Model",
            "Edit, median",
            "Edit, slowest",
            "Candidates",
            "Search",
            "Peer's fit",
            "Candidates in one peer fit",
        ],
    )
    log, tagging, _ = read_split(reference_data() / "statics" / "gervet_split.zip")
    design, peer = (
        sparse_design(log, tagging),
        LogisticRegression(solver="newton-cholesky", fit_intercept=False),
    )
    one_fit = seconds(lambda: peer.fit(design, log.correct), repeats=3)
    with tempfile.TemporaryDirectory() as folder:
        course = Course(Path(folder, "statics.duckdb"), create=True)
        course.import_files([reference_data() / "statics" / "student_step.zip"])
        models = [course.model(summary.name) for summary in course.models()]
        for model in models:
            times = _edit_times(course, model.name)
            tried, took = _search_time(course, model, [other for other in models if other is not model])
            rate = tried * one_fit / took
            table.rows.append(
                [
                    model.name,
                    f"{statistics.median(times):.2f} s",
                    f"{max(times):.2f} s ({against('1 s', max(times) <= 1)})",
                    tried,
                    f"{took:.2f} s",
                    f"{one_fit:.2f} s",
                    f"{rate:.0f} ({against('20', rate >= 20)})",
                ]
            )
        course.close()
    return table


def _edit_times(course, name):
    studio, times = course.studio(name), []
    studio.effect()  # as opening the page does
    for number in range(EDITS):
        members = studio.model.items_of
        largest, second = sorted(members, key=lambda kc: -len(members[kc]))[number : number + 2]
        edit = (
            edits.Merge((largest, second))
            if number % 2
            else edits.Split(largest, members[largest][::2], f"Half {number}")
        )
        times.append(seconds(lambda edit=edit: (studio.apply(edit), studio.effect())))
    return times


def _search_time(course, model, others):
    log, groups = responses.load(course.store), items.groups(course.store)
    options = candidates(ContentSpace(model, np.zeros((log.n_items, 1), np.float32)), others, groups)
    return len(options), seconds(lambda: search(model, log, groups, options), repeats=2)


if __name__ == "__main__":
    main(run)
