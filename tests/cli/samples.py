"""Generated inputs for the corpus tools."""

import random
import struct

from harness import as_text

SYLLABLES = {"north": ["ka", "ko", "ri", "tö"], "south": ["mi", "la", "ri", "se"], "süd-ost": ["ka", "wu", "se", "zy"]}


def labelled_lines(count, seed=0):
    """(label, text) in three made-up languages that share some syllables. The first is the commonest."""
    generator = random.Random(seed)
    rows = []
    for index in range(count):
        label = list(SYLLABLES)[index % 4 % 3]
        words = ("".join(generator.choices(SYLLABLES[label], k=3)) for _ in range(generator.randint(2, 12)))
        rows.append((label, " ".join(words)))
    return rows


def blobs(count, width, k, spread, seed=0):
    """Point i lies round centre i % k. Coordinates are multiples of 1/64, so text and floats hold them exactly."""
    generator = random.Random(seed)
    centres = [[generator.gauss(0, 1) for _ in range(width)] for _ in range(k)]
    return [[round(64 * generator.gauss(x, spread)) / 64 for x in centres[i % k]] for i in range(count)]


def tab_separated(rows):
    return as_text("\t".join(map(str, row)) for row in rows)


def npy(rows, kind="f", by_columns=False):
    """What numpy.save writes. The kind is a format character of `struct`."""
    name = {"f": "<f4", "d": "<f8", "q": "<i8"}[kind]
    header = str({"descr": name, "fortran_order": by_columns, "shape": (len(rows), len(rows[0]))}).ljust(117) + "\n"
    values = [value for row in (zip(*rows, strict=True) if by_columns else rows) for value in row]
    return b"\x93NUMPY\1\0" + struct.pack(f"<H{len(header)}s{len(values)}{kind}", len(header), header.encode(), *values)
