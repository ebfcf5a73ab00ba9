"""What every benchmark returns, and the few things they all need."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Table:
    title: str
    method: str  # a few sentences: the input, the peer and what is measured
    header: Sequence[str]
    rows: list[Sequence[object]] = field(default_factory=list)
    misses: list[str] = field(default_factory=list)

    def expect(self, holds: bool, *, what: str, found: str, target: str) -> None:
        """Unless `holds`, add "WHAT is FOUND (target: TARGET)" to the sentence under the table."""
        if not holds:
            self.misses.append(f"{what} is {found} (target: {target})")

    def markdown(self) -> str:
        lines = [self.header, ["---"] * len(self.header), *self.rows]
        body = "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
        missed = f"\nShort of the target: {'; '.join(self.misses)}.\n" if self.misses else ""
        return f"## {self.title}\n\n{self.method}\n\n{body}\n{missed}"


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


def tables(run: Callable[[], Table | list[Table]]) -> list[Table]:
    result = run()
    return [result] if isinstance(result, Table) else result


def main(run: Callable[[], Table | list[Table]]) -> None:
    for table in tables(run):
        print(table.markdown())


def peak_gigabytes() -> float:
    """Linux only. getrusage would report the parent's peak, which a child inherits."""
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e9
