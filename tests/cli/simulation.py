"""Runs the program on the simulated cards of tests/cards."""

import os
from pathlib import Path

USUAL_NAMES = {
    "gtx1080": "NVIDIA GeForce GTX 1080",
    "rtx2060": "GeForce RTX 2060",
    "rtx3060": "NVIDIA GeForce RTX 3060",
    "rx580": "AMD Radeon RX 580 Series",
    "rx7900": "Radeon RX 7900 XTX",
    "a770": "Intel(R) Arc(TM) A770 Graphics",
}


def with_cards(*keys):
    """The environment of a machine that has these cards and a CPU."""
    return os.environ | {
        "CLSEQ_CARDS": " ".join(keys),
        "LD_PRELOAD": str(Path(os.environ["CLSEQ_BUILD"], "tests", "libsimulated_cards.so")),
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        "OCL_ICD_VENDORS": "pocl.icd",
    }
