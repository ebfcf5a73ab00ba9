import pytest

from kcdash import KcdashError
from kcdash.domain.question import plain_text
from kcdash.importing.files.text import EncodingNeeded
from kcdash.importing.formats.reading import read_files
from tests.support.content import zipped

QUESTIONS = {
    "gbk": "小明有三个苹果，吃了一个，还剩几个？",
    "cp949": "삼각형의 넓이를 구하시오.",
    "shift_jis": "三角形の面積を求めなさい。",
    "cp1251": "Найдите площадь треугольника.",
    "cp1252": "What’s the café’s mean price?",
    "utf-16-le": "Ποιο είναι το εμβαδόν;",
}
# So few letters are also Korean ones.
NAMES = "user,item,correct\n王芳,p,1\n李娜,p,0\n"


def question_table(encoding):
    return f"Problem Name,Question\np,{QUESTIONS[encoding]}\n".encode(encoding)


def read(tmp_path, data, **options):
    (tmp_path / "file.csv").write_bytes(data)
    return read_files([tmp_path / "file.csv"], **options)[0]


@pytest.mark.parametrize("encoding", QUESTIONS)
def test_a_sentence_is_enough_to_find_the_encoding(tmp_path, encoding):
    (question,) = read(tmp_path, question_table(encoding)).questions
    assert plain_text(question.stem) == QUESTIONS[encoding]


def test_an_unclear_encoding_is_asked_about_before_the_columns(tmp_path):
    with pytest.raises(EncodingNeeded, match="text encoding is unclear") as needed:
        read(tmp_path, NAMES.encode("gbk"))
    assert needed.value.previews["gb18030"] == ["王芳", "李娜"]
    contents = read(tmp_path, NAMES.encode("gbk"), encoding="GBK", columns={})
    assert set(contents.logs[0].students) == {"王芳", "李娜"}


def test_a_stated_encoding_leaves_unicode_files_alone_and_unused_files_raise_no_question(tmp_path):
    files = {"a.csv": NAMES.encode("gbk"), "q.csv": "Problem Name,Question\np,Größe?\n", "b.md": b"\xd7 \xf7"}
    for encoding in ("gbk", {"a.csv": "gbk"}):
        (contents,) = read_files([zipped(tmp_path, files)], encoding=encoding, columns={})
        assert plain_text(contents.questions[0].stem) == "Größe?"
        assert "王芳" in contents.logs[0].students


@pytest.mark.parametrize(
    ("encoding", "message"),
    [
        ("utf-8", "cannot be read in the text encoding utf-8"),
        ("klingon", "not a text encoding"),
        ("idna", "not a text encoding"),
        ("base64", "not a text encoding"),
    ],
)
def test_a_wrong_encoding_is_refused(tmp_path, encoding, message):
    with pytest.raises(KcdashError, match=message):
        read(tmp_path, question_table("gbk"), encoding=encoding)


def test_one_stray_byte_does_not_turn_utf_8_into_nonsense(tmp_path):
    data = "Problem Name,Question\np,Quelle est la durée de l’été à Nîmes?\n".encode() + b"q,Caf\xe9?\n"
    with pytest.raises(KcdashError, match="encoding"):
        read(tmp_path, data)
