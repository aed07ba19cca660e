#!/usr/bin/env python3
"""Runs `clseq cluster` and scikit-learn's KMeans from the same centroids, on generated overlapping blobs.

Usage: tests/bench/kmeans_peer.py build/clseq [--points N] [--width N] [--k N] [--rounds N] [--seeding]
       [-- DEVICE OPTIONS]
Prints one JSON object. A time runs from the points in memory to the clusters in memory, after a warm-up of one round.
"""

import argparse
import json
import re
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans

Figures = dict[str, float]


def make_blobs(points: int, width: int, k: int) -> np.ndarray:
    generator = np.random.default_rng(1)
    centres = generator.standard_normal((k, width), dtype=np.float32)
    return generator.standard_normal((points, width), dtype=np.float32) + centres[generator.integers(k, size=points)]


def run_clseq(command: list[str]) -> tuple[Figures, np.ndarray]:
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    found = re.search(r"in (\S+) s: k \d+, rounds (\d+), inertia (\S+)", result.stderr)
    if result.returncode or not found:
        raise RuntimeError(f"{command} failed:\n{result.stderr}")
    figures = {"seconds": float(found[1]), "rounds": int(found[2]), "inertia": float(found[3])}
    return figures, np.array(result.stdout.split(), dtype=np.int32)


def run_peer(points: np.ndarray, start: np.ndarray, rounds: int) -> tuple[Figures, np.ndarray]:
    began = time.perf_counter()
    model = KMeans(len(start), init=start, n_init=1, max_iter=rounds).fit(points)
    return {"seconds": time.perf_counter() - began, "rounds": model.n_iter_, "inertia": model.inertia_}, model.labels_


def compare(command: list[str], points: np.ndarray, k: int, rounds: int, seeding: bool) -> dict[str, object]:
    """The first k points are the starting centroids."""
    with tempfile.TemporaryDirectory() as scratch:
        vectors, start = Path(scratch, "points.npy"), Path(scratch, "start.npy")
        np.save(vectors, points)
        np.save(start, points[:k])
        command = [*command, "--vectors", str(vectors), "--k", str(k), "--rounds"]
        run_clseq([*command, "1", "--centroids", str(start)])
        ours, clusters = run_clseq([*command, str(rounds), "--centroids", str(start)])
        seeded = {"clseq_from_its_own_seeding": run_clseq([*command, str(rounds)])[0]} if seeding else {}
    run_peer(points, points[:k], 1)
    peer, labels = run_peer(points, points[:k], rounds)
    return {
        "clseq": ours,
        "scikit-learn": peer,
        "speed_up": peer["seconds"] / max(ours["seconds"], 0.001),
        "inertia_gap_percent": 100 * abs(ours["inertia"] / peer["inertia"] - 1),
        "same_cluster_percent": 100 * float(np.mean(clusters == labels)),
        **seeded,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clseq")
    parser.add_argument("device", nargs="*")
    for name, default in (("points", 1_000_000), ("width", 128), ("k", 256), ("rounds", 300)):
        parser.add_argument("--" + name, type=int, default=default)
    parser.add_argument("--seeding", action="store_true", help="also time clseq with k-means++")
    arguments = parser.parse_intermixed_args()
    points = make_blobs(arguments.points, arguments.width, arguments.k)
    command = [arguments.clseq, "cluster", *arguments.device]
    print(json.dumps(compare(command, points, arguments.k, arguments.rounds, arguments.seeding)))


if __name__ == "__main__":
    main()
