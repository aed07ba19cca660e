#!/usr/bin/env python3
"""Times a training job on one CPU core, and on several ranks with a core each. The machine must be otherwise idle.

tests/bench/scaling.py --ranks 2 -- --src train.en --tgt train.de --layers 1 --width 256 --max-steps 100
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ONE_THREAD = {"POCL_MAX_PTHREAD_COUNT": "1", "POCL_CPU_MAX_CU_COUNT": "1"}


def train(clseq: str, cores: list[int], options: list[str]) -> tuple[float, float]:
    """The median tokens a second over the log's stretches, which leaves out the start and validation; the last loss."""
    with tempfile.TemporaryDirectory() as scratch:
        run = Path(scratch) / "run"
        job = [clseq, "train", "--platform", "Portable Computing Language", *options, "--out", str(run)]
        pin = f'cores=({" ".join(map(str, cores))}); exec taskset -c "${{cores[OMPI_COMM_WORLD_RANK]}}" "$@"'
        command = [
            "mpirun",
            "--oversubscribe",
            "--bind-to",
            "none",
            "-n",
            str(len(cores)),
            "bash",
            "-c",
            pin,
            "-",
            *job,
        ]
        subprocess.run(command, env=os.environ | ONE_THREAD, check=True)
        records = map(json.loads, (run / "log.jsonl").read_text(encoding="utf-8").splitlines())
        stretches = [record for record in records if record["event"] == "train"]
    return statistics.median(record["items_per_s"] for record in stretches), stretches[-1]["loss"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("options", nargs="+", help="of clseq train, after --")
    parser.add_argument("--clseq", default=os.environ.get("CLSEQ", str(ROOT / "build" / "clseq")), help="the binary")
    parser.add_argument("--ranks", type=int, default=2)
    arguments = parser.parse_args()
    cores = sorted(os.sched_getaffinity(0))
    if not 2 <= arguments.ranks <= len(cores):
        parser.error(f"--ranks must be from 2 to the number of cores, {len(cores)}")
    results = {count: train(arguments.clseq, cores[:count], arguments.options) for count in (1, arguments.ranks)}
    print("| Ranks | Tokens/s | Speed-up | Last loss |\n|---|---|---|---|")
    for count, (speed, loss) in results.items():
        print(f"| {count} | {speed:,.0f} | {speed / results[1][0]:.2f}x | {loss:.4f} |")


if __name__ == "__main__":
    main()
