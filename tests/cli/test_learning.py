"""Every kind of model learns a task, as judged on pairs that it has not seen."""

import unittest

from harness import REFERENCE, CommandTest, read_log, reversed_numbers, translate

OPENCL = ()


class Learning(CommandTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        pairs = reversed_numbers(500, shortest=2, longest=3)
        cls.unseen = pairs[-50:]
        cls.files = cls.corpus(pairs[:-50])

    def assert_learns(self, *flags, device=REFERENCE, steps=400):
        model = self.train(*self.files, "--max-steps", steps, *flags, device=device)
        sources, targets = zip(*self.unseen, strict=True)
        found = translate(model, sources, device=device)
        self.assertGreaterEqual(sum(a == b for a, b in zip(found, targets, strict=True)), 45, found)
        return model

    def test_cells(self):
        self.assert_learns("--cell", "lstm")
        self.assert_learns("--cell", "gru")
        for activation in ("tanh", "relu", "sigmoid"):
            with self.subTest(activation):
                self.assert_learns("--cell", "rnn", "--activation", activation)

    def test_attention_kinds(self):
        for kind in ("dot", "additive", "none"):
            with self.subTest(kind):
                self.assert_learns("--attention", kind)

    def test_input_feeding(self):
        self.assert_learns("--input-feed")

    def test_one_way_encoder(self):
        self.assert_learns("--unidirectional")

    def test_two_layers_of_an_odd_size_with_dropout(self):
        self.assert_learns("--layers", 2, "--width", 38, "--dropout", 0.1)

    def test_subwords(self):
        self.assert_learns("--tokens", "subword")

    def test_characters_to_words(self):
        model = self.assert_learns("--src-tokens", "char", steps=600)
        self.assertIn("exact", read_log(model, "validation")[-1])

    def test_on_opencl(self):
        self.assert_learns(device=OPENCL)
        self.assert_learns("--cell", "gru", "--attention", "additive", "--input-feed", device=OPENCL)


if __name__ == "__main__":
    unittest.main()
