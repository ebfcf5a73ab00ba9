import numpy as np
import pytest

from kcdash.curation import edits, map_marks
from kcdash.curation.concerns import Facts
from kcdash.curation.content_space import ContentSpace
from kcdash.curation.queue import concerns
from kcdash.curation.structure import compare_structure
from kcdash.domain.kc_model import KC, KCModel
from kcdash.evaluation.curves import Curve
from kcdash.evaluation.transfer.results import Cohesion


def model_of(*names):
    return KCModel.from_labels("M", {item: [name] for item, name in enumerate(names) if name})


def queue(model, topics, **facts):
    size = len(topics)
    defaults = {
        "items": {item: f"item {item}" for item in range(size)},
        "groups": np.arange(size),
        "responses": np.full(size, 100),
        "drafting_responses": np.full(size, 50),
        "drafting_errors": np.full(size, 15),
        "texts": {},
        "format_kcs": (),
        "new_items": {},
        "curves": dict,
        "cohesion": dict,
        "surprises": lambda items: np.empty(0),
    }
    return concerns(
        Facts(ContentSpace(model, np.eye(5, dtype=np.float32)[list(topics)]), **{**defaults, **facts})
    )


def curve(*error_rates):
    rates = np.array(error_rates)
    return Curve(np.arange(1, 4), np.full(3, 500), rates, rates, slope=0, stayers=rates, order_variety=1)


def fixes(found):
    return [(concern.kind, concern.fix) for concern in found]


def test_a_sound_model_raises_nothing():
    assert queue(model_of(*"aaabbbccc"), [0, 0, 0, 1, 1, 1, 2, 2, 2]) == []


def test_a_stray_item_and_an_untagged_one_are_sent_home():
    found = queue(model_of(*"aaaabbbccc", None), [0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2], responses=np.arange(11))
    assert fixes(found) == [
        ("No KC", (edits.Tag((10,), 2),)),
        ("Far from its KC", (edits.MoveItems((3,), 1, 0),)),
    ]


def test_duplicates_by_content_and_by_name():
    model = model_of(*["Joins"] * 3, *["Table joins"] * 2, "Box plots", "Box plots", "box_plot", "box_plot")
    found = queue(model, [0, 0, 0, 0, 0, 1, 1, 2, 2])
    assert [concern.fix for concern in found if concern.kind == "Near-duplicate"] == [
        (edits.Merge((0, 1)),),
        (edits.Merge((2, 3)),),
    ]


@pytest.mark.parametrize("raw_kcs", [frozenset(), frozenset({1})], ids=["by a person", "generated"])
def test_alike_wording_alone_is_no_reason_to_merge_sibling_skills(raw_kcs):
    names = ["Adding vectors", "Subtracting vectors", "Torque"]
    kcs = {kc: KC(name, raw_kcs=raw_kcs) for kc, name in enumerate(names)}
    model = KCModel("M", "generated", kcs, {item: (item // 2,) for item in range(6)})
    assert queue(model, [0, 0, 0, 0, 1, 1]) == []


def test_a_lone_question_has_a_fix_only_if_content_supports_one():
    found = queue(model_of(*"aaabbbc"), [0, 0, 0, 1, 1, 1, 2])
    assert fixes(found) == [("One question", ())]


def test_an_item_is_too_hard_only_with_enough_responses():
    errors, responses = np.array([70, 30, 3, 30]), np.array([100, 100, 4, 100])
    found = queue(model_of(*"aabb"), [0, 0, 1, 1], drafting_errors=errors, drafting_responses=responses)
    assert [(concern.kind, concern.items) for concern in found] == [("Too hard", (0,))]
    assert "70% of 100 responses were wrong, against 30% on the rest" in found[0].evidence


def test_a_lone_question_is_not_merged_with_itself():
    found = queue(model_of(*"aaabc"), [0, 0, 0, 1, 1], groups=np.array([0, 1, 2, 3, 3]))
    assert [concern.fix for concern in found if concern.kind == "One question"] == [(), ()]


@pytest.mark.parametrize(("shared", "raised"), [(1, True), (0, False)])
def test_students_confirm_or_refute_a_duplicate(shared, raised):
    first, other = np.tile([1.0, -1.0], 50), np.repeat([1.0, -1.0], 50)
    found = queue(
        model_of(*"aabbcc"),
        [0, 0, 0, 0, 1, 1],
        surprises=lambda items: first if 0 in items else shared * first + other,
        cohesion=lambda: dict.fromkeys(range(3), Cohesion("hangs together", 0.3, 0.2, 0.4, 6, 100, None)),
    )
    assert ["correlation 0.71, over 100" in concern.evidence for concern in found] == [True] * raised


def test_generated_namesakes_with_unlike_questions_need_a_name_and_no_merge():
    names = ["Tides", "Tides 2", "Nail puller", "KC 7"]
    kcs = {kc: KC(name, raw_kcs=frozenset({kc})) for kc, name in enumerate(names)}
    model = KCModel("M", "generated", kcs, {item: (item // 4,) for item in range(16)})
    texts = dict.fromkeys(range(16), "when are the tides high?") | {8: "a nail puller is a lever"}
    found = queue(model, np.arange(16) // 4, texts=texts)
    assert [(concern.kind, concern.kc, concern.evidence) for concern in found] == [
        ("Weak name", 1, "Its words do not tell it from “Tides”."),
        ("Weak name", 2, "Its words turn up in 1 of its 4 questions."),
        ("Weak name", 3, "It is only a code, and has no description."),
    ]


def test_new_items_are_tagged_or_flagged():
    found = queue(model_of(*"aabb", None, None), [0, 0, 1, 1, 0, 2], new_items={4: (0,), 5: ()})
    assert [(concern.items, concern.fix) for concern in found] == [((4,), (edits.Tag((4,), 0),)), ((5,), ())]


def test_an_approved_kc_is_left_in_peace():
    model = KCModel(
        "M", "edited", {0: KC("a", approved=True), 1: KC("b")}, {0: (0,), 1: (0,), 2: (1,), 3: (1,)}
    )
    found = queue(
        model, [0, 0, 1, 1], curves=lambda: {0: curve(0.4, 0.4, 0.4), 1: curve(0.3, 0.3, 0.5)}, format_kcs=[0]
    )
    assert [(concern.kind, concern.kc) for concern in found] == [("No learning", 1)]


def test_a_curve_that_visibly_falls_is_not_called_flat():
    assert queue(model_of(*"aabb"), [0, 0, 1, 1], curves=lambda: {0: curve(0.5, 0.4, 0.2)}) == []


def test_structure_tells_kept_from_split_and_merged():
    structure = compare_structure(model_of(*"aabbbbccdd"), model_of(*"vvwwxxyyyy"))
    assert {flow.items: flow.fate for flow in structure.flows} == {
        (0, 1): "kept",
        (2, 3): "split",
        (4, 5): "split",
        (6, 7): "merged",
        (8, 9): "merged",
    }
    assert 0 < structure.agreement < 1
    assert compare_structure(model_of(*"aabb"), model_of(*"yyxx")).agreement == pytest.approx(1)


@pytest.mark.parametrize("seed", range(5))
def test_labels_never_touch(seed):
    random = np.random.default_rng(seed)
    names = {group: "x" * int(random.integers(3, 40)) for group in range(150)}
    placed = map_marks.labels(random.random((900, 2)), random.integers(150, size=900), names, (600, 500))
    assert len(placed) > 30
    for number, a in enumerate(placed):
        for b in placed[:number]:
            reach = map_marks.CHARACTER_WIDTH * (len(a.text) + len(b.text)) / 2
            assert abs(a.x - b.x) * 600 >= reach or abs(a.y - b.y) * 500 >= 16


def test_points_share_a_dot_only_with_close_neighbours():
    places = np.random.default_rng(0).random((30_000, 2))
    standing_for = map_marks.dots(places, 1000)
    assert 700 < len(set(standing_for)) <= 1000
    assert np.abs(places - places[standing_for]).max() < 0.04
    assert (map_marks.dots(places[:50], 1000) == np.arange(50)).all()
