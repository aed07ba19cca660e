"""The memory plan: smaller slices where a batch does not fit, and a refusal at start where nothing does."""

import re
import unittest

from harness import REFERENCE, TINY, CommandTest, read_log, reversed_numbers, run, succeed, translate

MODEL = ("--batch", "400", "--width", "64", "--max-steps", "3", "--dropout", "0.2", "--consistency", "1")


class MemoryPlan(CommandTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.pairs = reversed_numbers(500)
        cls.files = cls.corpus(cls.pairs)

    def planned(self, *flags, out=None):
        """The run folder, the MiB that it holds, and the target tokens of a slice."""
        out = out or self.fresh()
        notes = succeed("train", *TINY, *MODEL, *self.files, "--out", out, *flags).stderr
        plan = re.search(r"memory: (\d+) of \d+ MiB.*slices of up to \d+ \+ (\d+) tokens", notes)
        return out, int(plan[1]), int(plan[2])

    def test_a_small_device_takes_more_slices_to_the_same_update(self):
        for device in (REFERENCE, ("--precision", "fp32")):
            with self.subTest(device=device):
                whole, whole_memory, whole_slice = self.planned(*device)
                sliced, memory, slice_tokens = self.planned(*device, "--memory-limit", "8")
                self.assertLess(4 * slice_tokens, whole_slice)
                self.assertLess(memory, whole_memory)
                for ours, theirs in zip(read_log(sliced, "train"), read_log(whole, "train"), strict=True):
                    self.assertAlmostEqual(ours["gradient_norm"] / theirs["gradient_norm"], 1, delta=1e-5)
                    self.assertAlmostEqual(ours["loss"] / theirs["loss"], 1, delta=1e-5)

    def test_other_slices_are_a_change_of_plan(self):
        out = self.planned(*REFERENCE)[0]
        resumed = succeed("train", "--out", out, "--resume", "--max-steps", "4", *REFERENCE, "--memory-limit", "8")
        self.assertIn("the plan has changed", resumed.stderr)

    def test_what_cannot_fit_is_refused_at_start_with_the_sizes(self):
        long_pair = self.corpus([*self.pairs, *[(f"one {'two ' * 240}{i}", "eins " * 240) for i in range(3)]])
        wide = *self.files, "--width", "512"
        for flags, told in ((wide, "cannot hold another"), (long_pair, "one pair of 243 .* a lower --max-length")):
            out = self.fresh()
            result = run("train", *TINY, *MODEL, *flags, "--out", out, *REFERENCE, "--memory-limit", "6")
            self.assertEqual(result.returncode, 1, result.stderr)
            self.assertRegex(result.stderr, told)
            self.assertFalse((out / "checkpoint.safetensors").exists())

    def test_translation_takes_smaller_batches(self):
        model = self.planned(*REFERENCE)[0]
        sources = [source for source, _ in self.pairs]
        self.assertEqual(translate(model, sources, "--memory-limit", "3"), translate(model, sources))


if __name__ == "__main__":
    unittest.main()
