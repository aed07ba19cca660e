"""Generated images, as IDX files."""

import random
import struct

TYPES = {"B": 0x08, "b": 0x09, "h": 0x0B, "i": 0x0C, "f": 0x0D, "d": 0x0E}


def idx(shape, values, kind="B"):
    header = struct.pack(f">xxBB{len(shape)}I", TYPES[kind], len(shape), *shape)
    return header + struct.pack(f">{len(values)}{kind}", *values)


def strokes(count, height=7, width=9, channels=1, seed=0):
    """Pixels and labels. Each image is noise with a stroke anywhere in its last channel: level, upright or slanting."""
    generator = random.Random(seed)
    pixels, labels = [], [i % 3 for i in range(count)]
    for label in labels:
        image = [generator.randrange(40) for _ in range(height * width * channels)]
        y, x = generator.randrange(height - 3), generator.randrange(width - 3)
        down, across = ((0, 1), (1, 0), (1, 1))[label]
        for i in range(4):
            image[((y + i * down) * width + x + i * across + 1) * channels - 1] = 120
        pixels += image
    return pixels, labels


def stroke_flags(test, count, prefix="--", seed=0):
    """Writes a pair of files in the folder of a CommandTest."""
    pixels, labels = strokes(count, seed=seed)
    images = test.write(idx((count, 7, 9), pixels), "images")
    return prefix + "images", images, prefix + "labels", test.write(idx((count,), labels), "labels")
