"""Draft, review and score knowledge-component models for DataShop courses."""

import os

from kcdash.course import Course
from kcdash.errors import KcdashError

# These libraries would report their use to their makers, or fetch code to run. Each reads its flag once, when
# it is first imported, which the modules above never do.
os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", ORT_DISABLE_TELEMETRY="1", USE_HUB_KERNELS="0")
# An idle OpenBLAS thread spins for 2**28 cycles, on a core that SciPy's own OpenBLAS, torch or DuckDB needs.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")

__all__ = ["Course", "KcdashError"]
