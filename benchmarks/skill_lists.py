"""Does a skill list from one prompt agree with the experts, explain the students, and have sound names?"""

from pathlib import Path

from benchmarks import model_labelled
from benchmarks.courses import agreement, expert_labels, human_model, imported, main_kcs
from benchmarks.table import Table, main, reference_data
from kcdash import Course
from kcdash.domain.kc_model import KCModel

COURSES = ("databases", "pictures", "java", "fractions", "classroom", "physics", "statistics")
LISTED, BUILT_IN = "List", "Built-in"


def run() -> list[Table]:
    lists = Table(
        "A skill list from one prompt",
        "The replies are model-labelled: a large language model that saw no labels and no answers answered "
        "kcdash's own prompts once. A weaker chatbot will do worse. The prompt was revised twice after "
        "seeing results on databases, physics, pictures, statistics and fractions, so these are development "
        "figures. `benchmarks/model_labelled` keeps the lists, which are read as by `extract --from` and "
        "clustered with the defaults. The built-in draft uses no language model, and its settings were "
        "chosen on these courses too. Each draft has its default k. Transfer is on all students.",
        [
            "Course",
            "KCs: list, built-in, experts",
            "AMI: list",
            "Built-in",
            "Transfer: list",
            "Built-in",
            "Experts",
            "The list against the experts",
        ],
    )
    refined = Table(
        "The lists, refined with students' answers",
        "`cluster --refine` reads half of the students, and transfer is on the other half. classroom has too "
        "few to refine. AMI sees only the main KC, so it is blind to a second one that is added or dropped. "
        "These are development figures: the settings were chosen on these courses.",
        [
            "Course",
            "Questions retagged",
            "With another main KC",
            "AMI: list",
            "Refined",
            "Transfer: list",
            "Refined",
            "Experts",
            "Refined against the experts",
        ],
    )
    names = Table(
        "Names that an instructor could sign",
        "The verdicts are model-labelled, by a second model that did not write the names. It saw each with "
        "some of its questions, and answered once.",
        ["Course", "Could be signed", "Could not"],
    )
    files = Table(
        "Lists from an earlier prompt",
        "Each course's model-labelled `course_kcs.jsonl`, through `extract --from` and `cluster`.",
        ["Course", "Questions that keep every tag", "AMI", "Transfer", "Against the experts"],
    )
    for name in COURSES:
        with imported(name) as course:
            built_in = course.clusters.generate(name=BUILT_IN)
            listed = _draft(course, model_labelled.write_raw_kcs(name, course.path.with_suffix(".jsonl")))
            lists.rows.append(_list_row(course, listed, built_in))
            if course.clusters.can_refine():
                refined.rows.append(_refined_row(course, listed))
        if (file := reference_data() / name / "course_kcs.jsonl").exists():
            with imported(name) as course:
                files.rows.append(_file_row(course, _draft(course, file)))
    names.rows = _name_rows()
    return [lists, refined, names, files]


def _draft(course: Course, file: Path) -> KCModel:
    course.extraction.import_file(file)
    return course.clusters.generate(name=LISTED)


def _list_row(course: Course, listed: KCModel, built_in: KCModel) -> list[str]:
    sizes = ", ".join(str(len(model.kcs)) for model in (listed, built_in, human_model(course)))
    transfer, outcome = _judged(course, LISTED, BUILT_IN)
    figures = (transfer.get(name, "") for name in (LISTED, BUILT_IN, human_model(course).name))
    return [course.name, sizes, _ami(course, listed), _ami(course, built_in), *figures, outcome]


def _refined_row(course: Course, listed: KCModel) -> list[str]:
    model = course.clusters.refine(LISTED)
    changes = course.clusters.changes(model.name)
    changed = (
        f"{len(changes)} of {len(listed.tags)}",
        str(sum(one.before[0] != one.after[0] for one in changes)),
    )
    transfer, outcome = _judged(course, model.name, LISTED)
    figures = (transfer[name] for name in (LISTED, model.name, human_model(course).name))
    return [course.name, *changed, _ami(course, listed), _ami(course, model), *figures, outcome]


def _file_row(course: Course, model: KCModel) -> list[str]:
    given, labels = course.extraction.raw_kcs(), model.labels()
    linked = course.items().question.dropna()
    kept = [labels.get(item) == tuple(raw.name for raw in given[key]) for item, key in linked.items()]
    transfer, outcome = _judged(course, LISTED)
    return [
        course.name,
        f"{sum(kept)} of {len(kept)}",
        _ami(course, model),
        transfer.get(LISTED, ""),
        outcome,
    ]


def _name_rows() -> list[list[str]]:
    rows, signed, every = [], 0, 0
    for course in COURSES:
        skills = model_labelled.skills(course)
        can = skills.can_be_signed == "yes"
        rows.append([course, f"{can.sum()} of {len(can)}", "; ".join(skills.name[~can])])
        signed, every = signed + can.sum(), every + len(can)
    return [*rows, ["All", f"{signed} of {every} ({signed / every:.0%})", ""]]


def _judged(course: Course, model: str, *others: str) -> tuple[dict[str, str], str]:
    """Each model's transfer on the same responses, and the first one's outcome against the experts."""
    if not course.info()["responses"]:
        return {}, ""
    verdict = course.scores.verdict(model, human_model(course).name, second_opinion=False, among=others)
    return {row.name: f"{row.transfer:.2f}" for row in verdict.table}, verdict.outcome


def _ami(course: Course, model: KCModel) -> str:
    return f"{agreement(expert_labels(course)[0], main_kcs(course, model)):.3f}"


if __name__ == "__main__":
    main(run)
