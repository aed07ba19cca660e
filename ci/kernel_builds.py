"""The builds of the kernel files that ci/compile_kernels.py tries: see docs/kernel-checks.md."""

import itertools
import re
import subprocess
import sys
from pathlib import Path

Options = dict[str, tuple[int, ...]]
Defines = dict[str, int]
DefineItems = tuple[tuple[str, int], ...]


def cell_rows() -> dict[str, Defines]:
    """By the option that picks it, the traits that the host gives each cell of its own table."""
    source = Path(__file__).parents[1] / "src/ops/cell.h"
    rows = re.findall(r"^ +(GATED|PLAIN)\((\w+), (.*)\)", source.read_text(encoding="utf-8"), re.M)
    if not rows:
        sys.exit(f"{source} holds no cells")
    return {
        f"CELL_{kind}": {
            "GATES": int(re.findall(r"\.gates = (\d+)", traits)[0]),
            "SPLIT_GATE": int(".split_gate = true" in traits),
            "SAVES_SLOTS": int(family == "GATED"),
        }
        for family, kind, traits in rows
    }


CELL_ROWS = cell_rows()
# A file that names any of these options gets all those of one cell.
CELLS: list[Defines] = [dict.fromkeys(CELL_ROWS, 0) | {name: 1} | traits for name, traits in CELL_ROWS.items()]

FLAG = (0, 1)
UNDEFINED_IF_OFF = ("PRIMED", "UNPADDED", "WIDE_LOGITS", *CELL_ROWS)

# Values that the host gives each build option. A file gets the options that it names.
PORTABLE: Options = {
    **dict.fromkeys(("BACKWARD", "ALIGNED", "WITH_LINK", "ADDITIVE", "FROM_FLOAT", "TO_FLOAT", "X_FLOAT"), FLAG),
    "PRIMED": FLAG,
    "STACKED": FLAG,
    "UNPADDED": FLAG,
    "WIDE_LOGITS": (0,),
    "BF16": (0,),
    "CPU_SHAPES": (0,),
    "GROUP": (256,),
    "VECTOR": (1, 4),
    "SPAN": (16,),
    "MAX_LAYERS": (8,),
    "MAX_BEAM": (256,),
    "MAX_QUERIES": (8,),
}
BF16: Options = PORTABLE | {"BF16": (1,), "VECTOR": (1, 4, 8)}


def float_tiles() -> list[Options]:
    """The tiles of cl/tile.cl, from the host's own table."""
    source = Path(__file__).parents[1] / "src/ops/opencl/portable/tile.c"
    rows = re.findall(r"\{(\d+), (\d+), (\d+), (\d+), (\d+), \d+\}", source.read_text(encoding="utf-8"))
    if not rows:
        sys.exit(f"{source} holds no tiles")
    names = ("TILE_M", "TILE_N", "TILE_K", "ITEM_M", "ITEM_N")
    return [{name: (int(value),) for name, value in zip(names, row, strict=True)} for row in rows]


NN: Options = {"TRANSPOSE_A": (0,), "TRANSPOSE_B": (0,)}
NT: Options = NN | {"TRANSPOSE_B": (1,)}
TN: Options = NN | {"TRANSPOSE_A": (1,)}

# Files with values of their own. Where options depend on each other, as a tile's do, list each consistent choice.
SPECIAL: dict[str, list[Options]] = {
    "fused_step.cl": [
        *(tile | NT | {"VECTOR": (1,), "BACKWARD": (0,)} for tile in float_tiles()),
        *(tile | NN | {"VECTOR": (1,), "BACKWARD": (1,)} for tile in float_tiles()),
    ],
    "small_product.cl": [tile | layout for tile in float_tiles() for layout in (NN, NT, TN)],
    "column_sum.cl": [{"SPAN": (2,)}],
    "held_cross_entropy.cl": [{"HELD_CLASSES": (4096, 8192)}],
    "track.cl": [{"GROUP": (8, 256), "VECTOR": (1,), "CLASSES": (4,), "GAIN": (2,)}],
    "norm.cl": [{"GROUP": (64,)}],
    "residual_norm.cl": [{"GROUP": (64,), "PART_ROWS": (16,)}],
    "multi_head.cl": [{"GROUP": (128,), "VECTOR": (1, 4), "TILE": (32,), "SPAN": (64,)}],
    "attention_peaks.cl": [{"GROUP": (32,), "VECTOR": (1,)}],
    **{name: [{"GROUP": (32,), "VECTOR": (1,)}] for name in ("block_repeats.cl", "transition.cl")},
    **{name: [{"WIDE_LOGITS": FLAG}] for name in ("beam_offer.cl", "beam_select.cl", "sample_step.cl")},
}
FP32_ONLY = ("fused_step.cl", "pack.cl", "small_product.cl")

# The values that a run with the default flags keeps to. Such builds are all tried, and may not spill.
DEFAULT_RUN: Defines = {"CELL_LSTM": 1, "STACKED": 0}


def assemble(root: Path, name: str) -> str:
    """As src/device/sources.c does it: each file is included once."""
    guard = "INCLUDED_" + re.sub(r"\W", "_", name)
    lines = [f"#ifndef {guard}", f"#define {guard}", f'#line 1 "{name}"']
    for number, line in enumerate((root / name).read_text(encoding="utf-8").splitlines(), 1):
        included = re.match(r'#include "(.*)"', line)
        lines += [assemble(root, included[1]), f'#line {number + 1} "{name}"'] if included else [line]
    return "\n".join([*lines, "#endif"])


def kernel_files(root: Path, pattern: str) -> list[str]:
    paths = [path for path in root.glob(pattern) if re.search(r"^KERNEL ", path.read_text(encoding="utf-8"), re.M)]
    return sorted(path.relative_to(root).as_posix() for path in paths)


def as_options(defines: Defines) -> list[str]:
    return [f"{name}={value}" for name, value in defines.items() if value or name not in UNDEFINED_IF_OFF]


def in_default_run(defines: Defines) -> bool:
    return all(defines.get(name, value) == value for name, value in DEFAULT_RUN.items())


def pairs_of(defines: Defines) -> set[DefineItems]:
    return set(itertools.combinations_with_replacement(defines.items(), 2))


def cover(choices: list[Defines], chosen: list[Defines]) -> list[Defines]:
    """`chosen`, and few more of the choices, so that every two values that meet in the choices still do."""
    pairs = [pairs_of(choice) for choice in choices]
    missing, more = set().union(*pairs).difference(*map(pairs_of, chosen)), []
    while missing:
        best = max(range(len(choices)), key=lambda index: len(pairs[index] & missing))
        missing -= pairs[best]
        more.append(choices[best])
    return chosen + more


def table_builds(root: Path, name: str, options: Options, forced: Options) -> list[Defines]:
    """Of a file at the top of cl/."""
    source = re.sub(r"//.*", "", assemble(root, name))
    words, defined = set(re.findall(r"\w+", source)), set(re.findall(r"#\s*define (\w+)", source))
    with_default = set(re.findall(r"#ifndef (\w+)\s+#define \1\b", source))
    named = (words - defined) | with_default
    # The compiler objects to any other use of an option that has no value.
    asked = set(re.findall(r"(?:#\s*ifn?def|\bdefined)[\s(]+(\w+)", source)) - defined
    builds = []
    for special in SPECIAL.get(name, [{}]):
        values = options | special | forced
        if unknown := asked - values.keys() - CELL_ROWS.keys():
            sys.exit(f"{name} has options that {Path(__file__).name} lacks: {' '.join(sorted(unknown))}")
        if unused := special.keys() - named:
            sys.exit(f"{name} lacks options that {Path(__file__).name} gives it: {' '.join(sorted(unused))}")
        names = [option for option in values if option in named]
        choices = [dict(zip(names, choice, strict=True)) for choice in itertools.product(*map(values.get, names))]
        if named & CELLS[0].keys():
            choices = [cell | choice for cell in CELLS for choice in choices]
            choices = [choice for choice in choices if choice["CELL_LSTM"] or not choice.get("STACKED")]  # a Stack-LSTM
        exhaustive = [choice for choice in choices if in_default_run(choice) and not choice.get("BF16")]
        builds += [choice for choice in cover(choices, exhaustive) if choice not in builds]
    return builds


def host_builds(build_folder: Path, capability: str) -> dict[str, dict[DefineItems, int]]:
    """By file, what the host's own code builds for such an NVIDIA card, and the least local_kib at which it does."""
    program = build_folder / "tests" / "list_builds"
    if not program.exists():
        sys.exit(f"there is no {program}: build the target list_builds, with -DCLSEQ_TESTS=ON")
    builds: dict[str, dict[DefineItems, int]] = {}
    listing = subprocess.run([program, capability], stdout=subprocess.PIPE, text=True, check=True).stdout
    for line in listing.splitlines():  # in falling order of local_kib
        local_kib, name, options = line.split(maxsplit=2)
        defines = tuple((option, int(value)) for option, value in re.findall(r"-D(\w+)=(\d+)", options))
        builds.setdefault(name, {})[defines] = int(local_kib)
    return builds
