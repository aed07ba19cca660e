"""ci/compile_kernels.py fails the kernels that it should."""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "ci" / "compile_kernels.py"


def compile_kernel(body):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "common.cl").write_text("#define KERNEL kernel void\n")
        Path(folder, "one.cl").write_text(f'#include "common.cl"\nKERNEL one(global int *x) {{\n{body}\n}}\n')
        return subprocess.run([sys.executable, SCRIPT, folder, "--targets", "gfx803"], capture_output=True, text=True)


class CompileKernels(unittest.TestCase):
    def assert_fails(self, body, text):
        result = compile_kernel(body)
        self.assertEqual(result.returncode, 1)
        self.assertIn(text, result.stdout)

    def test_passes_a_sound_kernel(self):
        result = compile_kernel("*x = VECTOR;")
        self.assertEqual((result.returncode, result.stdout), (0, "2 of 2 builds of 1 files pass\n"))

    def test_reaches_every_pair_of_options(self):
        self.assert_fails("#if CELL == 3 && BACKWARD\n*x = absent;\n#endif", "one.cl:4")

    def test_refuses_an_option_that_it_does_not_know(self):
        self.assert_fails("#if NOVEL\n#endif", "NOVEL")

    def test_refuses_too_much_local_memory(self):
        self.assert_fails("volatile local int many[8193]; *x = many[*x];", "32772 bytes of local memory")


if __name__ == "__main__":
    if not shutil.which("clang-15"):
        print("skipped: there is no clang-15")
        sys.exit(77)
    unittest.main()
