import pytest
from click.testing import CliRunner

from kcdash import KcdashError
from kcdash.cli import kcdash
from tests.support.content import content_page, oli_question, picture, student_steps, table, zipped

STEPS = student_steps(("ebb", "a", 1), ("ebb", "b", 2), ("flow", "a", 3), ("=slack_water", "a", 4))
HEADER = ["Problem Name", "Question", "Image", "KC (Mine)"]
QUESTIONS = table(
    HEADER, ["ebb", "Out?", "a.png", "Ebb"], ["flow", "In?", "", "Flow~~Ebb"], ["spare", "Still?"]
)


@pytest.fixture
def upload(course, tmp_path):
    return lambda **files: course.import_files([zipped(tmp_path, files)])


def links(course):
    return {f"{row.problem} {row.step}": row.question for row in course.items().itertuples()}


def item(course, problem):
    return int(course.items().query("problem == @problem").index[0])


def labels(course, model):
    return {course.items().problem[item]: names for item, names in course.model(model).labels().items()}


@pytest.mark.parametrize("order", [1, -1])
def test_links_and_table_models_whichever_file_comes_first(course, upload, order):
    for data in [STEPS, QUESTIONS][::order]:
        upload(file=data)
    assert links(course) == {"ebb a": "ebb", "ebb b": "ebb", "flow a": "flow", "=slack_water a": None}
    assert labels(course, "Mine") == {"ebb": ("Ebb",), "flow": ("Flow", "Ebb")}
    assert [model.name for model in course.models()] == ["Mine"]
    matching = course.content.matching()
    assert (matching.matched_items, matching.matched_responses, matching.responses) == (3, 6, 10)
    assert matching.unused_questions == 1


def test_questions_alone_give_items(course, upload):
    upload(file=QUESTIONS)
    assert links(course) == {"ebb ": "ebb", "flow ": "flow", "spare ": "spare"}


@pytest.mark.parametrize("order", [1, -1])
def test_a_table_model_never_replaces_the_exports(course, upload, order):
    for data in [student_steps(("ebb", "a", 2), model="Mine"), QUESTIONS][::order]:
        upload(file=data)
    assert labels(course, "Mine") == {"ebb": ("Logged",)}
    assert labels(course, "Mine (question table)") == {"ebb": ("Ebb",)}


def test_the_same_questions_twice_change_nothing(course, upload):
    upload(steps=STEPS, file=QUESTIONS, **{"a.png": picture()})
    before = {**course.store.revisions(), "sources": None}  # it is another file, so it is listed
    upload(file=QUESTIONS, **{"a.png": picture()})
    assert {**course.store.revisions(), "sources": None} == before


def test_a_corrected_table_keeps_pictures_hand_links_and_other_questions(course, upload):
    upload(steps=STEPS, file=QUESTIONS, **{"a.png": picture()})
    course.content.link([item(course, "=slack_water")], "spare")
    upload(steps=STEPS, file=table(HEADER, ["ebb", "Going out?", "a.png", "Falling"]))
    text, figure = course.content.questions()["ebb"].stem
    assert (text.text, course.content.media(figure.media)) == ("Going out?", picture())
    assert links(course)["=slack_water a"] == "spare"
    assert labels(course, "Mine") == {"ebb": ("Falling",), "flow": ("Flow", "Ebb")}
    course.content.link([item(course, "=slack_water")], None)
    assert links(course)["=slack_water a"] is None


def test_two_questions_of_one_name_wait_for_a_choice(course, upload):
    upload(steps=STEPS, file=table(HEADER, ["spare", "Still?"], ["flow", "In?"], ["flow", "Up?"]))
    assert links(course)["flow a"] is None
    assert course.content.matching().unmatched.reason[item(course, "flow")] == "2 different questions fit"
    assert course.content.likeliest_first(item(course, "flow")) == ["flow", "flow (version 2)", "spare"]
    upload(file=table(HEADER, ["flow", "Up?"]))
    assert links(course)["flow a"] == "flow"


def test_copies_and_inputs_of_one_prompt_share_a_fold(course, upload):
    prompt = oli_question("q", '<div id="x" class="oli-text"></div> or <div id="y" class="oli-text"></div>')
    steps = [("one", "q_x"), ("one", "q_y"), ("two", "q_x"), ("ebb", "a"), ("copy", "a"), ("flow", "a")]
    upload(
        steps=student_steps(*((*step, 1) for step in steps)),
        page=content_page(one=prompt, two=prompt),
        file=table(HEADER, ["ebb", "Out?"], ["copy", "Out?"], ["flow", "In?"]),
    )
    groups = course.items().groupby("group").problem.agg(sorted)
    assert sorted(groups) == [["copy", "ebb"], ["flow"], ["one", "one", "two"]]


def test_names_stand_in_until_questions_arrive(course, upload):
    upload(steps=STEPS)
    course.content.use_names()
    assert [question.names_only for question in course.content.questions().values()] == [True] * 4
    assert course.content.matching().matched_items == 0
    upload(file=QUESTIONS)
    assert links(course)["flow a"] == "flow"
    assert [one.problem for one in course.content.questions().values() if one.names_only] == ["=slack_water"]
    course.content.use_names(False)
    assert list(course.content.questions()) == ["ebb", "flow", "spare"]


def test_the_blank_table_can_be_filled_in_and_uploaded(course, upload):
    upload(steps=STEPS, file=QUESTIONS)
    blank = course.content.blank_table()
    assert blank.decode("utf-8-sig").splitlines()[1:] == ["'=slack_water,a,,,,,,,"]
    upload(file=blank.replace(b",a,", b",a,=When?"))
    assert course.content.questions()[links(course)["=slack_water a"]].opening == "=When?"


def test_a_link_to_nothing_is_refused(course, upload):
    upload(steps=STEPS, file=QUESTIONS)
    with pytest.raises(KcdashError, match='no question "gone"'):
        course.content.link([0], "gone")
    with pytest.raises(KcdashError, match="no item 99"):
        course.content.link([99], "ebb")


def test_commands(course, upload, tmp_path):
    def run(command, *arguments):
        return (
            CliRunner()
            .invoke(kcdash, [command, str(course.path), *map(str, arguments)], catch_exceptions=False)
            .output
        )

    upload(steps=STEPS, file=QUESTIONS)
    slack = item(course, "=slack_water")
    assert run("unmatched").splitlines() == [
        "3 of 4 items have a question, with 6 of 10 responses.",
        f"item {slack}\t=slack_water\ta\t4 responses\tNo question uploaded",
        "missing image\ta.png\tin ebb",
    ]
    run("question-table", "-o", tmp_path / "blank.csv")
    assert (tmp_path / "blank.csv").read_bytes() == course.content.blank_table()
    with pytest.raises(FileExistsError):
        run("question-table", "-o", tmp_path / "blank.csv")
    run("use-names")
    assert links(course)["=slack_water a"].endswith("(names only)")
    run("link", slack, "spare")
    assert links(course)["=slack_water a"] == "spare"
