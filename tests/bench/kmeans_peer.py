#!/usr/bin/env python3
"""Runs `clseq cluster` and scikit-learn's KMeans from the same centroids, on generated overlapping blobs.

Usage: tests/bench/kmeans_peer.py BUILD [--points N] [--width N] [--k N] [--rounds N] [--seeding] [-- DEVICE OPTIONS]
BUILD is a build folder with the tests. Prints one JSON object.

A time runs from the points in memory to the clusters in memory, so ours includes the upload. `speed_up` compares two
library calls, each after a warm-up of one round in its process. `speed_up_of_command` takes the time that the command
prints, which also holds the loading of its kernels. scikit-learn adds up its inertia in fp32, so the gap is between
inertias that are computed here, in fp64, from each side's centroids and clusters.
"""

import argparse
import json
import re
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import sklearn
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_info

Figures = dict[str, Any]
CHUNK_ROWS = 1 << 14


def make_blobs(points: int, width: int, k: int) -> np.ndarray:
    generator = np.random.default_rng(1)
    centres = generator.standard_normal((k, width), dtype=np.float32)
    return generator.standard_normal((points, width), dtype=np.float32) + centres[generator.integers(k, size=points)]


def exact_inertia(points: np.ndarray, centroids: np.ndarray, clusters: np.ndarray) -> float:
    chunks = (slice(start, start + CHUNK_ROWS) for start in range(0, len(points), CHUNK_ROWS))
    return sum(float(np.square(points[rows] - centroids[clusters[rows]], dtype=np.float64).sum()) for rows in chunks)


def run(*command: object) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", check=False)
    if result.returncode:
        raise RuntimeError(f"{command} failed:\n{result.stderr}")
    return result


def run_command(points: np.ndarray, saved: Path, *command: object) -> tuple[Figures, np.ndarray]:
    result = run(*command, "--save-centroids", saved)
    found = re.search(r"device: (.*)\n(?s:.*)in (\S+) s: k \d+, rounds (\d+), inertia (\S+)", result.stderr)
    if not found:
        raise RuntimeError(f"{command} printed no summary:\n{result.stderr}")
    clusters = np.array(result.stdout.split(), dtype=np.int32)
    figures = {"device": found[1], "seconds": float(found[2]), "rounds": int(found[3]), "inertia": float(found[4])}
    return figures | {"exact_inertia": exact_inertia(points, np.loadtxt(saved, ndmin=2), clusters)}, clusters


def run_peer(points: np.ndarray, k: int, rounds: int) -> tuple[Figures, np.ndarray]:
    KMeans(k, init=points[:k], n_init=1, max_iter=1).fit(points)
    began = time.perf_counter()
    model = KMeans(k, init=points[:k], n_init=1, max_iter=rounds).fit(points)
    return {
        "seconds": time.perf_counter() - began,
        "version": sklearn.__version__,
        "threads": {pool["user_api"]: pool["num_threads"] for pool in threadpool_info()},
        "rounds": model.n_iter_,
        "inertia": float(model.inertia_),
        "exact_inertia": exact_inertia(points, model.cluster_centers_, model.labels_),
    }, model.labels_


def compare(arguments: argparse.Namespace, scratch: Path) -> Figures:
    """The first k points are the starting centroids."""
    k, rounds, device = arguments.k, arguments.rounds, arguments.device
    points = make_blobs(arguments.points, arguments.width, k)
    vectors, start, saved = scratch / "points.npy", scratch / "start.npy", scratch / "centroids.tsv"
    np.save(vectors, points)
    np.save(start, points[:k])
    command = arguments.build / "clseq", "cluster", *device, "--vectors", vectors, "--k", k
    run(*command, "--centroids", start, "--rounds", 1)  # fills the kernel cache
    ours, clusters = run_command(points, saved, *command, "--centroids", start, "--rounds", rounds)
    library = json.loads(run(arguments.build / "tests" / "time_kmeans", vectors, start, rounds, *device).stdout)
    peer, labels = run_peer(points, k, rounds)
    figures = {
        "command": ours,
        "library": library,
        "scikit-learn": peer,
        "speed_up": peer["seconds"] / library["seconds"],
        "speed_up_of_command": peer["seconds"] / max(ours["seconds"], 0.001),
        "inertia_gap_percent": 100 * abs(ours["exact_inertia"] / peer["exact_inertia"] - 1),
        "same_cluster_percent": 100 * float(np.mean(clusters == labels)),
    }
    if arguments.seeding:
        figures["command_with_seeding"] = run_command(points, saved, *command, "--rounds", rounds)[0]
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=Path)
    parser.add_argument("device", nargs="*")
    for name, default in (("points", 1_000_000), ("width", 128), ("k", 256), ("rounds", 300)):
        parser.add_argument("--" + name, type=int, default=default)
    parser.add_argument("--seeding", action="store_true", help="also time the command with k-means++")
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(compare(parser.parse_intermixed_args(), Path(scratch))))


if __name__ == "__main__":
    main()
