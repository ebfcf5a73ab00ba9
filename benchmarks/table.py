"""What every benchmark returns, and the few things they all need."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

# Names a folder in which imported courses are kept, so that one run reads their pictures only once.
KEPT_COURSES = "KCDASH_BENCHMARK_COURSES"

Times = dict[str, float]  # seconds, by what was timed


@dataclass
class Table:
    title: str
    method: str  # a few sentences: the input, the peer and what is measured
    header: Sequence[str]
    rows: list[Sequence[object]] = field(default_factory=list)

    def markdown(self) -> str:
        lines = [self.header, ["---"] * len(self.header), *self.rows]
        body = "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
        return f"## {self.title}\n\n{self.method}\n\n{body}\n"


def table_of_times(title: str, method: str, columns: Mapping[str, Times]) -> Table:
    """A row for everything that was timed in any column."""
    table = Table(title, method, ["", *columns])
    for name in dict.fromkeys(name for times in columns.values() for name in times):
        table.rows.append(
            [name, *(f"{times[name]:.2f} s" if name in times else "" for times in columns.values())]
        )
    return table


def seconds(work: Callable[[], object], *, repeats: int = 1) -> float:
    """The best wall-clock time of several runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def reference_data() -> Path:
    folder = os.environ.get("KCDASH_REFERENCE_DATA")
    if not folder:
        raise SystemExit("This benchmark needs real courses: set KCDASH_REFERENCE_DATA to their folder.")
    return Path(folder).resolve()


def main(run: Callable[[], Table | list[Table]]) -> None:
    result = run()
    for table in [result] if isinstance(result, Table) else result:
        print(table.markdown())


def peak_gigabytes() -> float:
    """Linux only. getrusage would report the parent's peak, which a child inherits."""
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e9
