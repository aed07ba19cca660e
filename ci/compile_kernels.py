#!/usr/bin/env python3
"""Compiles the kernels for cards that are not at hand: the top of cl/ for AMD and a GTX 1080, cl/nvidia/ for sm_80."""

import argparse
import itertools
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Options = dict[str, tuple[int, ...]]
Defines = dict[str, int]

PORTABLE_TARGETS = ("gfx803", "gfx906", "gfx1030", "gfx1100", "sm_61")
PORTABLE_LOCAL_BYTES = 32768
LIBCLC = "/usr/lib/clc/nvptx64--nvidiacl.bc"
FLAG = (0, 1)
UNDEFINED_IF_OFF = ("UNPADDED", "WIDE_LOGITS")

# Values that the host gives each build option. A file gets the options that it names.
PORTABLE: Options = {
    **dict.fromkeys(("BACKWARD", "ALIGNED", "WITH_ABOVE", "ADDITIVE", "FROM_FLOAT", "TO_FLOAT", "X_FLOAT"), FLAG),
    "STACKED": FLAG,
    "UNPADDED": FLAG,
    "BF16": (0,),
    "CPU_SHAPES": (0,),
    "GROUP": (256,),
    "VECTOR": (1, 4),
    "CELL": (0, 1, 2, 3, 4),
    "SPAN": (16,),
    "MAX_LAYERS": (8,),
    "MAX_BEAM": (256,),
    "MAX_QUERIES": (8,),
}
BF16: Options = PORTABLE | {"BF16": (1,), "VECTOR": (1, 4, 8), "TRANSPOSE_A": (0,), "TRANSPOSE_B": (0,)}


def tile(m: int, n: int, k: int, warps: tuple[int, int, int], **others: tuple[int, ...]) -> Options:
    names = ("TILE_M", "TILE_N", "TILE_K", "WARPS_M", "WARPS_N", "WARPS_K", "STAGES", "GROUP")
    values = (m, n, k, *warps, 2, 32 * warps[0] * warps[1] * warps[2])
    return {name: (value,) for name, value in zip(names, values, strict=True)} | others


# Files whose options depend on each other, as a list of consistent choices.
SPECIAL: dict[str, list[Options]] = {
    "fused_step.cl": [{"VECTOR": (1,)}],
    **{name: [{"WIDE_LOGITS": FLAG}] for name in ("beam_offer.cl", "sample_step.cl")},
    "nvidia/gemm.cl": [
        # The host takes its tile of 128 x 128 only where it has more than the 48 KiB that sm_80 allows.
        tile(64, 64, 64, (2, 2, 1), VECTOR=(8,), TRANSPOSE_B=FLAG),
        tile(32, 32, 128, (1, 1, 4), VECTOR=(8,), TRANSPOSE_A=(1,)),
    ],
    "nvidia/gemm_join.cl": [{"VECTOR": (8,)}],
    "nvidia/tensor_step.cl": [
        tile(32, 64, 128, (1, 2, 4), VECTOR=(1, 2), CELL=(0, 1, 2), BACKWARD=(0,), WITH_ABOVE=(0,), TRANSPOSE_B=(1,)),
        tile(32, 16, 256, (1, 1, 8), VECTOR=(1, 2), CELL=(0, 1, 2), BACKWARD=(1,)),
    ],
    "nvidia/persistent.cl": [{"VECTOR": (2,), "CELL": (0, 1, 2), "BLOCKS": (1, 16)}],
}


def assemble(root: Path, name: str) -> str:
    """As src/device/sources.c does it: each file is included once."""
    guard = "INCLUDED_" + re.sub(r"\W", "_", name)
    lines = [f"#ifndef {guard}", f"#define {guard}", f'#line 1 "{name}"']
    for number, line in enumerate((root / name).read_text(encoding="utf-8").splitlines(), 1):
        included = re.match(r'#include "(.*)"', line)
        lines += [assemble(root, included[1]), f'#line {number + 1} "{name}"'] if included else [line]
    return "\n".join([*lines, "#endif"])


def variants(source: str, options: Options) -> list[Defines]:
    """Few choices of the source's options, in which every two values still meet."""
    names = [name for name in options if re.search(rf"\b{name}\b", source) and f"#define {name} " not in source]
    choices = [dict(zip(names, values, strict=True)) for values in itertools.product(*map(options.get, names))]
    pairs = [set(itertools.combinations_with_replacement(choice.items(), 2)) for choice in choices]
    missing, chosen = set().union(*pairs), []
    while missing:
        best = max(range(len(choices)), key=lambda index: len(pairs[index] & missing))
        missing -= pairs[best]
        chosen.append(choices[best])
    return chosen or [{}]


def target_flags(target: str) -> list[str]:
    if target.startswith("gfx"):
        return ["-target", "amdgcn-amd-amdhsa", f"-mcpu={target}", "-nogpulib"]
    inner = ("-target-feature", "+ptx75", "-mlink-builtin-bitcode", LIBCLC)
    # libclc lacks the native functions that NVIDIA's driver has.
    native = [f"-Dnative_{name}={name}" for name in ("exp", "log")]
    passed_on = [word for flag in inner for word in ("-Xclang", flag)]
    return ["-target", "nvptx64-unknown-nvidiacl", f"-march={target}", *passed_on, *native]


def find_fault(clang: str, source: str, defines: Defines, target: str) -> str:
    """Empty if the source compiles and keeps to the target's limits."""
    command = [clang, "-x", "cl", "-cl-std=CL1.2", "-O2", "-S", "-fno-crash-diagnostics", *target_flags(target)]
    command += ["-Wno-everything", "-Werror=undef"]  # an option that is missing above
    command += [f"-D{name}={value}" for name, value in defines.items() if value or name not in UNDEFINED_IF_OFF]
    built = subprocess.run([*command, "-o", "-", "-"], input=source, capture_output=True, text=True, check=False)
    if built.returncode != 0:
        return built.stderr or f"{clang} exited with {built.returncode}"
    if target.startswith("gfx"):
        sizes = [int(size) for size in re.findall(r"\.amdhsa_group_segment_fixed_size (\d+)", built.stdout)]
        if not sizes:
            return "it holds no kernel"
        return f"it takes {max(sizes)} bytes of local memory" if max(sizes) > PORTABLE_LOCAL_BYTES else ""
    if target == "sm_80" and shutil.which("ptxas"):  # clang passes inline PTX on unread
        command = ["ptxas", "-arch=sm_80", "-o", os.devnull, "-"]
        assembled = subprocess.run(command, input=built.stdout, capture_output=True, text=True, check=False)
        return assembled.stderr if assembled.returncode != 0 else ""
    return ""


def list_builds(root: Path, name: str, targets: list[str]) -> list[tuple[str, Defines, str]]:
    if not re.search(r"^KERNEL ", (root / name).read_text(encoding="utf-8"), re.MULTILINE):
        return []
    source = assemble(root, name)
    portable = "/" not in name
    wanted = [target for target in targets if (portable if target != "sm_80" else name != "fused_step.cl")]
    return [
        (name, defines, target)
        for target in wanted
        for special in SPECIAL.get(name, [{}])
        for defines in variants(source, (BF16 if target == "sm_80" else PORTABLE) | special)
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the kernel folder")
    parser.add_argument("--targets", nargs="+", default=[*PORTABLE_TARGETS, "sm_80"])
    parser.add_argument("--clang", default="clang-15")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    root = arguments.root
    names = [path.relative_to(root).as_posix() for path in sorted([*root.glob("*.cl"), *root.glob("nvidia/*.cl")])]
    builds = [build for name in names for build in list_builds(root, name, arguments.targets)]
    if not builds:
        parser.error(f"{root} holds no kernels")

    with ThreadPoolExecutor(arguments.jobs) as pool:
        faults = list(pool.map(lambda build: find_fault(arguments.clang, assemble(root, build[0]), *build[1:]), builds))
    for (name, defines, target), fault in zip(builds, faults, strict=True):
        if fault:
            print(f"{name} for {target} with {' '.join(f'{key}={value}' for key, value in defines.items())}: {fault}")
    print(f"{faults.count('')} of {len(builds)} builds of {len({build[0] for build in builds})} files pass")
    return 1 if any(faults) else 0


if __name__ == "__main__":
    sys.exit(main())
