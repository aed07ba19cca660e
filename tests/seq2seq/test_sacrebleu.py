"""`clseq eval` agrees with sacreBLEU's defaults on awkward text."""

import json
import os
import random
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

try:
    import sacrebleu
except ImportError:
    print("skipped: needs sacreBLEU (pip install sacrebleu)")
    sys.exit(77)

TOLERANCE = 0.01
# A hypothesis, then two references. All are in NFC, which clseq would bring them to.
AWKWARD = [
    ("He said &quot;no&quot; &amp; left.", 'He said "no" & left.', "He said no, and left."),
    ("a &amp;lt; b &gt; c &apos; <skipped> d", "a < b > c ' d", "a &lt; b &gt; c &apos; d"),
    ("It costs 1,000.50 in 2019-2020.", "It costs 1,000.50 in 2019 - 2020 .", "It cost 1.000,50 in 2019."),
    (".5 and 5. and a..5 and 3,-4 ...", ". 5 and 5 . and a . .5 and 3 , -4 . . .", "0.5 and 5"),
    ("no\u00a0break\u2009thin\u3000wide\u202fnarrow end", "no break thin wide narrow end", "no break thin"),
    ("zero\u200bwidth and\ttab and\u2028line", "zero width and tab and line", "zero\u200bwidth and tab"),
    ("", "An empty hypothesis.", "Nothing came."),
    ("An empty reference.", "", "An empty reference."),
    ("", "", ""),
    ("Ja", "Ja, das ist ein sehr langer Satz.", "Ja."),
    ("A reference too short for 6-grams", "A ref", "A"),
    ("„Größe“ – it's well-known…", "„Größe“ - it's well - known …", "Grösse: it is well-known"),
    ("猫が好きです。🙂", "私は猫が好きです。🙂", "猫が大好き。"),
    ("the the the the the", "the cat is on the mat", "the the dog the"),
    ("(a)[b]{c}<d>/e\\f|g~h^i_j`k@l#m$n%o*p+q=r", "( a ) [ b ] { c } < d > / e \\ f | g", "a b c"),
]
FRAGMENTS = [*"ab12.,-'&;<ä語 \u00a0", " ", " ", "&amp;", "&quot;", "lt;", "<skipped>"]


def perturbed_rows(seed, count):
    generator = random.Random(seed)

    def perturb(fragments):
        return "".join(part if generator.random() > 0.15 else generator.choice(FRAGMENTS) for part in fragments) + "x"

    originals = [generator.choices(FRAGMENTS, k=generator.randrange(40)) for _ in range(count)]
    return [[perturb(original) for _ in range(3)] for original in originals]


class AgreesWithSacrebleu(unittest.TestCase):
    def evaluate(self, columns, options):
        with tempfile.TemporaryDirectory() as folder:
            command = [os.environ["CLSEQ"], "eval", "--json", *options]
            for index, lines in enumerate(columns):
                path = Path(folder, str(index))
                path.write_bytes("".join(line + "\n" for line in lines).encode())
                command += ["--ref" if index else "--hyp", path]
            result = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stderr)
        return json.loads(result.stdout)

    def assert_agrees(self, rows):
        hypotheses, *all_references = zip(*rows, strict=True)
        for references in (all_references[:1], all_references):
            chrf = sacrebleu.corpus_chrf(hypotheses, references).score
            for tokenize in (None, "char", "none"):
                with self.subTest(first=hypotheses[0], references=len(references), tokenize=tokenize):
                    ours = self.evaluate([hypotheses, *references], ["--tokenize", tokenize] if tokenize else [])
                    bleu = sacrebleu.BLEU(tokenize=tokenize).corpus_score(hypotheses, references).score
                    self.assertAlmostEqual(ours["bleu"], bleu, delta=TOLERANCE)
                    self.assertAlmostEqual(ours["chrf"], chrf, delta=TOLERANCE)

    def test_awkward_corpus(self):
        self.assert_agrees(AWKWARD)

    def test_each_line_alone(self):
        for row in filter(all, AWKWARD):
            self.assert_agrees([row])

    def test_random_punctuation(self):
        for seed in range(10):
            self.assert_agrees(perturbed_rows(seed, 8))


if __name__ == "__main__":
    unittest.main()
