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
    "io/formats/npy.c": '#include "io/table/row.h"\n#include "io/text/lines.h"\n',
    "seq2seq/model.c": '#include "seq2seq/model.h"\n#include "seq2seq/network/network.h"\n',
    "seq2seq/network/layers.h": '#include "nn/recurrent.h"\nTensor hidden, cell;\n',
    "seq2seq/decode/map.c": '// a cell\nfloat *cells = family->attention(f, "hidden");\nbool cancelled;\n',
    "train/parallel/shares.c": '#include "train/sampler.h"\n',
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
            ("io/text/a.c", '#include "io/table/row.h"', "io/table/ is not below io/text/"),
            ("io/table/a.c", '#include "io/tokenizer/spm.h"', "io/tokenizer/ is not below io/table/"),
            ("cli/a.c", '#include "cli/usage/help.h"', "cli/usage/ is not below cli/*"),
            ("jobs/tune/a.c", '#include "jobs/tune.h"', "jobs/* is not below jobs/tune/"),
            ("train/parallel/a.c", '#include "train/trainer.h"', "train/trainer is not below train/parallel/"),
            ("seq2seq/text/a.c", '#include "seq2seq/decode/a.h"', "seq2seq/decode/ is not below seq2seq/text/"),
            ("seq2seq/text/a.c", '#include "seq2seq/network/a.h"', "seq2seq/network/ is not below seq2seq/text/"),
            ("seq2seq/network/a.c", '#include "seq2seq/model.h"', "seq2seq/model is not below seq2seq/network/"),
            ("seq2seq/text/a.c", '#include "ops/ops.h"', "ops/ops.h brings a device"),
            ("seq2seq/network/a.c", '#include "seq2seq/network/stack/a.h"', "seq2seq/network/stack/ is not below"),
            ("seq2seq/decode/a.c", '#include "seq2seq/network/stack/a.h"', "seq2seq/network/stack/a.h shows a"),
            ("seq2seq/decode/a.c", '#include "seq2seq/network/layers.h"', "seq2seq/network/layers.h shows a"),
            ("seq2seq/decode/a.c", "f(layer->final_hidden);", "final_hidden names a network's insides"),
            ("seq2seq/model.c", "int kind = CELL_GRU;", "CELL_GRU names a network's insides"),
            ("seq2seq/training/a.h", "AttentionMemory kept;", "AttentionMemory names a network's insides"),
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

    def test_an_unknown_folder_or_a_fourth_door_fails(self):
        for name in ["misc/a.c", "io/misc/a.c", "cli/misc/a.c", "seq2seq/a.h"]:
            with self.subTest(name):
                result = check(SOUND | {name: ""})
                self.assertEqual(result.returncode, 1)
                self.assertIn(f"{name} has no place", result.stdout)

    def test_an_empty_tree_fails(self):
        self.assertEqual(check({}).returncode, 2)


if __name__ == "__main__":
    unittest.main()
