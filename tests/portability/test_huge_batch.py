"""A batch with more logits than an int counts, computed in full. tests/seq2seq/test_huge_batch.c only counts them."""

import json
import math
import unittest

from harness import CommandTest, read_log, succeed


class HugeBatch(CommandTest):
    def test_its_first_loss_is_that_of_a_uniform_guess(self):
        pairs = [[" ".join(f"{side}{row}_{i}" for i in range(31)) for side in "ab"] for row in range(2200)]
        files = *self.corpus(pairs), *self.corpus(pairs[:1], "--valid-")
        shape = "--vocab", 200_000, "--width", 2, "--batch", 550
        out = self.train(*files, *shape, "--max-steps", 1, "--valid-metric", "loss")
        vocabulary = json.loads(succeed("info", out, "--json").stdout)["vocab"]
        self.assertGreater(550 * 32 * vocabulary, 2**31)
        self.assertAlmostEqual(read_log(out, "train")[0]["loss"], math.log(vocabulary), delta=0.5)


if __name__ == "__main__":
    unittest.main()
