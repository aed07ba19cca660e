#!/usr/bin/env python3
"""Runs clseq and the PyTorch peer one after the other, and prints a Markdown table of clseq's speed over the other's.

    tests/bench/compare.py base portable
    tests/bench/compare.py multi30k beam --data data/multi30k

Exits with 1 if a row fails or misses its goal.
"""

import argparse
import functools
import gc
import gzip
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
POCL = ("--platform", "Portable Computing Language")
LEAST_MULTI30K_BLEU = 38
SHORT_RECIPE = (
    "--vocab 6000 --subword-min-count 3 --epochs 15 --residual --dropout 0.25 --word-dropout 0.05 "
    "--weight-decay 0.2 --consistency 0 --valid-every 2000"
)
REFERENCE_STEPS = 3  # each takes seconds
# `torch_peer.py train --epochs 12`. The peer keeps its defaults inside main().
PEER_TRAINING = {
    "precision": "tf32", "input_feed": 0, "src": "en", "tgt": "de", "vocab": 8000, "width": 512, "layers": 2,
    "dropout": 0.4, "lr": 4e-3, "decay": 0.1, "batch": 256, "epochs": 12, "seed": 1,
}  # fmt: skip


class Measure(NamedTuple):
    seconds: float
    text: str
    peak_bytes: int | None = None
    sound: bool = True  # false if the speed came at the cost of quality


def step_measure(result: dict) -> Measure:
    return Measure(result["ms_per_step"] / 1e3, f"{result['ms_per_step']:.2f} ms", result["peak_bytes"])


def rate_measure(sentences_per_s: float) -> Measure:
    return Measure(1 / sentences_per_s, f"{sentences_per_s:,.0f} sentences/s")


class Peer:
    """PyTorch takes long to start, so all rows share one import."""

    def __init__(self, data: Path, scratch: Path) -> None:
        self.data, self.scratch = data, scratch

    def run(self, job: str, device: str, **settings) -> dict:
        import torch
        import torch_peer

        if device == "cuda" and not torch.cuda.is_available():
            raise RuntimeError("PyTorch sees no GPU")
        torch_peer.DEVICE = torch.device(device)
        try:
            return getattr(torch_peer, job)(argparse.Namespace(**settings))
        finally:
            gc.collect()
            if device == "cuda":
                # Each stream keeps a cuBLAS workspace, which would count towards the next row's peak.
                torch._C._cuda_clearCublasWorkspaces()
                torch.cuda.empty_cache()
                torch.cuda.reset_peak_memory_stats()

    def step(self, workload: str, precision: str, feed: int = 0, device: str = "cuda") -> Measure:
        """At its fastest: compiled, and on a GPU in a CUDA graph."""
        settings = {"workload": workload, "precision": precision, "input_feed": feed}
        return step_measure(self.run("speed", device, **settings, graph=device == "cuda", compile=1))

    @functools.cached_property
    def trained(self) -> dict:
        return self.run("train", "cuda", data=self.data, out=self.scratch / "peer", **PEER_TRAINING)

    def training(self) -> Measure:
        seconds, bleu = self.trained["train_s"], self.trained["test2016_bleu"]
        return Measure(seconds, f"{seconds:.1f} s, BLEU {bleu:.1f}")

    def decoding(self) -> Measure:
        return rate_measure(self.trained["beam5_sentences_per_s"])


class Clseq:
    def __init__(self, arguments: argparse.Namespace, scratch: Path) -> None:
        self.binary, self.data, self.scratch = arguments.clseq, arguments.data, scratch
        self.device = shlex.split(arguments.device_options)
        self.train_options, self.seeds = shlex.split(arguments.train_options), arguments.seeds
        self.steps: dict[tuple, Measure] = {}
        self.training_seconds: dict[int, float] = {}

    def run(self, *arguments) -> str:
        return subprocess.run([self.binary, *arguments], stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout

    def step(self, workload: str, *options: str, device: tuple = ()) -> Measure:
        command = ("bench", "--json", "--workload", workload, *options, *(device or self.device))
        if command not in self.steps:
            self.steps[command] = step_measure(json.loads(self.run(*command)))
        return self.steps[command]

    def reference_step(self) -> Measure:
        return self.step("small", "--steps", str(REFERENCE_STEPS), device=("--device", "reference"))

    def train(self, name: str, *options: str) -> float:
        files = {"--src": "train.en", "--tgt": "train.de", "--valid-src": "val.en", "--valid-tgt": "val.de"}
        corpus = [word for flag, file in files.items() for word in (flag, self.data / f"{file}.gz")]
        start = time.perf_counter()
        self.run("train", *corpus, "--out", self.scratch / name, *self.train_options, *options, *self.device)
        return time.perf_counter() - start

    def model(self, seed: int) -> Path:
        if not self.training_seconds:
            self.train("fills-the-kernel-cache", "--max-steps", "2")
        if seed not in self.training_seconds:
            self.training_seconds[seed] = self.train(f"seed{seed}", "--seed", str(seed))
        return self.scratch / f"seed{seed}"

    def text(self, name: str) -> bytes:
        return gzip.decompress((self.data / f"{name}.gz").read_bytes())

    def translate(self, seed: int) -> tuple[list[str], float]:
        """test2016 and its seconds. As in the peer, the same process has already loaded and translated val."""
        command = [self.binary, "translate", "--model", self.model(seed), "--beam", "5", *self.device]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with ThreadPoolExecutor(1) as writer, subprocess.Popen(command, **pipes) as process:
            for text in (self.text("val.en"), self.text("test2016.en")):
                start = time.perf_counter()
                writer.submit(process.stdin.write, text)
                writer.submit(process.stdin.flush)
                lines = [process.stdout.readline() for _ in range(text.count(b"\n"))]
                seconds = time.perf_counter() - start
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        return [line.decode().strip() for line in lines], seconds

    def training(self) -> Measure:
        import sacrebleu

        references = [self.text("test2016.de").decode().splitlines()]
        bleu = statistics.mean(sacrebleu.corpus_bleu(self.translate(seed)[0], references).score for seed in self.seeds)
        seconds = statistics.mean(self.training_seconds[seed] for seed in self.seeds)
        text = f"{seconds:.1f} s, BLEU {bleu:.1f} (seeds {', '.join(map(str, self.seeds))})"
        return Measure(seconds, text, sound=bleu >= LEAST_MULTI30K_BLEU)

    def decoding(self) -> Measure:
        lines, seconds = self.translate(self.seeds[0])
        return rate_measure(len(lines) / seconds)


class Row(NamedTuple):
    work: str
    against: str
    goal: float | None
    ours: Callable[[], Measure]
    theirs: Callable[[], Measure]


def all_rows(clseq: Clseq, peer: Peer) -> dict[str, Row]:
    ours, theirs = (functools.partial(functools.partial, side.step) for side in (clseq, peer))
    portable, feed = ("--kernels", "portable"), "--input-feed"
    fp16, fp32 = (f"PyTorch, {precision}, compiled, in a graph" for precision in ("fp16", "fp32"))
    reference = "the sequential reference"
    return {
        "base": Row("base", fp16, 1.85, ours("base"), theirs("base", "mixed")),
        "feed": Row("base, input feeding", fp16, 2.5, ours("base", feed), theirs("base", "mixed", feed=1)),
        "small": Row("small", fp16, 2.1, ours("small"), theirs("small", "mixed")),
        "large": Row("large", fp16, 1.15, ours("large"), theirs("large", "mixed")),
        "blocks": Row("blocks", fp16, 1.3, ours("blocks"), theirs("blocks", "mixed")),
        "portable": Row("base, portable", fp32, 1.1, ours("base", *portable), theirs("base", "fp32")),
        "portable-feed": Row("base, portable, input feeding", fp32, 1.2,
                             ours("base", *portable, feed), theirs("base", "fp32", feed=1)),
        "portable-small": Row("small, portable", fp32, 1.1, ours("small", *portable), theirs("small", "fp32")),
        "portable-large": Row("large, portable", fp32, 0.85, ours("large", *portable), theirs("large", "fp32")),
        "portable-blocks": Row("blocks, portable", fp32, 0.85, ours("blocks", *portable), theirs("blocks", "fp32")),
        "multi30k": Row(f"Multi30k to {LEAST_MULTI30K_BLEU} BLEU", "PyTorch, 12 epochs", 4,
                        clseq.training, peer.training),
        "beam": Row("beam 5 on test2016", "PyTorch", 4, clseq.decoding, peer.decoding),
        "pocl": Row("small on PoCL", "PyTorch, fp32, compiled, on the CPU", 0.8,
                    ours("small", device=POCL), theirs("small", "fp32", device="cpu")),
        "reference": Row("small", reference, None, ours("small"), clseq.reference_step),
        "pocl-reference": Row("small on PoCL", reference, None, ours("small", device=POCL), clseq.reference_step),
    }  # fmt: skip


def print_cells(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def run_row(row: Row) -> bool:
    try:
        ours, theirs = row.ours(), row.theirs()
    except (ImportError, OSError, RuntimeError, subprocess.CalledProcessError) as error:
        print(f"{row.work}: {error}", file=sys.stderr)
        print_cells(row.work, row.against, "", "", "failed", "", "", "")
        return False
    ratio = theirs.seconds / ours.seconds
    met = ours.sound and ratio >= (row.goal or 0)
    goal = f"{row.goal}x, {'met' if met else 'missed'}" if row.goal else ""
    peaks = [f"{side.peak_bytes / 1e6:,.0f} MB" if side.peak_bytes else "" for side in (ours, theirs)]
    print_cells(row.work, row.against, ours.text, theirs.text, f"{ratio:.2f}x", goal, *peaks)
    return met


def parse_arguments() -> tuple[argparse.ArgumentParser, argparse.Namespace]:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", help="by default all; --list names them")
    parser.add_argument("--list", action="store_true")
    parser.add_argument("--clseq", default=os.environ.get("CLSEQ", ROOT / "build" / "clseq"), help="the binary")
    parser.add_argument("--device-options", default="", help="how clseq picks its device, except in the PoCL rows")
    parser.add_argument("--data", type=Path, default=Path(os.environ.get("CLSEQ_DATA", ROOT / "data"), "multi30k"))
    parser.add_argument("--train-options", default=SHORT_RECIPE, help="clseq's settings for Multi30k")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3], help="clseq's seeds for Multi30k")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)), help="of both, on the CPU")
    return parser, parser.parse_args()


def main() -> int:
    parser, arguments = parse_arguments()
    for variable in ("OMP_NUM_THREADS", "POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"):
        os.environ[variable] = str(arguments.threads)
    with tempfile.TemporaryDirectory() as scratch:
        rows = all_rows(Clseq(arguments, Path(scratch)), Peer(arguments.data, Path(scratch)))
        if unknown := [name for name in arguments.rows if name not in rows]:
            parser.error(f"no row '{unknown[0]}': there are {', '.join(rows)}")
        if arguments.list:
            print("\n".join(f"{name:16}{row.work}, against {row.against}" for name, row in rows.items()))
            return 0
        heads = ["Work", "Against", "clseq", "Other", "Speed ratio", "Goal", "Peak memory, clseq", "Peak memory, other"]
        print_cells(*heads)
        print_cells(*["---"] * len(heads))
        results = [run_row(rows[name]) for name in arguments.rows or rows]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
