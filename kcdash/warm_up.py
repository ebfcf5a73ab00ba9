"""Loading and compiling ahead of need. The installer runs it, and the app while files are picked."""

import tempfile
from contextlib import closing
from importlib import import_module
from pathlib import Path

from kcdash import language
from kcdash.course import Course
from kcdash.locations import SAMPLE_FOLDER

DRAFTING_MODULES = (
    "kcdash.importing.importing",
    "kcdash.drafting.working_model",
    "textblob.en",
    "sklearn.neighbors",
)


def warm_up() -> None:
    """In the order of a new course's needs. It downloads nothing."""
    for module in DRAFTING_MODULES:
        import_module(module)
    language.frequency("word", language.main_language(["This text is long enough to be worth identifying."]))
    # numba compiles its code for the first scores and advice, and keeps that on disk.
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Course(Path(folder, "sample.duckdb"), create=True)) as course,
    ):
        course.import_files([SAMPLE_FOLDER / "student_step.zip", SAMPLE_FOLDER / "kc_model.txt"])
        model = course.default_model() or ""
        course.review(model).cohesion()
        course.scores.verdict(model)
        course.insights(model).findings()


if __name__ == "__main__":
    from kcdash.drafting.clustering.layout import compile_umap

    warm_up()
    compile_umap()
