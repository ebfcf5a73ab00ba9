"""From questions to named groups, beside BERTopic with the same embedding model."""

import json
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from benchmarks.table import Table, main, reference_data, seconds
from kcdash import Course
from kcdash.content.texts import question_texts
from kcdash.embeddings.local_encoder import DEFAULT_MODEL

COURSES = ("databases", "statistics", "algebra")
PEER = Path(__file__).with_name("bertopic_peer.py")


def run() -> Table:
    table = Table(
        "From questions to named groups",
        "Whole processes, each timed once after a run that fills the caches of compiled code. kcdash is "
        "`import` of the question file and then `cluster`, with nothing stored: it reads the markup, "
        "extracts key phrases, groups at every k, chooses one, and names KCs and topics. The peer is "
        f"BERTopic {version('bertopic')} with k-means and English stop words. It is handed the texts that "
        "kcdash read and the k that kcdash chose, and fits that one k. Both use all-MiniLM-L6-v2 on every "
        "core: kcdash in 8 bits, and BERTopic as sentence-transformers runs it, in 32. BERTopic reduces the "
        "embeddings with UMAP, and the last columns turn that step off. It cannot read pictures, so both "
        "are given their text, and `read-pictures` counts for neither.",
        ["Course", "Questions", "k", "kcdash", "BERTopic", "Ratio", "BERTopic without UMAP", "Ratio"],
    )
    with tempfile.TemporaryDirectory() as scratch:
        warm_up = Path(scratch, "warm-up.duckdb")
        _draft(warm_up, COURSES[0])
        _peer(*_peer_input(warm_up)[1:], "umap")
        for name in COURSES:
            path = Path(scratch, f"{name}.duckdb")
            ours, reading = _draft(path, name)
            questions, texts, k = _peer_input(path)
            usual, bare = _peer(texts, k, "umap"), _peer(texts, k, "none")
            peers = [cell for took in (usual, bare) for cell in (f"{took:.1f} s", f"{took / ours:.1f}")]
            table.rows.append([name, f"{questions:,}", k, f"{ours:.1f} s", *peers])
            if reading:
                table.method += (
                    f" Reading those of {name} takes kcdash {reading:.0f} s more, and counting that, its "
                    f"ratio is {usual / (ours + reading):.1f}."
                )
    return table


def _draft(path: Path, name: str) -> tuple[float, float]:
    """The seconds to import and cluster a course, and those to read its pictures in between."""
    importing = _timed("-m", "kcdash", "import", path, *(reference_data() / name).glob("questions.*"))
    course = Course(path)
    has_pictures = bool(course.pictures.unread())
    course.close()
    reading = _timed("-m", "kcdash", "read-pictures", path) if has_pictures else 0
    return importing + _timed("-m", "kcdash", "cluster", path), reading


def _peer_input(path: Path) -> tuple[int, Path, int]:
    """The number of the course's questions, a file of their texts, and the number of KCs in its draft."""
    course = Course(path)
    texts, k = question_texts(course.store), len(course.model("Generated").kcs)
    course.close()
    path.with_suffix(".json").write_text(json.dumps(texts))
    return len(texts), path.with_suffix(".json"), k


def _peer(texts: Path, k: int, reduction: str) -> float:
    return _timed("-P", PEER, texts, DEFAULT_MODEL, str(k), reduction)


def _timed(*arguments: str | Path) -> float:
    return seconds(
        lambda: subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
    )


if __name__ == "__main__":
    main(run)
