"""Against DataShop's own output."""

from collections import Counter

import pytest

from kcdash import Course, KcdashError
from kcdash.domain.step import Step
from kcdash.importing.formats.datashop import rules
from kcdash.importing.formats.datashop.step_ids import step_id
from tests.support.datashop import read_records, read_rows

COUNTS = ("First Attempt", "Incorrects", "Hints", "Corrects")
DURATIONS = ("Step Duration (sec)", "Correct Step Duration (sec)", "Error Step Duration (sec)")
TIMES = ("Step Start Time", "First Transaction Time", "Correct Transaction Time", "Step End Time")


def key(row):
    names = ("Anon Student Id", "Problem Name", "Step Name", "Problem View")
    return row["Problem Hierarchy"].lower(), *(row[name].strip() for name in names)


def rolled_up(course, tmp_path, transactions, answer):
    """Pairs of our student-step row and DataShop's, and the models that both files hold."""
    course.import_files([transactions])
    course.exports.write("Single-KC", "student-step", tmp_path / "steps.txt")
    ours = {key(row): row for row in read_records(tmp_path / "steps.txt")}
    pairs = [(ours[key(row)], row) for row in read_records(answer, quoted=True)]
    return pairs, [name[4:-1] for name in pairs[0][1] if name.startswith("KC (")]


def opportunities(row, model):
    """By KC. DataShop counts a lone dot as a KC, and kcdash reads it as none."""
    pairs = zip(row[f"KC ({model})"].split("~~"), row[f"Opportunity ({model})"].split("~~"), strict=True)
    return {kc: number for kc, number in pairs if kc not in ("", ".")}


def durations(row):
    return [None if row[name] == "." else float(row[name]) for name in DURATIONS]


def test_geometry_rolls_up_exactly(course, reference, tmp_path):
    folder = reference / "datashop"
    pairs, models = rolled_up(course, tmp_path, folder / "ds76_tx.txt", folder / "ds76_student_step.txt")
    models = [model for model in models if f"KC ({model})" in pairs[0][0]]
    assert (len(pairs), len(models)) == (230, 47)
    for ours, theirs in pairs:
        assert [ours[name] for name in COUNTS] == [theirs[name] for name in COUNTS]
        assert durations(ours) == durations(theirs)
        assert [opportunities(ours, m) for m in models] == [opportunities(theirs, m) for m in models]


def test_oli_rolls_up_exactly_but_for_the_order_of_ties(course, reference, tmp_path):
    folder = reference / "datashop"
    pairs, models = rolled_up(course, tmp_path, folder / "oli_tx.txt", folder / "oli_student_step.txt")
    models = [model for model in models if f"KC ({model})" in pairs[0][0]]
    assert (len(pairs), len(models)) == (446, 15)

    def moment(row):
        return row["Anon Student Id"], row["Correct Transaction Time"].strip(".") or row["Step End Time"]

    moments = Counter(moment(theirs) for _, theirs in pairs)
    assert sum(moments[moment(theirs)] == 1 for _, theirs in pairs) == 288
    for ours, theirs in pairs:
        assert [ours[name] for name in COUNTS + TIMES] == [theirs[name].strip(".") for name in COUNTS + TIMES]
        assert durations(ours) == pytest.approx(durations(theirs), abs=0.0021)
        for model in models:
            assert opportunities(ours, model).keys() == opportunities(theirs, model).keys()
            assert moments[moment(theirs)] > 1 or opportunities(ours, model) == opportunities(theirs, model)


def test_exported_error_rates_and_opportunities_are_datashops(course, reference, tmp_path):
    original = reference / "datashop" / "ds96_student_step.txt"
    course.import_files([original])
    course.exports.write("Default", "student-step", tmp_path / "steps.txt")
    for ours, theirs in zip(read_records(tmp_path / "steps.txt"), read_records(original), strict=True):
        assert key(ours) == key(theirs)
        assert opportunities(ours, "Default") == opportunities(theirs, "Default")
        rate = "Predicted Error Rate (Default)"
        assert float(ours[rate]) == pytest.approx(float(theirs[rate]), abs=0.00011)


def test_geometry_step_ids_are_recomputed(reference):
    logged = read_records(reference / "datashop" / "ds76_tx_min_cols.txt")
    steps = {Step.from_levels([("Unit", "Area")], row["Problem Name"], row["Step Name"]) for row in logged}
    given = {row["Step ID"] for row in read_records(reference / "datashop" / "ds76_kcm.txt")}
    assert set(map(step_id, steps)) == given
    assert len(given) == 139


def test_torus_step_ids_are_recomputed_given_their_hidden_flag(reference):
    flags = Counter()
    for row in read_records(reference / "datashop" / "ds5843_kcm.txt"):
        step = Step.from_text(row["Problem Hierarchy"], row["Problem Name"], row["Step Name"])
        flags.update(flag for flag in ("test", "tutor") if step_id(step, flag=flag) == row["Step ID"])
    assert flags == {"test": 1514, "tutor": 1223}


@pytest.mark.parametrize(
    ("names", "items", "responses"),
    [
        ("datashop/ds96_student_step.txt", 253, 951),
        ("datashop/ds96_student_step_cr.txt", 253, 951),
        ("datashop/ds96_tx.txt", 253, 951),
        ("datashop/ds96_tx.csv", 253, 951),
        ("datashop/ds76_student_step.txt", 113, 230),
        ("datashop/oli_student_step.txt", 308, 446),
        ("datashop/ds76_kcm.txt", 139, 0),
        ("datashop/ds5843_kcm.txt", 2737, 0),
        ("datashop/ds18_kcm.txt datashop/ds76_student_step.txt", 113, 230),
        ("datashop/ds76_kcm.txt datashop/ds76_student_step.txt datashop/ds76_tx.txt", 139, 230),
        ("java/student_step.zip", 50, 24_032),
        ("statics/student_step.zip", 1223, 189_297),
    ],
)
def test_exports_load(course, reference, names, items, responses):
    course.import_files([reference / name for name in names.split()])
    assert (course.info()["items"], course.info()["responses"]) == (items, responses)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("ds18_kcm.txt", "only by Step ID"),
        ("ds76_afm_values.txt", "fitted values"),
        ("ds76_tx_min_cols.txt", 'no "Outcome" column'),
    ],
)
def test_the_rest_are_refused_for_a_true_reason(course, reference, name, reason):
    with pytest.raises(KcdashError, match=reason):
        course.import_files([reference / "datashop" / name])


def test_an_export_for_elearning_uses_its_step_ids_and_imports_back(course, reference, tmp_path):
    original, exported = reference / "elearning" / "ds5426_kcm.txt", tmp_path / "model.txt"
    course.import_files([original])
    course.exports.write("LOs new", "kc-model", exported)
    given = [row["Step ID"] for row in read_records(original)]
    assert [row[0] for row in read_rows(exported)[1:]] == given
    assert not list(rules.kc_file_faults(exported, set(given)))
    other = Course(tmp_path / "other.duckdb", create=True)
    other.import_files([exported])
    assert other.model("LOs new").labels() == course.model("LOs new").labels()
