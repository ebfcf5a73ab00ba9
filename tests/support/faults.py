"""Killing a process in the middle of its work, and checking what is left."""

import multiprocessing
import shutil
import time
from itertools import count
from multiprocessing.connection import wait

from kcdash import Course
from kcdash.curation import edits
from kcdash.locations import SAMPLE_FOLDER

FILES = sorted(SAMPLE_FOLDER.iterdir())
WITHOUT_RAW_KCS = [file for file in FILES if file.suffix != ".jsonl"]
EDITS = 30


def _edit(course, report=lambda: None):
    name = "Topics edited" if "Topics edited" in course.info()["models"] else "Topics"
    studio = course.studio(name)
    for number in range(len(studio.history), EDITS):
        studio.apply(edits.Create(f"KC {number}", items=(number,)))
        report()


# For each stage: the files that it starts from, and its work, which can be run again to resume.
STAGES = {
    "import": ([], lambda course, report=None: course.import_files(FILES)),
    "extraction": (WITHOUT_RAW_KCS, lambda course, report=None: course.extraction.ensure()),
    "clustering": (FILES, lambda course, report=None: course.clusters.generate(12)),
    "edit": (FILES, _edit),
}


def _work(stage, path, warm_up, pipe):
    # A rehearsal loads the libraries, so that the kill lands in the work and not in an import.
    STAGES[stage][1](Course(warm_up))
    pipe.send("started")
    STAGES[stage][1](Course(path), lambda: pipe.send("saved"))
    pipe.send("finished")
    time.sleep(600)


def _state(course):
    models = {name: course.model(name).labels() for name in course.info()["models"]}
    return course.info(), models, course.extraction.raw_kcs()


def kill_and_resume(stage, shares, folder):
    """Kill the stage after each share of its time. Returns how many kills came before it had finished."""
    files, work = STAGES[stage]
    start = Course(folder / f"{stage}.duckdb", create=True)
    if files:
        start.import_files(files)
        start.content.set_speech_size("tiny")
    before = _state(start)
    start.close()
    copies = (shutil.copy(start.path, folder / f"{stage}-{number}.duckdb") for number in count())
    work(Course(next(copies)))
    undisturbed, began = Course(next(copies)), time.perf_counter()
    work(undisturbed)
    duration, after = time.perf_counter() - began, _state(undisturbed)

    context, early = multiprocessing.get_context("spawn"), 0
    for share in shares:
        path, (reader, writer) = next(copies), context.Pipe()
        worker = context.Process(target=_work, args=(stage, path, next(copies), writer))
        worker.start()
        wait([reader, worker.sentinel], 300)
        assert reader.poll() and reader.recv() == "started"
        time.sleep(share * duration)
        worker.kill()
        worker.join()
        told = list(iter(lambda pipe=reader: pipe.recv() if pipe.poll() else None, None))
        early += "finished" not in told
        course = Course(path)
        if stage != "edit":
            assert _state(course) in ([after] if "finished" in told else [before, after])
        elif told:
            studio = course.studio("Topics edited")
            assert len(studio.history) >= told.count("saved")
            assert len(studio.model.kcs) == len(course.model("Topics").kcs) + len(studio.history)
        work(course)
        assert _state(course) == after
    return early
