#!/usr/bin/env python3
"""Measures the dependency parser on a treebank, and prints a Markdown table.

    tests/bench/parsing.py speed --train train.conllu --valid dev.conllu
    tests/bench/parsing.py las --train train.conllu --valid dev.conllu --variant= --variant=--no-tags

speed trains at each batch size. It leaves out the first epoch, which builds the kernels, and gives the median of the
others by the clock of log.jsonl. las trains each variant, then parses and scores the validation set and any test set.
"""

import argparse
import gzip
import json
import math
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NEVER = 10**9  # steps


def clseq(arguments: argparse.Namespace, *words: object, stdin: bytes = b"") -> bytes:
    command = [str(word) for word in (arguments.clseq, "parser", *words)]
    result = subprocess.run(command, input=stdin, capture_output=True, check=False)
    if result.returncode:
        sys.exit(f"{shlex.join(command)} failed:\n{result.stderr.decode(errors='replace')}")
    return result.stdout


def train(arguments: argparse.Namespace, out: str, *flags: object) -> list[dict]:
    """Returns the run's log."""
    files = "--train", arguments.train, "--valid", arguments.valid, "--out", out
    clseq(arguments, "train", *files, *arguments.device_options, *arguments.train_options, *flags)
    return [json.loads(line) for line in Path(out, "log.jsonl").read_text(encoding="utf-8").splitlines()]


def seconds_by_step(log: list[dict], event: str) -> dict[int, float]:
    return {record["step"]: record["seconds"] for record in log if record["event"] == event}


def count_sentences(path: Path) -> int:
    content = path.read_bytes()
    lines = (gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content).splitlines()
    return sum(line.startswith(b"1\t") for line in lines)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_headings(*headings: str) -> None:
    print_row(*headings)
    print("|" + "---|" * len(headings))


def time_epochs(arguments: argparse.Namespace, batch: int, steps: int) -> tuple[float, float]:
    """The seconds of an epoch of `steps`, and of the validation after it."""
    epochs = 2 if steps > 1000 else 6
    flags = "--batch", batch, "--epochs", epochs, "--valid-every", steps, "--save-every", NEVER, "--patience", 0
    with tempfile.TemporaryDirectory() as out:
        log = train(arguments, out, *flags)
    print(log[0]["plan"], file=sys.stderr)
    trained, validated = seconds_by_step(log, "train"), seconds_by_step(log, "validation")
    ends = range(2 * steps, epochs * steps + 1, steps)
    return (
        statistics.median(trained[end] - validated[end - steps] for end in ends),
        statistics.median(validated[end] - trained[end] for end in ends),
    )


def speed(arguments: argparse.Namespace) -> None:
    sentences, rows = count_sentences(arguments.train), []
    for batch in arguments.batches:
        rows.append((batch, *time_epochs(arguments, batch, math.ceil(sentences / batch))))
    print_headings("Batch", "Sentences/s", "Speed-up", "Share of linear", "Epoch, s", "Validation, s")
    first_batch, first_epoch, _ = rows[0]
    for batch, epoch, validation in rows:
        gain = first_epoch / epoch
        share = gain * first_batch / batch
        print_row(
            batch, f"{sentences / epoch:,.0f}", f"{gain:.1f}", f"{share:.0%}", f"{epoch:.2f}", f"{validation:.2f}"
        )


def score(arguments: argparse.Namespace, model: str, gold: Path) -> str:
    parsed = clseq(arguments, "parse", "--model", model, "--input", gold, *arguments.device_options)
    scores = json.loads(clseq(arguments, "eval", "--gold", gold, "--json", stdin=parsed))
    return f"{scores['uas']:.2f} / {scores['las']:.2f}"


def las(arguments: argparse.Namespace) -> None:
    golds = [path for path in (arguments.valid, arguments.test) if path]
    print_headings("Flags", "Steps", "Training, s", *(f"{path.name}: UAS / LAS" for path in golds))
    for variant in arguments.variant or [""]:
        with tempfile.TemporaryDirectory() as out:
            last = train(arguments, out, *shlex.split(variant))[-1]
            scores = [score(arguments, out, gold) for gold in golds]
        print_row(f"`{variant}`" if variant else "Defaults", last["step"], f"{last['seconds']:.1f}", *scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", choices=("speed", "las"))
    parser.add_argument("--train", type=Path, required=True)
    parser.add_argument("--valid", type=Path, required=True)
    parser.add_argument("--test", type=Path, help="for las")
    parser.add_argument("--variant", action="append", help="for las: the training flags of one row")
    parser.add_argument("--batches", type=int, nargs="+", default=[1, 8, 32, 128, 256], help="for speed")
    parser.add_argument("--train-options", type=shlex.split, default=[], help="for every row")
    parser.add_argument("--device-options", type=shlex.split, default=[], help="such as '--precision fp32'")
    parser.add_argument("--clseq", type=Path, default=ROOT / "build" / "clseq")
    arguments = parser.parse_args()
    (speed if arguments.table == "speed" else las)(arguments)


if __name__ == "__main__":
    main()
