"""What a resumed run remembers without being told again."""

import subprocess
import unittest

from harness import REFERENCE, TIMEOUT, CommandTest, command, read_log, reversed_numbers, succeed


class Resuming(CommandTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        pairs = reversed_numbers(120)
        cls.files, cls.validation = cls.corpus(pairs[20:]), cls.corpus(pairs[:20], "--valid-")

    def test_a_longer_run_is_remembered_after_a_kill(self):
        out = self.train(*self.files, "--max-steps", "4", "--valid-every", "4")
        longer = command("train", "--out", out, "--resume", "--max-steps", "600", "--patience", "0", *REFERENCE)
        with subprocess.Popen(longer, stderr=subprocess.PIPE, encoding="utf-8") as process:
            next(line for line in process.stderr if "validation: loss" in line)
            process.kill()
            self.assertNotEqual(process.wait(TIMEOUT), 0)
        succeed("train", "--out", out, "--resume", "--valid-every", "600", *REFERENCE)
        self.assertEqual(read_log(out, "train")[-1]["step"], 600)

    def test_naming_the_corpus_again_keeps_the_validation_set(self):
        out = self.train(*self.files, *self.validation, "--max-steps", "2")
        notes = succeed("train", *self.files, "--out", out, "--resume", "--max-steps", "4", *REFERENCE).stderr
        self.assertIn("validation: 20 pairs", notes)

    def test_a_folder_without_a_run_is_named(self):
        out = self.fresh("typo")
        self.assert_refused(("train", "--out", out, "--resume", *REFERENCE), out, "holds no run")


if __name__ == "__main__":
    unittest.main()
