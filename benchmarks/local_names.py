"""How well and how quickly the default local language model names a built-in draft's KCs."""

import tempfile
import time
from pathlib import Path

from kcdash.drafting.naming.namers import LocalNamer

from benchmarks.cluster_quality import name_match
from benchmarks.table import Table, main, peak_gigabytes, reference_data
from kcdash import Course
from kcdash.llm import local_models
from kcdash.progress import silent

COURSE = "physics"
LEAST_NAME_MATCH = 0.47
MOST_SECONDS = 4


def run() -> Table:
    model = local_models.default_model()
    hardware = local_models.hardware_for(local_models.MODELS[model].gigabytes)
    LocalNamer(model).fetch(silent)
    with tempfile.TemporaryDirectory() as folder:
        course = Course(Path(folder) / f"{COURSE}.duckdb", create=True)
        course.import_files([reference_data() / COURSE / "questions.csv"])
        draft = course.clusters.generate("auto")
        started, cpu_started = time.perf_counter(), time.process_time()
        named = course.naming(draft.name).run()
        wall = (time.perf_counter() - started) / len(draft.kcs)
        cpu, memory = (time.process_time() - cpu_started) / len(draft.kcs), peak_gigabytes()
        before, after = name_match(course, draft), name_match(course, named)
        course.close()
    table = Table(
        "Names from a local language model",
        f"`{model}` in {hardware.dtype} on the {hardware.device}, with no subject given, names the "
        f"{len(draft.kcs)} KCs and {len(draft.topics)} topics of the default draft of `{COURSE}`. The times "
        "are the whole run's, with loading and topics but not the download, divided by the number of KCs. "
        "These are development figures: the model and its prompt were chosen on this course.",
        ["Measure", "Figure"],
        [
            ["Name match, built-in names", f"{before:.3f}"],
            ["Name match", f"{after:.3f}"],
            ["Seconds a KC", f"{wall:.1f}"],
            ["CPU seconds a KC", f"{cpu:.1f}"],
            ["Peak memory of the process, GB", f"{memory:.1f}"],
        ],
    )
    table.expect(
        after >= LEAST_NAME_MATCH, what="name match", found=f"{after:.3f}", target=f"{LEAST_NAME_MATCH}"
    )
    table.expect(
        wall <= MOST_SECONDS, what="the time for a KC", found=f"{wall:.1f} s", target=f"{MOST_SECONDS} s"
    )
    return table


if __name__ == "__main__":
    main(run)
