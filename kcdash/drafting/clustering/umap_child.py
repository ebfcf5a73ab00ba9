"""The child process that runs UMAP: arrays on standard input, coordinates on standard output.

UMAP is slow to import, cannot be interrupted, and two fits in one process can end that process.
"""

import io
import os
import sys
import threading
import time

import numpy as np

PULSE = b"\0"
PULSE_SECONDS = 0.2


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
    given = np.load(io.BytesIO(sys.stdin.buffer.read()))
    neighbours = given["neighbours"]

    from umap import UMAP

    reducer = UMAP(
        n_neighbors=neighbours.shape[1],
        precomputed_knn=(neighbours, given["distances"]),
        init=given["start"],
        min_dist=0.95,  # room for the labels, and for picking out single dots
        n_epochs=200,
        random_state=0,
        compatibility_layout=True,
    )
    sys.stdout.buffer.write(reducer.fit_transform(given["vectors"]).astype(np.float32).tobytes())


if __name__ == "__main__":
    main()
