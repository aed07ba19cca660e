"""`clseq bayes` tells real languages apart."""

import gzip
import os
import unittest
from pathlib import Path

from harness import CommandTest, as_text, lines_of, succeed

LANGUAGES = Path(os.environ.get("CLSEQ_DATA", "/nonexistent"), "langid")


@unittest.skipUnless(LANGUAGES.is_dir(), "needs $CLSEQ_DATA/langid")
class RealLanguages(CommandTest):
    def test_nearly_all_lines_get_their_language(self):
        model = self.fresh("model")
        succeed("bayes", "train", "--input", LANGUAGES / "train.tsv.gz", "--out", model)
        text = gzip.decompress((LANGUAGES / "test.tsv.gz").read_bytes()).decode()
        labels, lines = zip(*(line.split("\t", 1) for line in lines_of(text)), strict=True)
        found = lines_of(succeed("bayes", "classify", "--model", model, stdin=as_text(lines)).stdout)
        self.assertGreaterEqual(sum(a == b for a, b in zip(found, labels, strict=True)), 0.995 * len(labels))


if __name__ == "__main__":
    unittest.main()
