"""Measures how time and host memory grow with the input.

Usage: CLSEQ=build/clseq python3 tests/scale/measure.py PAIRS.tsv[.gz]
Trains for one step on 1, 3 and 10 copies of a table, then translates 100,000 and a million lines. The model is tiny and
runs on the reference device, whose memory is the host's and is capped at 64 MiB, so the figures are those of reading,
tokenising and batching.
"""

import gzip
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path


def rows(table: Path, copies: int) -> Iterator[tuple[str, str]]:
    """The pairs, over and over. A tag on each later copy's first word keeps lines distinct, and adds new words."""
    for copy in range(copies):
        tag = "q" * copy
        with (gzip.open if table.suffix == ".gz" else open)(table, "rt", encoding="utf-8") as lines:
            for line in lines:
                source, target = line.rstrip("\n").split("\t")[:2]
                yield tag + source, tag + target


def measure(label: str, *arguments: object) -> None:
    command = [os.environ["CLSEQ"], *map(str, arguments), "--device", "reference"]
    began = time.monotonic()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    print(f"{label}: {time.monotonic() - began:.1f} s, {usage.ru_maxrss / 1024:.0f} MiB", flush=True)


def main(table: Path, folder: Path) -> None:
    text = folder / "text"
    tiny = "--width", 2, "--layers", 1, "--max-steps", 1, "--valid-metric", "loss", "--memory-limit", 64
    for copies in (1, 3, 10):
        with text.open("w", encoding="utf-8") as file:
            pairs = sum(file.write(f"{source}\t{target}\n") > 0 for source, target in rows(table, copies))
        measure(f"train, {pairs} pairs", "train", "--pairs", text, "--out", folder / f"run{copies}", *tiny)
    measure("train, 300 tokens", "train", "--pairs", table, "--out", folder / "small", "--vocab", 300, *tiny)
    sources = [source for source, _ in islice(rows(table, 1), 100_000)]
    for lines in (100_000, 1_000_000):
        with text.open("w", encoding="utf-8") as file:
            file.writelines(source + "\n" for source in islice(cycle(sources), lines))
        flags = "--model", folder / "small", "--input", text, "--beam", 1, "--max-length", 1
        measure(f"translate, {lines} lines", "translate", *flags)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
