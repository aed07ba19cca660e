"""`clseq eval` agrees with sacreBLEU's defaults on awkward text. fixtures/peers.py recorded sacreBLEU's scores."""

import json
import unittest
from pathlib import Path

from harness import CommandTest, as_text, succeed

TOLERANCE = 0.01
EXPECTED = json.loads((Path(__file__).parents[1] / "fixtures/peers/sacrebleu/expected.json").read_text())


class AgreesWithSacrebleu(CommandTest):
    def assert_agrees(self, corpora):
        self.assertTrue(corpora)
        for corpus in corpora:
            hypotheses, *references = (self.write(as_text(column)) for column in zip(*corpus["rows"], strict=True))
            for theirs in corpus["scores"]:
                files = [word for path in references[: theirs["references"]] for word in ("--ref", path)]
                for tokenize, bleu in theirs["bleu"].items():
                    with self.subTest(first=corpus["rows"][0][0], references=theirs["references"], tokenize=tokenize):
                        flags = [] if tokenize == "default" else ["--tokenize", tokenize]
                        ours = json.loads(succeed("eval", "--json", "--hyp", hypotheses, *files, *flags).stdout)
                        self.assertAlmostEqual(ours["bleu"], bleu, delta=TOLERANCE)
                        self.assertAlmostEqual(ours["chrf"], theirs["chrf"], delta=TOLERANCE)

    def test_awkward_corpus(self):
        self.assert_agrees(EXPECTED["awkward corpus"])

    def test_each_line_alone(self):
        self.assert_agrees(EXPECTED["each line alone"])

    def test_random_punctuation(self):
        self.assert_agrees(EXPECTED["random punctuation"])


if __name__ == "__main__":
    unittest.main()
