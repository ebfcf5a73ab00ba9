"""How well and how quickly the default local language model names a built-in draft's KCs."""

import time

from benchmarks.cluster_quality import name_match
from benchmarks.courses import imported
from benchmarks.table import Table, main, peak_gigabytes
from kcdash.llm import local_models
from kcdash.llm.download import download, find_folder
from kcdash.progress import silent

COURSE = "physics"


def run() -> Table:
    model = local_models.default_model()
    hardware = local_models.hardware_for(local_models.MODELS[model].gigabytes)
    if find_folder(model) is None:
        download(model, silent)
    with imported(COURSE) as course:
        draft = course.clusters.generate()
        started, cpu_started = time.perf_counter(), time.process_time()
        named = course.naming(draft.name).run()
        wall = (time.perf_counter() - started) / len(draft.kcs)
        cpu, memory = (time.process_time() - cpu_started) / len(draft.kcs), peak_gigabytes()
        before, after = name_match(course, draft), name_match(course, named)
    return Table(
        "Names from a local language model",
        f"`{model}` in {hardware.dtype} on the {hardware.device}, with no subject given, names the "
        f"{len(draft.kcs)} KCs of the built-in draft of `{COURSE}`. The times "
        "are the whole run's, with loading but not the download, divided by the number of KCs. "
        "These are development figures: the model was chosen on this course.",
        ["Measure", "Figure"],
        [
            ["Name match, key words", f"{before:.3f}"],
            ["Name match", f"{after:.3f}"],
            ["Seconds a KC", f"{wall:.1f}"],
            ["CPU seconds a KC", f"{cpu:.1f}"],
            ["Peak memory of the process, GB", f"{memory:.1f}"],
        ],
    )


if __name__ == "__main__":
    main(run)
