#!/usr/bin/env python3
"""Checks that a folder or subfolder includes only those below it, that OpenCL stays in its back end, that a network's
insides stay in seq2seq/network/, and that only cli/ prints."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# The parts of a folder from the top down. Parts that share a level do not include each other. A part is a subfolder
# ("text/"), a file ("network.c"), a file with its header ("model"), or all of the folder's other files ("*").
ORDERS = {
    "": "cli/ server/ api/ jobs/,documents/ seq2seq/ parser/,image/,classic/ train/ store/ report/ collective/ nn/ "
    "ops/ device/ io/ base/",
    "cli/": "main usage/ commands/ *",
    "jobs/": "* check/,compare/,self_test/,tune/",
    "documents/": "document subtitles/,catalogue/ html/ format passages/",
    "seq2seq/": "training training/ translator decode/ model network/,ngrams/ text/,metrics/",
    "seq2seq/network/": "network.c stack/,blocks/ *",
    "train/": "run.c trainer time_limit parallel/ *",
    "ops/": "open/ opencl/,reference/ *",
    "ops/opencl/": "cpu/,nvidia/ portable/ *",
    "io/": "pairs/ formats/ table/,tokenizer/ text/",
}
DEPTHS = {
    folder: {part: depth for depth, level in enumerate(order.split()) for part in level.split(",")}
    for folder, order in ORDERS.items()
}
# Folders that work without a device, and what they may not include for that reason.
HOST_FOLDERS = ("documents/", "seq2seq/text/", "seq2seq/metrics/")
DEVICE_FOLDERS = ("nn/", "ops/", "device/")
OPENCL_FOLDERS = ("device/", "ops/opencl/")
# The rest of seq2seq/ knows a network by its table of functions alone.
NETWORK_FOLDER = "seq2seq/network/"
NETWORK_HEADER = re.compile(r"seq2seq/network/\w+/|nn/(recurrent|attention)\.h")
NETWORK_WORDS = re.compile(r"\b(hidden|cell|recurrent|lstm|gru|attention (memory|run|layer))\b")

NAME = re.compile(r"\w+")
WORD_BREAK = re.compile(r"_|(?<=[a-z])(?=[A-Z])")
OPENCL_HEADER = re.compile(r"(CL|OpenCL)/|clblast")
INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')
COMMENT_OR_LITERAL = re.compile(r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.DOTALL)
PRINT_OR_EXIT = re.compile(
    r"(?<![\w.])(?<!->)"
    r"(?:(?:v?printf|puts|putchar|perror|exit|_exit|_Exit|quick_exit|abort)(?=\s*\()"
    r"|(?:stdout|stderr|std::c(?:out|err|log))\b)"
)


def blank_out(text: str, literals: bool) -> list[str]:
    """The lines of a file without its comments and, if asked, its literals."""

    def replacement(match: re.Match[str]) -> str:
        return " " + "\n" * match[0].count("\n") if literals or match[0][0] == "/" else match[0]

    return COMMENT_OR_LITERAL.sub(replacement, text).split("\n")


def part_of(folder: str, name: str) -> str | None:
    """The part of `folder` that holds a file, if its order lists one."""
    first, slash, _ = name.removeprefix(folder).partition("/")
    choices = [first + slash] if slash else [first, Path(first).stem, "*"]
    return next((part for part in choices if part in DEPTHS[folder]), None)


def order_faults(name: str, includes: list[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    for folder, depths in DEPTHS.items():
        if not name.startswith(folder):
            continue
        own = part_of(folder, name)
        if own is None:
            yield 1, f"{name} has no place in the ORDERS of check_layers.py"
            continue
        for number, header in includes:
            other = part_of(folder, header) if header.startswith(folder) else None
            if other and other != own and depths[other] <= depths[own]:
                yield number, f"{folder}{other} is not below {folder}{own}"


class Tree:
    """Files are named by their path within the source folder."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        paths = sorted(path for path in self.root.rglob("*") if path.suffix in (".c", ".cc", ".h"))
        self.texts = {path.relative_to(self.root).as_posix(): path.read_text(encoding="utf-8") for path in paths}
        self.includes = {name: list(self.read_includes(name)) for name in self.texts}

    def read_includes(self, name: str) -> Iterator[tuple[int, str]]:
        for number, line in enumerate(blank_out(self.texts[name], literals=False), 1):
            if match := INCLUDE.match(line):
                beside = ((self.root / name).parent / match[1]).resolve()
                ours = beside.is_file() and beside.is_relative_to(self.root)
                yield number, beside.relative_to(self.root).as_posix() if ours else match[1]

    def brings(self, unwanted: re.Pattern[str], header: str, seen: set[str]) -> bool:
        """Whether a header is an unwanted one, or includes one at any depth."""
        seen.add(header)
        inner = (name for _, name in self.includes.get(header, []) if name not in seen)
        return bool(unwanted.match(header)) or any(self.brings(unwanted, name, seen) for name in inner)

    def network_faults(self, name: str) -> Iterator[tuple[int, str]]:
        for number, header in self.includes[name]:
            if self.brings(NETWORK_HEADER, header, set()):
                yield number, f"{header} shows a network's insides outside {NETWORK_FOLDER}"
        for number, line in enumerate(blank_out(self.texts[name], literals=True), 1):
            for identifier in NAME.findall(line):
                if NETWORK_WORDS.search(WORD_BREAK.sub(" ", identifier).lower()):
                    yield number, f"{identifier} names a network's insides outside {NETWORK_FOLDER}"

    def faults(self, name: str) -> Iterator[tuple[int, str]]:
        yield from order_faults(name, self.includes[name])
        for number, header in self.includes[name]:
            if name.startswith(HOST_FOLDERS) and header.startswith(DEVICE_FOLDERS):
                yield number, f"{header} brings a device into a folder that works without one"
            if not name.startswith(OPENCL_FOLDERS) and self.brings(OPENCL_HEADER, header, set()):
                yield number, f"{header} shows OpenCL outside {' and '.join(OPENCL_FOLDERS)}"
        if name.startswith("seq2seq/") and not name.startswith(NETWORK_FOLDER):
            yield from self.network_faults(name)
        if not name.startswith("cli/"):
            for number, line in enumerate(blank_out(self.texts[name], literals=True), 1):
                if match := PRINT_OR_EXIT.search(line):
                    yield number, f"{match[0]}: only cli/ prints or exits"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the source folder")
    root = parser.parse_args().root
    tree = Tree(root)
    if not tree.texts:
        parser.error(f"{root} holds no source files")
    faults = [f"{root / name}:{number}: {fault}" for name in tree.texts for number, fault in tree.faults(name)]
    print("\n".join(faults) or f"{len(tree.texts)} files keep to their layers")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
