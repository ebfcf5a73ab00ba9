"""What a new user waits for, with nothing cached, and what the same job takes afterwards."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from huggingface_hub.constants import HF_HOME

from benchmarks import page_times
from benchmarks.table import Table, main, reference_data, seconds
from kcdash.embeddings import local_encoder

COURSE = "databases"
AT_INSTALL = ("-m", "kcdash.warm_up")  # what scripts/install.py runs after pip


def run() -> list[Table]:
    files = [reference_data() / COURSE / name for name in ("student_step.zip", "questions.csv")]
    local_encoder.encode(local_encoder.DEFAULT_MODEL, ["Download the model."])
    with tempfile.TemporaryDirectory() as scratch:
        return [in_the_app(Path(scratch, "app"), files), as_a_command(Path(scratch, "command"), files)]


def in_the_app(folder: Path, files: list[Path]) -> Table:
    subprocess.run([sys.executable, *AT_INSTALL], check=True, env=os.environ | _caches_in(folder))
    cold, warm = (page_times.from_upload(folder / run, files, _caches_in(folder)) for run in ("cold", "warm"))
    return Table(
        "The first run in the app",
        f"{COURSE} in Chromium and a newly started app, clicking on as soon as each page allows. Each time "
        f"counts from the upload, which comes {page_times.PICKING_SECONDS} s after the home page, as if "
        "files were being picked. The app loads its libraries meanwhile. Cold is as `make run` leaves a new "
        "machine, with the embedding model downloaded: the caches of numba, Matplotlib and kcdash hold only "
        "what the installer compiled. "
        "Warm is a new course, with the caches that the cold run left.",
        ["Caches", *cold],
        [
            [name, *(f"{took:.1f} s" for took in times.values())]
            for name, times in (("Cold", cold), ("Warm", warm))
        ],
    )


def as_a_command(folder: Path, files: list[Path]) -> Table:
    def timed(output: str) -> float:
        command = [sys.executable, "-m", "kcdash", "run", *files, "-o", folder / output]
        env = os.environ | _caches_in(folder)
        return seconds(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=env))

    cold, warm = timed("cold"), timed("warm")
    return Table(
        "The first run of the command",
        "`kcdash run` on the same files: import, draft, compare, exports and report. "
        "Cold is as after a plain `pip install`, with nothing compiled. Its report has a sketch of the map.",
        ["Caches", "Time", "Times the warm run"],
        [["Cold", f"{cold:.1f} s", f"{cold / warm:.1f}"], ["Warm", f"{warm:.1f} s", ""]],
    )


def _caches_in(folder: Path) -> dict[str, str]:
    """The environment that moves every cache into a folder, except that of downloaded models."""
    moved = {name: str(folder / name) for name in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "MPLCONFIGDIR")}
    return moved | {"HF_HOME": HF_HOME}


if __name__ == "__main__":
    main(run)
