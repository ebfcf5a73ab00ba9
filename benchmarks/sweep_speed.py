"""The sweep over k against the paper's loop, and the cost of a very large course."""

import json
import multiprocessing
import tempfile
import time
import zlib
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from unittest.mock import patch

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances, silhouette_score

from benchmarks.table import Table, main, peak_gigabytes, reference_data, seconds
from kcdash import Course
from kcdash.drafting.clustering.sweep import sweep
from kcdash.embeddings import local_encoder
from kcdash.embeddings.embeddings import DEFAULT_MODEL
from kcdash.embeddings.vectors import unit

POINTS, MAX_K = 4000, 200
SKILLS, RAW_KCS_A_QUESTION = 300, 3


def run() -> list[Table]:
    return [_speed(), _scale()]


def _speed() -> Table:
    vectors = _real_vectors()
    ours = seconds(lambda: sweep(vectors, MAX_K), repeats=2)
    found, start, loop = sweep(vectors, MAX_K), time.perf_counter(), []
    between = pairwise_distances(vectors)
    for k in range(2, MAX_K + 1):
        fitted = KMeans(k, random_state=0).fit(vectors)
        loop.append((fitted.inertia_, silhouette_score(between, fitted.labels_, metric="precomputed")))
    theirs = time.perf_counter() - start
    inertia, silhouette = np.transpose(loop)
    excess = found.inertia[1:] / inertia - 1
    worst = excess.argmax()
    return Table(
        "The sweep over k",
        f"k-means and the silhouette for every k from 2 to {MAX_K}, on {len(vectors):,} x {vectors.shape[1]} "
        "embeddings of the reference courses' raw KCs. The peer is a loop over scikit-learn's `KMeans` and "
        "`silhouette_score`, which is given the distances between all points, computed once.",
        ["Measure", "kcdash", "The loop", "Ratio"],
        [
            ["Seconds", f"{ours:.2f}", f"{theirs:.1f}", f"{theirs / ours:.0f} times faster"],
            [
                f"Inertia at kcdash's worst k, {worst + 2}",
                f"{found.inertia[1:][worst]:.1f}",
                f"{inertia[worst]:.1f}",
                f"{excess.max():+.2%}; mean over k {excess.mean():+.2%}",
            ],
            ["Mean silhouette", f"{found.silhouette[1:].mean():.3f}", f"{silhouette.mean():.3f}", ""],
        ],
    )


def _real_vectors() -> np.ndarray:
    texts = [
        kc[field]
        for field in ("description", "name")
        for file in sorted(reference_data().glob("*/llm_kcs.jsonl"))
        for line in file.read_text(encoding="utf-8").splitlines()
        for kc in json.loads(line)["knowledge_components"]
    ]
    return unit(local_encoder.encode(DEFAULT_MODEL, texts[:POINTS]))


def _scale() -> Table:
    table = Table(
        "Clustering a large course",
        "Simulated questions and raw KCs, each course in a new process. The embedding model is loaded, so it "
        "counts toward memory, but simulated vectors stand in for its output, so its time is left out.",
        ["Raw KCs", "Method", "Seconds for every k", "Seconds for a model at a new k", "Peak GB"],
    )
    for size, method in [(10_000, "default"), (30_000, "default"), (30_000, "paper")]:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            every, one, peak = pool.submit(_cluster_simulated, size, method).result()
        table.rows.append([f"{size:,}", method, f"{every:.1f}", f"{one:.3f}", f"{peak:.2f}"])
    return table


def _cluster_simulated(size: int, method: str) -> tuple[float, float, float]:
    local_encoder.encode(DEFAULT_MODEL, ["load the model"])
    directions = np.random.default_rng(0).normal(size=(5000, 384)).astype(np.float32)

    def encode(model: str, texts: list[str], edition: str = "") -> np.ndarray:
        rows = ([zlib.crc32(word.encode()) % len(directions) for word in text.split()] for text in texts)
        return np.array([directions[row].sum(axis=0) for row in rows])

    with tempfile.TemporaryDirectory() as name, patch.object(local_encoder, "encode", encode):
        course = Course(Path(name) / "course.duckdb", create=True)
        course.import_files(_simulate_files(Path(name), size // RAW_KCS_A_QUESTION))
        course.clusters.configure(method=method)
        every = seconds(course.clusters.prepare)
        ks = iter(range(100, 200))
        one = seconds(lambda: course.clusters.model_at(next(ks)), repeats=5)
        course.close()
    return every, one, peak_gigabytes()


def _simulate_files(folder: Path, n_questions: int) -> list[Path]:
    random = np.random.default_rng(0)
    words = np.array(["".join(random.choice(list("abcdefghij"), 7)) for _ in range(10 * SKILLS)])

    def say(skill: int, length: int) -> str:
        own = random.random(length) < 0.7
        return " ".join(
            words[
                np.where(
                    own,
                    10 * skill + random.integers(10, size=length),
                    random.integers(len(words), size=length),
                )
            ]
        )

    rows, lines = ["Problem Name,Question"], []
    for number, skill in enumerate(random.integers(SKILLS, size=n_questions)):
        rows.append(f"q{number},{say(skill, 40)}")
        kcs = [{"name": say(skill, 3), "description": say(skill, 14)} for _ in range(RAW_KCS_A_QUESTION)]
        lines.append(json.dumps({"id": f"q{number}", "knowledge_components": kcs}))
    (folder / "questions.csv").write_text("\n".join(rows))
    (folder / "raw_kcs.jsonl").write_text("\n".join(lines))
    return [folder / "questions.csv", folder / "raw_kcs.jsonl"]


if __name__ == "__main__":
    main(run)
