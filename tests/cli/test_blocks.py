"""--architecture blocks, through the commands that work with any network."""

import json
import math
import re
import unittest

from harness import (
    REFERENCE,
    TINY,
    CommandTest,
    arrays,
    as_text,
    lines_of,
    objects_of,
    read_log,
    read_safetensors,
    reversed_numbers,
    run,
    succeed,
    translate,
    worst_error,
)
from launcher import succeed_on_ranks

BLOCKS = ("--architecture", "blocks")
NARROW = (*BLOCKS, "--width", 16, "--heads", 2, "--feed-forward", 24)


def slice_tokens(folder):
    return int(re.search(r"slices of up to (\d+)", read_log(folder, "start")[0]["plan"])[1])


class Blocks(CommandTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        pairs = reversed_numbers(330, longest=3)
        cls.sources, cls.targets = map(list, zip(*pairs[:30], strict=True))
        cls.files = *cls.corpus(pairs[30:]), *cls.corpus(pairs[:30], "--valid-"), "--valid-metric", "loss"
        cls.model = cls.train(*cls.files, *BLOCKS, "--heads", 2, "--feed-forward", 32, "--max-steps", 400)

    def right(self, translations):
        return sum(ours == theirs for ours, theirs in zip(translations, self.targets, strict=True))

    def test_it_learns_and_its_files_are_format_2(self):
        self.assertGreaterEqual(self.right(translate(self.model, self.sources)), 27)
        info = json.loads(succeed("info", self.model, "--json").stdout)
        self.assertEqual((info["architecture"], info["heads"], info["format-version"]), ("blocks", 2, 2))
        self.assertEqual(read_safetensors(self.model / "checkpoint.safetensors")[0]["format_version"], "2")

    def test_a_translation_does_not_depend_on_its_batch(self):
        flags = "--json", "--alignments", "--n-best", 3
        together = translate(self.model, self.sources, *flags)
        self.assertEqual(translate(self.model, self.sources, *flags, "--batch", 1), together)

    def test_alignments_follow_the_reversal(self):
        rows = objects_of(as_text(translate(self.model, self.sources, "--json", "--alignments")))
        self.assertGreaterEqual(sum(row["alignment"] in ("1-0 0-1", "2-0 1-1 0-2") for row in rows), 27)

    def test_tags_follow_their_words(self):
        page = translate(self.model, ["<p><b>one</b> two three</p>"], "--format", "html")
        self.assertEqual(page, ["<p>drei zwei <b>eins</b></p>"])

    def test_a_sentence_vector_does_not_depend_on_its_batch(self):
        def vectors(lines):
            saved = self.fresh("centroids.tsv")
            cluster = "cluster", "--model", self.model, "--k", len(lines), "--save-centroids", saved
            succeed(*cluster, *REFERENCE, stdin=as_text(lines))
            return [[*map(float, line.split())] for line in lines_of(saved.read_text(encoding="utf-8"))]

        [alone], together = vectors(["two one"]), vectors(["one two", "two one", "one two three"])
        distances = sorted(math.dist(alone, vector) for vector in together)
        self.assertLess(distances[0], 1e-6)
        self.assertGreater(distances[1], 0.01)

    def test_a_resumed_run_ends_with_the_same_bits(self):
        """Within the warm-up, the rate does not depend on the run's length."""
        flags = *self.files, *NARROW, "--layers", 2, "--dropout", 0.2, "--copy-head", "yes", "--warmup", 100
        whole, resumed = (self.train(*flags, "--max-steps", steps) for steps in (12, 5))
        succeed("train", "--out", resumed, "--resume", "--max-steps", 12, *REFERENCE)
        self.assertTrue(arrays(resumed, "weights.") == arrays(whole, "weights."))

    def test_ranks_sum_the_gradient_of_one_process(self):
        """After one step, Adam's mean is a tenth of the gradient. Its buckets leave as the blocks are finished."""
        flags = *self.files, *BLOCKS, "--layers", 2, "--width", 64, "--dropout", 0.2, "--max-steps", 1
        shared = self.fresh()
        succeed_on_ranks(2, "train", *TINY, *flags, *REFERENCE, "--shares", "3,1", "--out", shared)
        self.assertLess(worst_error(arrays(shared, "mean."), arrays(self.train(*flags), "mean.")), 1e-5)

    def test_a_memory_limit_takes_more_slices_to_the_same_gradient(self):
        flags = *self.files, *BLOCKS, "--width", 64, "--batch", 300, "--dropout", 0.2, "--max-steps", 1
        whole, sliced = self.train(*flags), self.train(*flags, "--memory-limit", 5)
        self.assertLess(4 * slice_tokens(sliced), slice_tokens(whole))
        self.assertLess(worst_error(arrays(sliced, "mean."), arrays(whole, "mean.")), 1e-5)

    def test_the_device_searches_and_samples_as_the_reference_does(self):
        for flags in ((), ("--sample", "--temperature", 3)):
            found = translate(self.model, self.sources, *flags, device=("--precision", "fp32"))
            self.assertEqual(found, translate(self.model, self.sources, *flags))

    def test_a_plot_shows_its_attention(self):
        plot = self.fresh("plot.svg")
        translate(self.model, ["one two"], "--plot", plot)
        self.assertIn("zwei", plot.read_text(encoding="utf-8"))

    def test_an_ensemble_of_both_families_and_int8(self):
        stack = self.train(*self.files, "--vocab-from", self.model, "--max-steps", 2)
        self.assertGreaterEqual(self.right(translate(stack, self.sources, "--model", self.model)), 27)
        self.assertGreaterEqual(self.right(translate(self.model, self.sources, "--precision", "int8")), 27)

    def test_fine_tuning_keeps_the_family(self):
        out = self.fresh()
        succeed("train", *self.files, "--init", self.model, "--max-steps", 2, "--out", out, *REFERENCE)
        self.assertGreaterEqual(self.right(translate(out, self.sources)), 27)
        other = "train", *self.files, "--init", self.model, "--architecture", "stack", "--out", self.fresh()
        self.assert_refused((*other, *REFERENCE), "--architecture was blocks")

    def test_heads_and_units_follow_from_the_width(self):
        def weights(*flags):
            out = self.train(*self.files, *BLOCKS, "--width", 128, "--batch", 2, "--max-steps", 1, *flags)
            return arrays(out, "weights.")

        by_default = weights()
        self.assertTrue(by_default == weights("--heads", 2, "--feed-forward", 512))
        self.assertFalse(by_default == weights("--heads", 1))

    def test_sizes_that_followed_from_the_width_are_shown_and_may_be_repeated(self):
        out = self.train(*self.files, *BLOCKS, "--max-steps", 1)
        info = json.loads(succeed("info", out, "--json").stdout)
        self.assertEqual((info["heads"], info["feed-forward"]), (1, 128))
        tune = "train", *self.files, "--init", out, "--max-steps", 1, "--out", self.fresh(), *REFERENCE
        self.assert_refused((*tune, "--heads", 2), "--heads was 1, and is now 2")
        succeed(*tune, "--heads", 1, "--feed-forward", 128)
        succeed("train", "--out", out, "--resume", "--heads", 1, "--max-steps", 2, *REFERENCE)

    def test_flags_of_the_other_family_are_refused(self):
        start = "train", *self.files, *TINY, *REFERENCE, "--out", self.fresh()
        for flags in (["--input-feed"], ["--residual"], ["--layer-norm"], ["--attention", "dot"]):
            self.assert_refused((*start, *BLOCKS, *flags), *flags, "needs --architecture stack")
        for flag in ("--heads", "--feed-forward"):
            self.assert_refused((*start, flag, 2), flag, "needs --architecture blocks")
        self.assert_refused((*start, *BLOCKS, "--heads", 5), "--heads 5", "32")
        self.assert_refused(("bench", "--workload", "blocks", "--input-feed", *REFERENCE), "--input-feed")

    def test_a_config_serves_for_the_other_family(self):
        def repeat(folder, *flags):
            out = self.fresh()
            succeed("train", "--config", folder, *flags, "--max-steps", 1, "--out", out, *REFERENCE)
            config = json.loads((out / "config.json").read_text())
            return out, [config[key] for key in ("architecture", "width", "heads", "attention", "input-feed")]

        stack, settings = repeat(self.model, "--architecture", "stack", "--input-feed", "--attention", "dot")
        self.assertEqual(settings, ["stack", 32, 0, "dot", True])
        self.assertEqual(repeat(stack, *BLOCKS, "--heads", 4)[1], ["blocks", 32, 4, "general", False])
        self.assertEqual(repeat(self.model, *BLOCKS)[1], ["blocks", 32, 2, "general", False])

    def test_heads_must_divide_a_width_that_the_corpus_chose(self):
        result = run("train", *self.files, *BLOCKS, "--heads", 5, *REFERENCE, "--out", self.fresh())
        self.assertEqual(result.returncode, 2)
        self.assertIn("--heads 5 does not divide", lines_of(result.stderr)[-1])


if __name__ == "__main__":
    unittest.main()
