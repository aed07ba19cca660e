"""ci/compile_kernels.py fails the kernels that it should. `ci/portability compile` runs this, with its compilers."""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "ci" / "compile_kernels.py"
CLANG = shutil.which("clang-15") or shutil.which("clang-19")
COMMON = "#define KERNEL kernel __attribute__((reqd_work_group_size(256, 1, 1))) void\n"
# More values alive at once than any card has registers.
CROWDED = """
volatile global int16 *y = (global int16 *)x + get_local_id(0);
int16 kept[17];
_Pragma("unroll") for (int i = 0; i < 17; i++) kept[i] = y[i];
_Pragma("unroll") for (int i = 0; i < 17; i++) y[i] = kept[16 - i];
"""
TILE = "volatile local char tile[BYTES] __attribute__((aligned(128))); tile[*x] = 1; *x = tile[x[1]];"


def compile_kernel(body, *flags, name="one.cl", host_lists=""):
    with tempfile.TemporaryDirectory() as folder:
        for inner in "nvidia", "tests":
            Path(folder, inner).mkdir()
        Path(folder, "common.cl").write_text(COMMON)
        Path(folder, name).write_text(f'#include "common.cl"\nKERNEL one(global int *x) {{\n{body}\n}}\n')
        lister = Path(folder, "tests", "list_builds")
        lister.write_text(f"#!/bin/sh\necho '{host_lists}'\n")
        lister.chmod(0o700)
        command = [sys.executable, SCRIPT, folder, "--clang", CLANG, "--build", folder, "--targets", "gfx803", *flags]
        return subprocess.run(command, capture_output=True, text=True)


class CompileKernels(unittest.TestCase):
    def assert_fails(self, result, text):
        self.assertNotEqual(result.returncode, 0)
        self.assertIn(text, result.stdout + result.stderr)

    def test_passes_a_sound_kernel(self):
        result = compile_kernel("*x = VECTOR;")
        self.assertEqual((result.returncode, result.stdout), (0, "2 of 2 builds of 1 files pass\n"))

    def test_reaches_every_pair_of_options(self):
        self.assert_fails(compile_kernel("#if defined(CELL_RELU) && BACKWARD\n*x = absent;\n#endif"), "one.cl:4")

    def test_refuses_an_option_that_it_does_not_know(self):
        for body in "#if NOVEL\n#endif", "#ifdef NOVEL\n#endif", "#if defined(NOVEL)\n#endif", "*x = NOVEL;":
            self.assert_fails(compile_kernel(body), "NOVEL")
        self.assert_fails(compile_kernel("", "--define", "NOVEL=1"), "NOVEL")
        self.assert_fails(compile_kernel("", "--only", "one.cl", "other.cl"), "other.cl")

    def test_refuses_too_much_local_memory(self):
        self.assert_fails(compile_kernel(TILE, "--define", "BYTES=32769"), "32769 bytes of local memory")

    def test_refuses_spills_in_a_default_run_alone(self):
        self.assert_fails(compile_kernel(f"#ifdef CELL_LSTM\n{CROWDED}\n#endif"), "SAVES_SLOTS=1: one spills")
        result = compile_kernel(f"#ifdef CELL_GRU\n{CROWDED}\n#endif", "--verbose")
        self.assertEqual(result.returncode, 0)
        self.assertRegex(
            result.stdout, r"one +gfx803 +\d+ registers +[1-9]\d*\+\d+ +spilled .* CELL_GRU=1 GATES=3 SPLIT_GATE=1"
        )

    def test_built_in_functions_cost_no_stack(self):
        result = compile_kernel("barrier(CLK_LOCAL_MEM_FENCE); x[get_local_id(0)] = exp((float)*x);", "--verbose")
        self.assertRegex(result.stdout, r" 0 B private")

    def test_counts_what_nvidias_driver_adds(self):
        def declare(size, local_kib):
            listed = f"{local_kib} nvidia/one.cl -DBYTES={size}"
            return compile_kernel(TILE, "--targets", "sm_86", name="nvidia/one.cl", host_lists=listed)

        self.assertEqual(declare(49024, 48).returncode, 0)
        self.assert_fails(declare(49152, 48), "too much shared data")
        self.assert_fails(declare(24576, 24), "24704 bytes of local memory")

    def test_refuses_a_tensor_core_file_that_the_host_does_not_list(self):
        result = compile_kernel("", "--targets", "sm_86", name="nvidia/one.cl", host_lists="48 nvidia/other.cl -DA=1")
        self.assert_fails(result, "does not reach nvidia/one.cl")


if __name__ == "__main__":
    if not CLANG or not Path("/usr/lib/clc/amdgcn--amdhsa.bc").exists():
        sys.exit("this test needs libclc, and clang 15 or 19: run `ci/install portability`")
    unittest.main()
