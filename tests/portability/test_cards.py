"""Each simulated card passes the check at start with its own parameters, and learns within its limits."""

import unittest

from harness import REFERENCE, TINY, CommandTest, arrays, read_log, reversed_numbers, run, worst_error
from simulation import USUAL_NAMES, with_cards

SETTINGS = (*TINY, "--layers", 2, "--max-steps", 100)


class Cards(CommandTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.files = cls.corpus(reversed_numbers(400, shortest=2, longest=3))
        cls.expected = cls.losses(cls.train(*SETTINGS, *cls.files, device=REFERENCE))

    @staticmethod
    def losses(folder):
        return [record["loss"] for record in read_log(folder, "train")]

    def assert_trains(self, card, *flags):
        out = self.fresh()
        result = run("train", *SETTINGS, *self.files, "--out", out, *flags, env=with_cards(card))
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn(f"device: {USUAL_NAMES[card]} (", result.stderr)
        self.assertNotIn("warning", result.stderr)
        self.assertIn("fp32, portable kernels", read_log(out, "start")[0]["plan"])
        losses = self.losses(out)
        self.assertAlmostEqual(losses[0], self.expected[0], delta=0.01)
        self.assertLess(losses[-1], losses[0] / 2)

    def test_gtx_1080(self):
        self.assert_trains("gtx1080")

    def test_rtx_2060(self):
        self.assert_trains("rtx2060")

    def test_rtx_3060(self):
        """PoCL cannot build the bf16 kernels that this card would take."""
        self.assert_trains("rtx3060", "--precision", "fp32")

    def test_rx_580(self):
        self.assert_trains("rx580")

    def test_rx_7900(self):
        self.assert_trains("rx7900")

    def test_arc_a770(self):
        self.assert_trains("a770")

    def test_blocks_on_the_card_with_the_smallest_groups(self):
        flags = *self.files, "--architecture", "blocks", "--layers", 2, "--width", 64, "--max-steps", 1
        out = self.fresh()
        result = run("train", *TINY, *flags, "--out", out, env=with_cards("rx7900"))
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn(f"device: {USUAL_NAMES['rx7900']} (", result.stderr)
        self.assertNotIn("warning", result.stderr)
        self.assertLess(worst_error(arrays(out, "mean."), arrays(self.train(*flags), "mean.")), 1e-3)


if __name__ == "__main__":
    unittest.main()
