#!/usr/bin/env python3
"""Measures how often numbers, addresses and names that training never saw reach an English-German model's output.

Each is planted in a real sentence and in its reference, in place of a numeral, a subject or a noun phrase, or in a
closing phrase. Survival alone would reward a copy in any place, so BLEU against the planted references is given too.
"""

import argparse
import gzip
import json
import random
import re
import string
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

Pair = tuple[str, str]
NUMERALS = [("two", "zwei"), ("three", "drei"), ("four", "vier"), ("five", "fünf"), ("ten", "zehn")]
SUBJECTS = [("A man", "Ein Mann"), ("A woman", "Eine Frau"), ("Tom", "Tom"), ("He", "Er"), ("She", "Sie")]
OBJECTS = [("a man", "einem Mann"), ("a woman", "einer Frau"), ("a dog", "einem Hund"), ("Tom", "Tom")]


class Planted(NamedTuple):
    source: str
    reference: str
    span: str


def read_lines(path: Path) -> list[str]:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return content.decode().removesuffix("\n").split("\n")


def read_pairs(paths: list[Path]) -> list[Pair]:
    """Of two aligned files, or of one table."""
    if len(paths) == 2:
        return list(zip(read_lines(paths[0]), read_lines(paths[1]), strict=True))
    return [(row[0], row[1]) for row in (line.split("\t") for line in read_lines(paths[0]))]


def invent_word(draw: random.Random) -> str:
    onsets = [*"bdfghjklmnprstvz", "br", "ch", "kr", "sh", "st", "th"]
    syllables = (draw.choice(onsets) + draw.choice("aeiou") for _ in range(draw.randint(2, 3)))
    return "".join(syllables) + draw.choice(["", "", "n", "r", "s", "k", "ld"])


def invent_name(draw: random.Random) -> str:
    return " ".join(invent_word(draw).capitalize() for _ in range(draw.choice([1, 1, 2])))


def invent_number(draw: random.Random) -> str:
    whole = str(draw.randrange(10 ** draw.randint(2, 6)) + 13)
    return whole if draw.random() < 0.8 else f"{whole}.{draw.randint(1, 99)}"


def invent_address(draw: random.Random) -> str:
    host = f"{invent_word(draw)}.example"
    code = "".join(draw.choices(string.ascii_letters + string.digits, k=5))
    return draw.choice([f"www.{host}", f"https://{host}/{invent_word(draw)}?id={code}", f"{invent_word(draw)}@{host}"])


def swap(pair: Pair, phrases: list[Pair], span: str, before: str, flags: int = 0) -> Pair | None:
    """Replaces a phrase that each side holds once. In the source, `before` must come before it."""
    for ours, theirs in phrases:
        source, in_source = re.subn(rf"{before}\b{ours}(?![\w'-])", span, pair[0], flags=flags)
        target, in_target = re.subn(rf"\b{theirs}(?![\w'-])", span, pair[1], flags=flags)
        if in_source == in_target == 1:
            return source, target
    return None


def close_with(pair: Pair, ours: str, theirs: str, span: str) -> Pair | None:
    if pair[0].endswith(".") and pair[1].endswith("."):
        return f"{pair[0][:-1]} {ours} {span}.", f"{pair[1][:-1]} {theirs} {span}."
    return None


KINDS: dict[str, tuple[Callable[[random.Random], str], Callable[[Pair, str], Pair | None]]] = {
    "number": (invent_number, lambda pair, span: swap(pair, NUMERALS, span, "", re.IGNORECASE)),
    "address": (invent_address, lambda pair, span: close_with(pair, "on", "auf", span)),
    "name, first": (invent_name, lambda pair, span: swap(pair, SUBJECTS, span, "^")),
    "name, inside": (invent_name, lambda pair, span: swap(pair, OBJECTS, span, "(?<= )")),
    "place": (invent_name, lambda pair, span: close_with(pair, "in", "in", span)),
}


def plant(kind: str, pairs: list[Pair], seen: set[str], seed: int, count: int) -> list[Planted]:
    """Goes through the sentences up to five times, since few may offer a place."""
    invent, put = KINDS[kind]
    draw = random.Random(f"{seed} {kind}")
    planted = []
    for pair in draw.sample(pairs, len(pairs)) * 5:
        span = invent(draw)
        if seen.isdisjoint(span.lower().split()) and len(planted) < count and (changed := put(pair, span)):
            planted.append(Planted(*changed, span))
    return planted


def run(*command: str | Path, lines: list[str]) -> list[str]:
    done = subprocess.run(command, input="\n".join(lines) + "\n", capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout.split("\n")[:-1]


def measure(clseq: Path, flags: list[str], planted: list[Planted]) -> str:
    found = run(clseq, "translate", *flags, lines=[item.source for item in planted])
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as references:
        references.write("".join(item.reference + "\n" for item in planted))
        references.flush()
        bleu = json.loads(run(clseq, "eval", "--json", "--ref", references.name, lines=found)[0])["bleu"]
    kept = [
        len(re.findall(rf"(?<!\w){re.escape(item.span)}(?!\w)", text)) == 1
        for item, text in zip(planted, found, strict=True)
        if item.span
    ]
    return f"{100 * sum(kept) / len(kept):.1f}% | {bleu:.2f}" if kept else f" | {bleu:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `clseq translate`.")
    parser.add_argument("--clseq", type=Path, default=Path("build/clseq"))
    parser.add_argument("--train", type=Path, required=True, help="the model's training text, to plant nothing of it")
    parser.add_argument("--valid", type=Path, nargs="+", required=True, help="two aligned files, or one TSV")
    parser.add_argument("--count", type=int, default=200, help="sentences of each kind")
    parser.add_argument("--seed", type=int, default=1)
    arguments, flags = parser.parse_known_args()
    pairs = read_pairs(arguments.valid)
    seen = {word for line in read_lines(arguments.train) for word in re.findall(r"\w+(?:\.\d+)?", line.lower())}
    sets = {kind: plant(kind, pairs, seen, arguments.seed, arguments.count) for kind in KINDS}
    sets["nothing"] = [Planted(*pair, "") for pair in pairs]
    print("| Planted | Sentences | Kept once, `--no-copy` | BLEU | Kept once, default | BLEU |\n" + "|---" * 6 + "|")
    for kind, planted in sets.items():
        if planted:
            figures = (measure(arguments.clseq, flags + extra, planted) for extra in (["--no-copy"], []))
            print(f"| {kind} | {len(planted)} | {' | '.join(figures)} |", flush=True)


if __name__ == "__main__":
    main()
