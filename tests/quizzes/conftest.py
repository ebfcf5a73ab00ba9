import pytest

from kcdash.importing.formats.reading import read_files
from tests.support.content import table


@pytest.fixture
def saved(tmp_path):
    def saved(*rows, name="Week 1.csv", **options):
        (tmp_path / name).write_bytes(table(*rows, **options))
        return tmp_path / name

    return saved


@pytest.fixture
def read(saved):
    """The one quiz in these rows, and the notes as one text."""

    def read(*rows, columns=None, **options):
        contents = read_files([saved(*rows, **options)], columns=columns)[0]
        (quiz,) = contents.quizzes
        return quiz, " ".join(contents.notes)

    return read
