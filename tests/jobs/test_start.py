"""The check at start and `clseq tune`, as a user meets them. A faulty compiler breaks chosen kernels."""

import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import CLSEQ, REFERENCE, CommandTest, reversed_numbers, run

POCL = ("--platform", "pocl")


class Start(CommandTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.files = cls.corpus(reversed_numbers(20))
        cls.model = cls.train(*cls.files, "--max-steps", 20)
        cls.compiler = cls.preloading("faulty_compiler.c")

    def setUp(self):
        self.cache = self.fresh("cache")

    def clseq(self, *arguments, **variables):
        kernels = Path(os.environ["XDG_CACHE_HOME"], "pocl", "kcache")
        return run(*arguments, env=os.environ | {"XDG_CACHE_HOME": self.cache, "POCL_CACHE_DIR": kernels} | variables)

    def breaking(self, name):
        return {key: self.compiler[key] for key in ("LD_PRELOAD", "ASAN_OPTIONS")} | {"CLSEQ_BREAK": name}

    def assert_scores_rightly(self, *flags, **variables):
        """Returns standard error."""
        score = ("score", "--model", self.model, *self.files)
        result = self.clseq(*score, *POCL, *flags, **variables)
        self.assertEqual(result.returncode, 0, result.stderr)
        for found, expected in zip(result.stdout.split(), self.clseq(*score, *REFERENCE).stdout.split(), strict=True):
            self.assertAlmostEqual(float(found), float(expected), places=3)
        return result.stderr

    def passes(self):
        return {path.name: path.stat().st_mtime_ns for path in self.cache.glob("clseq/*.verified")}

    def test_a_pass_is_remembered_for_its_plan(self):
        self.assertNotIn("warning", self.assert_scores_rightly())
        first = self.passes()
        self.assertEqual(len(first), 1)
        self.assert_scores_rightly()
        self.assertEqual(self.passes(), first)
        self.assert_scores_rightly(CLSEQ_TUNING="wavefront_limit=1")
        self.assertEqual(len(self.passes()), 2)

    def test_another_clblast_is_checked_again(self):
        libraries = subprocess.run(["ldd", CLSEQ], capture_output=True, text=True, check=True).stdout
        folder = self.fresh("libraries")
        folder.mkdir()
        copy = Path(shutil.copy(re.search(r"=> (\S*libclblast\S*)", libraries)[1], folder))
        search_path = f"{folder}:{os.environ.get('LD_LIBRARY_PATH', '')}"
        for date, passes in (1e9, 1), (1e9, 1), (2e9, 2):
            os.utime(copy, (date, date))
            self.assert_scores_rightly(LD_LIBRARY_PATH=search_path)
            self.assertEqual(len(self.passes()), passes)

    def test_clblasts_compiler_errors_go_to_standard_error(self):
        check = ("check", "--filter", "gemm/ragged-linear", *POCL, "--kernels", "portable")
        result = self.clseq(*check, **self.breaking("XgemmBody"))
        self.assertIn("0 passed, 1 failed", result.stdout)
        self.assertNotIn("OpenCL compiler error", result.stdout)
        self.assertIn("OpenCL compiler error", result.stderr)

    def test_a_tuned_kernel_that_does_not_build_gives_way(self):
        broken = self.breaking("cpu_gemm")
        told = self.assert_scores_rightly(**broken)
        self.assertRegex(told, "warning: using the portable kernels, .*cpu/gemm.cl.*CL_BUILD_PROGRAM_FAILURE\n")
        checked = self.clseq("check", "--filter", "gemm/one", *POCL, **broken)
        self.assertEqual(checked.returncode, 1)
        self.assertIn("0 passed, 1 failed", checked.stdout)

    def test_a_recurrent_kernel_that_fails_only_later_gives_way(self):
        for flags, kernel in ((), "cpu_steps"), (("--kernels", "portable"), "fused_forward"):
            with self.subTest(kernel):
                self.assert_scores_rightly(*flags)  # the check at start is remembered
                broken = self.breaking(kernel)
                told = self.assert_scores_rightly(*flags, **broken)
                self.assertRegex(told, "warning: using plainer recurrent kernels: .*CL_BUILD_PROGRAM_FAILURE\n")
                checked = self.clseq("check", "--filter", "recurrent/lstm-32-decoder", *POCL, *flags, **broken)
                self.assertIn("0 passed, 1 failed", checked.stdout)

    def test_a_product_kernel_that_fails_only_later_gives_way(self):
        self.assert_scores_rightly("--kernels", "portable")
        told = self.assert_scores_rightly("--kernels", "portable", **self.breaking("small_product"))
        self.assertRegex(told, "warning: using plainer product kernels: .*CL_BUILD_PROGRAM_FAILURE\n")

    def test_wrong_clblast_parameters_give_way(self):
        told = self.assert_scores_rightly(
            "--kernels",
            "portable",
            CLSEQ_TUNING="GEMMK=1,KREG=1,KWG=1,KWI=1,VWN=1,NWG=32,MWG=32,STRM=0,STRN=1,SA=0,SB=0",
        )
        self.assertRegex(told, "warning: using .* CLBlast's own parameters, .*of a product .* is wrong")

    def test_a_device_that_nothing_suits_is_refused(self):
        result = self.clseq("score", "--model", self.model, *self.files, *POCL, **self.breaking("int"))
        self.assertEqual((result.returncode, result.stdout, self.passes()), (1, "", {}))
        self.assertIn("fails the check at start even with the plainest", result.stderr)

    def test_tune_without_time_changes_nothing(self):
        result = self.clseq("tune", "--seconds", 0, *POCL)
        self.assertRegex(result.stdout, "^candidates tried: 0, until time ran out.*\n(.* ms a step .*\n)+nothing")
        self.assertEqual(self.clseq("tune", "--forget", *POCL).stdout, "there was no saved tuning\n")

    def test_tune_refuses_what_it_cannot_do(self):
        self.assert_refused(("tune", *REFERENCE), "nothing to tune")
        result = self.clseq("tune", CLSEQ_TUNING="wavefront_limit=1")
        self.assertEqual(result.returncode, 2)
        self.assertIn("CLSEQ_TUNING", result.stderr)


if __name__ == "__main__":
    unittest.main()
