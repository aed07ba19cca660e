"""Runs the program on small generated tasks."""

import array
import ctypes
import json
import math
import os
import random
import struct
import subprocess
import tempfile
import unittest
import zlib
from pathlib import Path

CLSEQ = os.environ["CLSEQ"]
REFERENCE = ("--device", "reference")
TINY = ("--tokens", "word", "--layers", "1", "--width", "32", "--batch", "16", "--lr", "0.02", "--dropout", "0")
TIMEOUT = 300

SOURCE_WORDS = ["one", "two", "three", "four", "five", "six", "seven", "eight"]
TARGET_WORDS = ["eins", "zwei", "drei", "vier", "fünf", "sechs", "sieben", "acht"]


def reversed_numbers(count, shortest=2, longest=5, seed=0):
    """Distinct pairs whose target names the source's numbers in another language, last first."""
    generator = random.Random(seed)
    rows = {}
    while len(rows) < count:
        row = tuple(generator.choices(range(len(SOURCE_WORDS)), k=generator.randint(shortest, longest)))
        rows[row] = " ".join(SOURCE_WORDS[i] for i in row), " ".join(TARGET_WORDS[i] for i in reversed(row))
    return list(rows.values())


def command(*arguments):
    return [CLSEQ, *map(str, arguments)]


def run(*arguments, stdin="", **options):
    return subprocess.run(
        command(*arguments), input=stdin, capture_output=True, encoding="utf-8", timeout=TIMEOUT, **options
    )


def succeed(*arguments, stdin=""):
    result = run(*arguments, stdin=stdin)
    if result.returncode != 0:
        raise AssertionError(f"{command(*arguments)} exited with {result.returncode}:\n{result.stderr}")
    return result


def obey_permissions():
    """Makes the next program give up root's power to write anywhere."""
    pr_capbset_drop, cap_dac_override = 24, 1
    if os.geteuid() == 0 and ctypes.CDLL(None).prctl(pr_capbset_drop, cap_dac_override, 0, 0, 0) != 0:
        raise PermissionError


def as_text(lines):
    return "".join(line + "\n" for line in lines)


def lines_of(text):
    """Unlike str.splitlines, splits at line feeds alone."""
    return text.split("\n")[:-1]


def objects_of(text):
    return [json.loads(line) for line in lines_of(text)]


def translate(model, lines, *flags, device=REFERENCE):
    return lines_of(succeed("translate", "--model", model, *device, *flags, stdin=as_text(lines)).stdout)


def read_log(folder, event):
    return [record for record in objects_of((folder / "log.jsonl").read_text()) if record["event"] == event]


def read_safetensors(path):
    """The metadata, and each tensor's shape and bytes."""
    content = path.read_bytes()
    start = 8 + struct.unpack_from("<Q", content)[0]
    header = json.loads(content[8:start])
    metadata = header.pop("__metadata__", {})
    body = content[start:]
    return metadata, {name: (entry["shape"], body[slice(*entry["data_offsets"])]) for name, entry in header.items()}


def with_checksum(content):
    """A model file that was edited, with its checksum mended."""
    before, after = content.split(b"crc32:", 1)
    return before + b"crc32:%08x" % zlib.crc32(before + b"crc32:00000000" + after[8:]) + after[8:]


def arrays(folder, prefix):
    tensors = read_safetensors(folder / "checkpoint.safetensors")[1]
    return {name: array.array("f", content) for name, (_, content) in tensors.items() if name.startswith(prefix)}


def worst_error(actual, expected):
    """The largest relative error of any tensor."""
    return max(math.dist(actual[name], values) / math.hypot(*values) for name, values in expected.items())


class CommandTest(unittest.TestCase):
    """The tests of a class share one temporary folder."""

    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)

    @classmethod
    def fresh(cls, name="run"):
        """A path that does not exist yet."""
        return Path(tempfile.mkdtemp(dir=cls.folder)) / name

    @classmethod
    def preloading(cls, source, **more):
        """An environment in which that C file of this folder stands between the program and OpenCL."""
        library, source = cls.fresh("preloaded.so"), Path(__file__).with_name(source)
        subprocess.run(["cc", "-shared", "-fPIC", "-DCL_TARGET_OPENCL_VERSION=120", source, "-o", library], check=True)
        sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
        return os.environ | {"LD_PRELOAD": str(library), "ASAN_OPTIONS": sanitizer} | more

    @classmethod
    def write(cls, content, name="text"):
        path = cls.fresh(name)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    @classmethod
    def corpus(cls, pairs, prefix="--"):
        sources, targets = zip(*pairs, strict=True)
        return prefix + "src", cls.write(as_text(sources), "src"), prefix + "tgt", cls.write(as_text(targets), "tgt")

    @classmethod
    def train(cls, *flags, device=REFERENCE):
        out = cls.fresh()
        succeed("train", *TINY, *device, "--out", out, *flags)
        return out

    def assert_refused(self, arguments, *expected, stdin=""):
        """Exit 2, no results, and one line of error that holds each expected text."""
        result = run(*arguments, stdin=stdin)
        self.assertEqual((result.returncode, result.stdout), (2, ""), result.stderr)
        self.assertEqual(len(lines_of(result.stderr)), 1, result.stderr)
        for text in expected:
            self.assertIn(str(text), result.stderr)
