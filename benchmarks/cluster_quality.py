"""Do generated KC models predict unseen questions, and do they agree with the experts?"""

import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_mutual_info_score

from benchmarks.table import Table, against, main, reference_data
from kcdash import Course
from kcdash.domain.kc_model import KCModel
from kcdash.domain.tagging import Tagging
from kcdash.evaluation import baselines
from kcdash.evaluation.error_difference import HeldOutErrors, compare
from kcdash.evaluation.unseen import UnseenItems
from kcdash.extraction.wording import question_texts
from kcdash.steps.extraction.embeddings import embed
from kcdash.store import questions

SHUFFLES = 3
OTHER_SEEDS = range(1, 6)
DEVELOPMENT = "These are development figures: the default method was tuned on these courses."


def run() -> list[Table]:
    with tempfile.TemporaryDirectory() as name:
        return [*_prediction(Path(name)), _agreement(Path(name))]


def _prediction(folder: Path) -> list[Table]:
    errors = Table(
        "Generated KC models on unseen questions",
        "Item-blocked RMSE of `afm-shrunk`, with each difference's 95% interval; below zero is better. The "
        "default's k is chosen again inside every fold. The paper's method takes the silhouette's maximum. "
        f"Raw KCs come from each course's `llm_kcs.jsonl` or from the built-in extractor. {DEVELOPMENT}",
        ["Course, raw KCs", "Model", "KCs", "RMSE", "Less the human model's", "Less Single-KC's", "Target"],
    )
    seeds = Table(
        "The default on other folds",
        f"The same comparisons on {len(OTHER_SEEDS)} other deals of the questions into folds: the mean "
        "difference in RMSE, and how often the default's interval lies wholly below zero.",
        ["Course, raw KCs", "Against the human model", "Against Single-KC", "Against Course-order"],
    )
    for name, builtin in [("databases", False), ("databases", True), ("java", False)]:
        label = f"{name}, {'built-in' if builtin else 'file'}"
        course = _imported(folder, name) if not builtin else Course(folder / f"{name}.duckdb")
        if builtin:
            course.extraction.run_builtin()
        rows, other_folds = _score(course, name, folder, builtin=builtin)
        errors.rows += [[label, *row] for row in rows]
        seeds.rows.append([label, *other_folds])
    return [errors, seeds]


def _score(course: Course, name: str, folder: Path, *, builtin: bool) -> tuple[list[list[object]], list[str]]:
    clusters, folds = course.clusters, course.scores.unseen()
    clusters.configure(method="paper")
    paper = clusters.generate("silhouette", "The paper's method")
    clusters.configure(method="default")
    default = clusters.generate("auto", "Default")
    answers, human = folds.responses, course.model(course.models()[0].name)
    rivals = [human, baselines.single_kc(answers), baselines.course_order(answers)]
    models = [default, paper, *rivals, baselines.shuffled(default, answers)]
    found = [course.scores.held_out(model) for model in models]
    ours, _, by_human, by_single, by_order, _ = found
    rows: list[list[object]] = [
        [
            model.name,
            len(model.kcs),
            f"{one.rmse:.4f}",
            _interval(one, by_human),
            _interval(one, by_single),
            "",
        ]
        for model, one in zip(models, found, strict=True)
    ]
    if name == "java":
        rows[0][-1] = against("at most 0.001 above Experts", ours.rmse <= by_human.rmse + 0.001)
    else:
        wins = all(compare(ours, rival).outcome == "better" for rival in (by_human, by_single))
        rows[0][-1] = against(
            "both intervals below zero, and below Course-order", wins and ours.rmse < by_order.rmse
        )
        mixed = [_with_shuffled_questions(course, folder, seed, builtin=builtin) for seed in range(SHUFFLES)]
        figures = ", ".join(f"{rmse:.4f}" for rmse in mixed)
        target = against("worse than the default", min(mixed) > ours.rmse)
        rows.append(
            [f"Default, questions shuffled among items {SHUFFLES} times", "", figures, "", "", target]
        )
    verdicts = []
    for seed in OTHER_SEEDS:
        unseen = UnseenItems(answers, folds.groups, seed=seed)
        nested = course.scores.held_out(default)
        verdicts.append([compare(nested, unseen.errors(Tagging.of(rival, answers))) for rival in rivals])
    return rows, [
        f"{np.mean([one.difference for one in column]):+.4f}, "
        f"{sum(one.outcome == 'better' for one in column)} of {len(column)}"
        for column in zip(*verdicts, strict=True)
    ]


def _interval(ours: HeldOutErrors, theirs: HeldOutErrors) -> str:
    verdict = compare(ours, theirs)
    return "" if ours is theirs else f"{verdict.difference:+.4f} ({verdict.low:+.4f} to {verdict.high:+.4f})"


def _with_shuffled_questions(course: Course, folder: Path, seed: int, *, builtin: bool) -> float:
    """The items keep their order and their responses, and get each other's questions."""
    source = reference_data() / course.name
    table = pd.read_csv(source / "questions.csv", dtype=str, keep_default_na=False)
    names = table["Problem Name"]
    renamed = dict(zip(names, np.random.default_rng(seed).permutation(names), strict=True))
    table.assign(**{"Problem Name": names.map(renamed)}).to_csv(folder / "questions.csv", index=False)
    lines = map(json.loads, (source / "llm_kcs.jsonl").read_text(encoding="utf-8").splitlines())
    (folder / "raw.jsonl").write_text(
        "\n".join(json.dumps({**one, "id": renamed[one["id"]]}) for one in lines)
    )
    course.close()
    copy = Course(shutil.copy(course.path, folder / f"shuffled-{seed}-{builtin}.duckdb"))
    copy.import_files([folder / "questions.csv", folder / "raw.jsonl"])
    if builtin:
        copy.extraction.run_builtin()
    return copy.scores.held_out(copy.clusters.generate("auto")).rmse


def _agreement(folder: Path) -> Table:
    table = Table(
        "Agreement with experts",
        "Adjusted mutual information between each question's main KC and the experts' label, with k set to "
        "the experts' count. The courses are imported without responses or hierarchy, so only content "
        f"counts. The peer is Ward clustering of the question text's embeddings. {DEVELOPMENT}",
        ["Course, raw KCs", "k", "Default", "The paper's method", "Ward on question text", "Target"],
    )
    elearning = _imported(folder, "elearning", "*.jsonl")
    labels = _elearning_labels()
    ours, *others = _agreements(elearning, labels, k := len(set(labels.values())))
    table.rows.append(["elearning, file", k, *_figures(ours, *others), against("at least 0.60", ours >= 0.6)])
    algebra = _imported(folder, "algebra")
    experts = algebra.model("OATutor")
    ours, paper, ward = _agreements(algebra, _main_kcs(algebra, experts), k := len(experts.kcs))
    table.rows.append(
        ["algebra, built-in", k, *_figures(ours, paper, ward), against("above Ward", ours > ward)]
    )
    return table


def _agreements(course: Course, labels: dict[str, object], k: int) -> list[float]:
    groupings = []
    for method in ("default", "paper"):
        course.clusters.configure(method=method)
        main_kcs = _main_kcs(course, course.clusters.generate(k))
        groupings.append([main_kcs[question] for question in labels])
    known = questions.load(course.store)
    vectors = embed(course.store, question_texts([known[question] for question in labels]))
    groupings.append(AgglomerativeClustering(k).fit_predict(vectors))
    return [adjusted_mutual_info_score(list(labels.values()), grouping) for grouping in groupings]


def _main_kcs(course: Course, model: KCModel) -> dict[str, object]:
    return {
        question: model.tags[item][0]
        for item, question in course.items().question.items()
        if item in model.tags
    }


def _elearning_labels() -> dict[str, object]:
    """The experts' label of each question's first step."""
    source = reference_data() / "elearning"
    steps = (
        pd.read_csv(source / "ds5426_kcm.txt", sep="\t").drop_duplicates("Step Name").set_index("Step Name")
    )
    lines = map(json.loads, (source / "questions.jsonl").read_text(encoding="utf-8").splitlines())
    return {line["id"]: steps.loc[line["ds-step-name"][0], "KC (LOs new)"] for line in lines}


def _figures(*values: float) -> list[str]:
    return [f"{value:.3f}" for value in values]


def _imported(folder: Path, name: str, pattern: str = "*") -> Course:
    course = Course(folder / f"{name}.duckdb", create=True)
    course.import_files(sorted((reference_data() / name).glob(pattern)))
    return course


if __name__ == "__main__":
    main(run)
