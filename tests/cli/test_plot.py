"""translate --plot."""

import unittest

from drawings import AWKWARD_WORDS, PLAIN_TAGS, heat_maps, parse
from harness import REFERENCE, CommandTest, as_text, lines_of, reversed_numbers, run, succeed

LINES = ["one two three four five", "eight six seven"]


class Plot(CommandTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.files = cls.corpus(reversed_numbers(600))
        cls.model = cls.train(*cls.files, "--max-steps", 300)
        cls.inattentive = cls.train(*cls.files, "--max-steps", 2, "--attention", "none")

    def plot(self, lines, *flags, model=None, device=REFERENCE):
        path = self.fresh("plot.svg")
        result = succeed(
            "translate", "--model", model or self.model, "--plot", path, *device, *flags, stdin=as_text(lines)
        )
        return result, parse(path)

    def test_the_weights_are_those_that_the_search_had(self):
        other = self.train(*self.files, "--max-steps", 100, "--input-feed", "--attention", "additive")
        for model in (self.model, other):
            result, root = self.plot(LINES, "--alignments", model=model)
            for line, output, (columns, rows, weights) in zip(
                LINES, lines_of(result.stdout), heat_maps(root), strict=True
            ):
                text, links = output.split(" ||| ")
                self.assertEqual((columns, rows), ([*line.split(), "</s>"], [*text.split(), "</s>"]))
                for source, target in (map(int, link.split("-")) for link in links.split()):
                    self.assertEqual(weights[target][source], max(weights[target][:-1]))
                for row in weights:
                    self.assertAlmostEqual(sum(row), 1, delta=0.01 * len(row))

    def test_the_device_draws_what_the_reference_does(self):
        ours, theirs = (
            heat_maps(self.plot(LINES[:1], device=device)[1])[0] for device in (REFERENCE, ("--precision", "fp32"))
        )
        self.assertEqual(ours[:2], theirs[:2])
        for our_row, their_row in zip(ours[2], theirs[2], strict=True):
            for one, other in zip(our_row, their_row, strict=True):
                self.assertAlmostEqual(one, other, delta=0.011)

    def test_subwords_are_joined_into_words(self):
        model = self.train(*self.files, "--max-steps", 100, "--tokens", "subword", "--vocab", 300)
        result, root = self.plot(["oneone sixeight."], model=model)
        [(columns, rows, weights)] = heat_maps(root)
        self.assertEqual(columns, ["oneone", "sixeight", "<0x2E>", "</s>"])
        self.assertEqual(rows, [*result.stdout.split(), "</s>"])
        for row in weights:
            self.assertAlmostEqual(sum(row), 1, delta=0.04)

    def test_text_stays_text(self):
        pairs = [(word, word) for word in AWKWARD_WORDS]
        model = self.train(*self.corpus(pairs), "--max-steps", 200)
        root = self.plot(AWKWARD_WORDS, model=model)[1]
        shown = [word if len(word) <= 20 else word[:20] + "…" for word in AWKWARD_WORDS]
        self.assertEqual([(columns[0], rows[0]) for columns, rows, _ in heat_maps(root)], [(w, w) for w in shown])
        self.assertLessEqual({element.tag for element in root.iter()}, PLAIN_TAGS)
        self.assertLess(int(root.get("width")), 2 * 21 * 13 + 100)  # two cut labels in a 13-pixel font, and margins

    def test_a_paragraph_has_a_map_for_each_sentence_and_a_blank_line_none(self):
        root = self.plot(["", "one two three four ! five six seven eight !"])[1]
        self.assertEqual([columns[0] for columns, _, _ in heat_maps(root)], ["one", "five"])

    def test_long_input_is_all_translated_and_partly_drawn(self):
        result, root = self.plot(LINES * 11)
        self.assertEqual((len(lines_of(result.stdout)), len(heat_maps(root))), (22, 20))
        self.assertIn("only the first 20 sentences", result.stderr)

    def test_an_ensemble_shows_its_first_member_with_attention(self):
        root = self.plot(LINES[:1], "--model", self.model, model=self.inattentive)[1]
        self.assertEqual(heat_maps(root)[0][2][0], heat_maps(self.plot(LINES[:1])[1])[0][2][0])

    def test_refusals(self):
        path, text = self.fresh("plot.svg"), self.write("one\n", "input.svg")
        for model, flags, expected in [
            (self.inattentive, (path,), "needs a model with attention"),
            (self.model, (path.with_suffix(".png"),), "must end in .svg"),
            (self.model, (path / "inner.svg",), "cannot write"),
            (self.model, (path, "--output", path), "the same file"),
            (self.model, (text, "--input", text), "is the input file"),
        ]:
            with self.subTest(expected):
                self.assert_refused(
                    ("translate", "--model", model, *REFERENCE, "--plot", *flags), expected, stdin="one\n"
                )
        result = run("translate", "--model", self.model, *REFERENCE, "--plot", path, stdin="\n")
        self.assertEqual(result.returncode, 2)
        self.assertIn("no sentence", result.stderr)
        self.assertEqual((list(path.parent.iterdir()), text.read_text()), ([], "one\n"))


if __name__ == "__main__":
    unittest.main()
