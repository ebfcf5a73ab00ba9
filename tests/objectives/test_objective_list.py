import pytest

from kcdash.errors import KcdashError

PLAIN = [("Add, then subtract", ""), ("Élan; “vital”", "")]
DESCRIBED = [("Add, then subtract", "In order."), ("Élan; “vital”", "")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Add, then subtract\r\n\r\n  Élan;  “vital” \r\nAdd, then subtract", PLAIN),
        ("• Add, then subtract\n• Élan; “vital”", PLAIN),
        ("```text\n- Add, then subtract\n- Élan; “vital”\n```", PLAIN),
        ("Physics 101\nLearning objectives:\n1. Add, then subtract\n2. Élan; “vital”", PLAIN),
        ('Objective\n"Add, then subtract"\nÉlan; “vital”\n', PLAIN),
        ("Objective\nAdd, then subtract\nÉlan; “vital”\n", PLAIN),
        ('description;OBJECTIVE\nIn order.;Add, then subtract\n;"Élan; “vital”"\n;', DESCRIBED),
        ("Add, then subtract\tIn order.\nÉlan; “vital”", DESCRIBED),
        ("Add, subtract\nRead, write\n", [("Add, subtract", ""), ("Read, write", "")]),
        ("Outcomes, events\nRead, write\n", [("Outcomes, events", ""), ("Read, write", "")]),
        ("Events\nOutcomes\nOdds\n", [("Events", ""), ("Outcomes", ""), ("Odds", "")]),
        ("1.2 Add\n- 3 is negative", [("1.2 Add", ""), ("- 3 is negative", "")]),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_lists_as_people_write_them(course, tmp_path, text, expected, encoding):
    (path := tmp_path / "list.txt").write_bytes(text.encode(encoding))
    assert course.objectives.read(path) == expected


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"Objective\n\n", "holds no objective"),
        (b"Code,Description\n1,Add\n", "no column headed Objective"),
        (bytes(range(8)) * 99, "binary data"),
    ],
)
def test_what_is_no_list_is_refused(course, tmp_path, data, message):
    (path := tmp_path / "list.csv").write_bytes(data)
    with pytest.raises(KcdashError, match=message):
        course.objectives.read(path)
