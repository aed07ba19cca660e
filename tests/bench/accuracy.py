#!/usr/bin/env python3
"""Trains on public benchmarks with no flags but the files, and prints each run's time and score.

Flags that this script does not know go to training. A run that was finished in --out is only scored, so the test set
can be left until the settings are fixed. Words score the share that is exactly right by any reference, and sentences
BLEU against each row's own. CORPORA below names the files that DATA must hold.
"""

import argparse
import json
import subprocess
import time
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from copying import read_pairs, run

Files = tuple[str, ...]  # one table, or a source and a target


class Corpus(NamedTuple):
    name: str
    train: Files
    valid: Files
    test: Files
    metric: str = "exact"
    columns: str = "1,2"


def tables(name: str, pattern: str, parts: str, metric: str = "exact", columns: str = "1,2") -> Corpus:
    train, valid, test = ((pattern.format(part),) for part in parts.split())
    return Corpus(name, train, valid, test, metric, columns)


def inflection(size: str) -> list[Corpus]:
    return [
        tables(language, f"inflection/{language}-{{}}.tsv", f"train-{size} dev test", columns="1+3,2")
        for language in ("arabic", "finnish", "german", "navajo", "russian", "turkish")
    ]


def phones(*languages: str) -> list[Corpus]:
    return [tables(language, f"g2p/{language}_{{}}.tsv", "train dev test") for language in languages]


def captions(part: str) -> Files:
    return f"multi30k/{part}.en.gz", f"multi30k/{part}.de.gz"


CORPORA = {
    "inflection-100": inflection("low"),
    "inflection-1000": inflection("medium"),
    "phones-800": phones("ady", "ice", "ita", "khm", "lav"),
    "dutch": phones("dut"),
    "cmudict": [tables("en", "cmudict/{}.tsv.gz", "train val test")],
    "multi30k": [Corpus("en-de", captions("train"), captions("val"), captions("test2016"), "bleu")],
    "tatoeba": [tables("en-de", "tatoeba/{}.en-de.tsv.gz", "train val test", "bleu")],
    "kyoto": [tables("ja-en", "kyoto/{}.ja-en.tsv", "train val test", "bleu")],
}


def file_flags(data: Path, files: Files, prefix: str = "") -> list[str]:
    names = ["pairs"] if len(files) == 1 else ["src", "tgt"]
    return [f"--{prefix}{name}={data / file}" for name, file in zip(names, files, strict=True)]


def train(arguments: argparse.Namespace, corpus: Corpus, folder: Path, flags: list[str]) -> float:
    """Gives the seconds of the whole command, and keeps them and its log beside the run's folder."""
    seconds = Path(f"{folder}.seconds")
    if not seconds.exists():
        command = [arguments.clseq, "train", "--out", folder, *flags]
        command += file_flags(arguments.data, corpus.train) + file_flags(arguments.data, corpus.valid, "valid-")
        command += ["--columns", corpus.columns] if len(corpus.train) == 1 else []
        began = time.monotonic()
        with Path(f"{folder}.log").open("w") as log:
            subprocess.run(command, check=True, stdout=log, stderr=log)
        seconds.write_text(f"{time.monotonic() - began:.1f}\n")
    return float(seconds.read_text())


def score(arguments: argparse.Namespace, corpus: Corpus, folder: Path, device: list[str]) -> float:
    files = [arguments.data / file for file in getattr(corpus, arguments.part)]
    found = Path(f"{folder}.{arguments.part}")
    translate = ["translate", "--model", folder, "--output", found, *device]
    if corpus.metric == "exact":
        references = ["--pairs", files[0], "--columns", corpus.columns]
        run(arguments.clseq, *translate, "--pairs", files[0], "--columns", corpus.columns.split(",")[0], lines=[])
    else:
        pairs, wanted = read_pairs(files), Path(f"{found}-references")
        wanted.write_text("".join(target + "\n" for _, target in pairs), encoding="utf-8")
        references = ["--ref", wanted]
        run(arguments.clseq, *translate, lines=[source for source, _ in pairs])
    scores = run(arguments.clseq, "eval", "--json", "--hyp", found, *references, lines=[])
    return json.loads(scores.stdout)[corpus.metric]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("benchmark", choices=CORPORA)
    parser.add_argument("--clseq", type=Path, default=Path("build/clseq"))
    parser.add_argument("--out", type=Path, required=True, help="a folder for the runs")
    parser.add_argument("--seeds", type=int, default=1, help="how many, from 1")
    parser.add_argument("--part", choices=["valid", "test"], default="valid", help="what to score")
    parser.add_argument("--device", help="for training and translating")
    arguments, flags = parser.parse_known_args()
    device = ["--device", arguments.device] if arguments.device else []
    arguments.out.mkdir(parents=True, exist_ok=True)

    print(f"| {arguments.benchmark} | Seed | Seconds | Score on {arguments.part} |\n" + "|---" * 4 + "|")
    scores = []
    for seed in range(1, arguments.seeds + 1):
        for corpus in CORPORA[arguments.benchmark]:
            folder = arguments.out / f"{arguments.benchmark}-{corpus.name}-{seed}"
            seconds = train(arguments, corpus, folder, [*device, "--seed", str(seed), *flags])
            scores.append(score(arguments, corpus, folder, device))
            print(f"| {corpus.name} | {seed} | {seconds:.0f} | {scores[-1]:.2f} |", flush=True)
    print(f"| Mean | | | {mean(scores):.2f} |")


if __name__ == "__main__":
    main()
