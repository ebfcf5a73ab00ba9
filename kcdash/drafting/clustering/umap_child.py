"""The child process that runs UMAP: standard input names a folder for its arrays and its answer.

UMAP is slow to import, cannot be interrupted, and two fits in one process can end that process.
"""

import os
import sys
import threading
import time
from pathlib import Path

import numpy as np

PULSE = b"\0"
PULSE_SECONDS = 0.2
GIVEN, ANSWER = "given.npz", "answer.npy"


def _pulse() -> None:
    """Wake the parent so that it can cancel. A write fails once it has died, on every platform."""
    try:
        while True:
            os.write(sys.stderr.fileno(), PULSE)
            time.sleep(PULSE_SECONDS)
    finally:
        os._exit(1)


def main() -> None:
    threading.Thread(target=_pulse, daemon=True).start()
    if sys.platform != "win32":
        os.nice(10)  # the page is usable without this map, so scoring comes first
    from umap import UMAP

    if not (folder := os.fsdecode(sys.stdin.buffer.read())):  # no map was wanted after all
        return
    given = np.load(Path(folder, GIVEN))
    neighbours = given["neighbours"]
    reducer = UMAP(
        n_neighbors=neighbours.shape[1],
        precomputed_knn=(neighbours, given["distances"]),
        init=given["start"],
        min_dist=0.95,  # room for the labels, and for picking out single dots
        n_epochs=200,
        random_state=0,
        compatibility_layout=True,
    )
    np.save(Path(folder, ANSWER), reducer.fit_transform(given["vectors"]).astype(np.float32))


if __name__ == "__main__":
    main()
