"""The layering check passes a sound tree, and finds each kind of fault."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECK = Path(__file__).resolve().parents[2] / "ci" / "check_layers.py"
SOUND = {
    "base/status.h": '// never exit(1)\n/* #include "cli/main.h"\n */ const char *text = "printf(stderr)";\n',
    "base/text.c": '#include "status.h"\nvoid f(void) { snprintf(a, 1, b); fprintf(file, c); job->exit(); }\n',
    "device/context.h": '#include <CL/cl.h>\n#include "device/context.h"\n',
    "device/catalog.h": '#include "base/status.h"\n',
    "ops/opencl/gemm.c": '#include "device/context.h"\n#include <clblast_c.h>\n',
    "cli/main.h": '#include "device/catalog.h"\nvoid f(void) { printf("a"); exit(1); }\n',
}


def check(files):
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return subprocess.run([sys.executable, CHECK, folder], capture_output=True, text=True)


class Layers(unittest.TestCase):
    def test_a_sound_tree_passes(self):
        result = check(SOUND)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_each_fault_is_found(self):
        for name, line, complaint in [
            ("io/a.c", '#include "device/catalog.h"', "device/ is not below io/"),
            ("io/a.c", '#include "../cli/main.h"', "cli/ is not below io/"),
            ("image/a.c", '#include "parser/stack.h"', "parser/ is not below image/"),
            ("nn/a.c", "#include <CL/cl.h>", "CL/cl.h shows OpenCL"),
            ("ops/reference/a.c", "#include <clblast_c.h>", "clblast_c.h shows OpenCL"),
            ("cli/a.c", '#include "device/context.h"', "device/context.h shows OpenCL"),
            ("nn/a.c", 'char quote = \'"\'; printf("a");', "printf: only cli/"),
            ("nn/a.h", 'fputs("a", stderr);', "stderr: only cli/"),
            ("io/a.cc", "std::cerr << 1;", "std::cerr: only cli/"),
            ("api/a.c", "exit (1);", "exit: only cli/"),
        ]:
            with self.subTest(line):
                result = check(SOUND | {name: f"/* two\nlines */\n{line}\n"})
                self.assertEqual(result.returncode, 1)
                self.assertIn(f"{name}:3: {complaint}", result.stdout)

    def test_an_unknown_folder_fails(self):
        result = check(SOUND | {"misc/a.c": ""})
        self.assertEqual(result.returncode, 1)
        self.assertIn("misc has no place", result.stdout)

    def test_an_empty_tree_fails(self):
        self.assertEqual(check({}).returncode, 2)


if __name__ == "__main__":
    unittest.main()
