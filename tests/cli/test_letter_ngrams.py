"""--letter-ngrams, beside a network that has learned too little of a made-up spelling."""

import json
import random
import struct
import unittest

from harness import (
    REFERENCE,
    CommandTest,
    as_text,
    objects_of,
    read_log,
    read_safetensors,
    run,
    succeed,
    translate,
    with_checksum,
)

NETWORK = "--layers", 1, "--width", 32, "--batch", 16, "--lr", 0.02, "--dropout", 0
PLAIN = "--both-ways", 0, "--spliced", 0, "--valid-every", 20


def pronounced(count, seed):
    generator = random.Random(seed)
    syllables = [consonant + vowel for consonant in ("b", "c", "m", "sh", "x") for vowel in "aio"]
    words = sorted({"".join(generator.choices(syllables, k=3)) for _ in range(count)})
    sounds = (word.replace("sh", "ʃ").replace("ci", "si").replace("c", "k").replace("x", "ks") for word in words)
    return [(word, " ".join(each.upper())) for word, each in zip(words, sounds, strict=True)]


def weight_of(model):
    return json.loads(succeed("info", model, "--json").stdout).get("ngram-weight")


def aligned_rows(out):
    return read_safetensors(out / "checkpoint.safetensors")[1]["tokenizer.aligned_rows"][1]


class LetterNgrams(CommandTest):
    TRAINED = pronounced(300, 1)
    HELD = sorted(set(pronounced(100, 2)) - set(TRAINED))

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.files = *cls.corpus(cls.TRAINED), *cls.corpus(cls.HELD, "--valid-")
        cls.model, cls.bare = cls.run_of("--letter-ngrams", "yes"), cls.run_of()
        cls.words = [word for word, _ in cls.HELD]

    @classmethod
    def run_of(cls, *flags, steps=60):
        out = cls.fresh()
        succeed("train", *REFERENCE, *cls.files, *NETWORK, *PLAIN, "--max-steps", steps, "--out", out, *flags)
        return out

    def exact(self, model, *flags):
        found = translate(model, self.words, *flags)
        return 100 * sum(a == b for a, (_, b) in zip(found, self.HELD, strict=True)) / len(found)

    def lists(self, model, *flags):
        flags = "--model", model, *REFERENCE, "--json", "--n-best", 5, *flags
        return [line["n_best"] for line in objects_of(succeed("translate", *flags, stdin=as_text(self.words)).stdout)]

    def test_they_gain_what_validation_says(self):
        best = max(record["exact"] for record in read_log(self.model, "validation"))
        for flags in ((), ("--raw",), ("--model", self.model)):
            self.assertAlmostEqual(self.exact(self.model, *flags), best, places=4)
        self.assertGreater(best, self.exact(self.bare) + 10)

    def test_they_change_scores_and_ranks_but_not_the_search(self):
        weight = weight_of(self.model)
        for flags in ((), ("--raw",)):
            for found, before in zip(self.lists(self.model, *flags), self.lists(self.bare, *flags), strict=True):
                self.assertCountEqual(*([(h["text"], h["logprob"]) for h in each] for each in (found, before)))
                self.assertEqual(found, sorted(found, key=lambda h: -h["score"]))
                penalties = [h["logprob"] - h["score"] * len(h["target_ids"]) for h in found]
                self.assertAlmostEqual(min(penalties), 0, places=4)
                self.assertLess(max(penalties), 10.001 * weight)
        self.assertEqual(self.lists(self.model, "--sample"), self.lists(self.bare, "--sample"))

    def test_a_model_keeps_them_only_if_they_help(self):
        outgrown = self.run_of("--letter-ngrams", "yes", steps=240)
        for out, kept in ((self.model, True), (outgrown, False)):
            metadata, tensors = read_safetensors(out / "model.safetensors")
            self.assertEqual("tokenizer.aligned_rows" in tensors, kept)
            self.assertEqual(metadata["format_version"], "2" if kept else "1")
            self.assertEqual(read_safetensors(out / "checkpoint.safetensors")[0]["format_version"], "2")

    def test_a_resumed_run_learns_the_same(self):
        # Early in the warm-up, the rate does not depend on the length of the run.
        flags = "--letter-ngrams", "yes", "--warmup", 600, "--lr", 0.5
        whole, part = (self.run_of(*flags, steps=steps) for steps in (60, 20))
        succeed("train", *REFERENCE, "--out", part, "--resume", "--max-steps", 60)
        whole, part = ((out / "model.safetensors").read_bytes() for out in (whole, part))
        self.assertTrue(whole == part and b"aligned_rows" in whole)

    def test_fine_tuning_keeps_them_and_adds_its_rows(self):
        def tuned(*flags):
            out = self.fresh()
            files = *self.corpus(self.HELD[:3]), *self.corpus([("zazo", "Z A Z O")], "--valid-")
            flags = "--init", self.model, *files, *PLAIN, "--lr", 1e-6, "--max-steps", 1, "--out", out, *flags
            return out, succeed("train", *REFERENCE, *flags).stderr

        out, messages = tuned()
        self.assertIn(f"n-grams: of {len(self.TRAINED) + 3} pairs", messages)
        rows = read_safetensors(out / "model.safetensors")[1]["tokenizer.aligned_rows"]
        succeed("train", *REFERENCE, "--out", out, "--resume", "--max-steps", 2)
        self.assertEqual(read_safetensors(out / "checkpoint.safetensors")[1]["tokenizer.aligned_rows"], rows)
        self.assertEqual(weight_of(out), weight_of(self.model))
        self.assertGreaterEqual(self.exact(out), self.exact(self.model))
        self.assertIsNone(weight_of(tuned("--letter-ngrams", "no")[0]))

    def test_fine_tuning_counts_no_word_twice(self):
        def rows_after(pairs):
            out = self.fresh()
            files = *self.corpus(pairs), *self.corpus(self.HELD, "--valid-")
            succeed("train", *REFERENCE, "--init", self.model, *files, *PLAIN, "--max-steps", 1, "--out", out)
            return aligned_rows(out)

        before = aligned_rows(self.model)
        self.assertEqual(rows_after(self.TRAINED), before)
        corrected = rows_after([(self.TRAINED[0][0], self.TRAINED[1][1])])
        self.assertEqual(len(corrected), len(before))
        self.assertNotEqual(sorted(corrected), sorted(before))

    def test_a_glossary_leaves_the_scores_of_the_other_hypotheses(self):
        plain = self.lists(self.model)
        entries = as_text(f"{word}\t{found[1]['text']}" for word, found in zip(self.words, plain, strict=True))
        for found, before in zip(
            self.lists(self.model, "--glossary", self.write(entries, "g.tsv")), plain, strict=True
        ):
            self.assertLessEqual(*({(h["text"], h["score"]) for h in each} for each in (found[1:], before)))

    def test_a_config_of_blocks_gives_a_stack_none(self):
        config = self.write(json.dumps({"revision": 2, "architecture": "blocks", "letter-ngrams": "yes"}))
        out = self.run_of("--config", config, "--architecture", "stack", steps=1)
        self.assertEqual(json.loads((out / "config.json").read_text())["letter-ngrams"], "no")

    def test_pairs_that_cannot_be_aligned_get_a_warning(self):
        flags = *self.corpus([("a", "A B C D"), ("b", "B C D E")]), *NETWORK, "--max-steps", 1, "--letter-ngrams", "yes"
        self.assertIn("does nothing", succeed("train", *REFERENCE, *flags, "--out", self.fresh()).stderr)

    def test_the_loss_cannot_weigh_them(self):
        for cause in (("--letter-ngrams", "yes"), ("--init", self.model)):
            flags = *self.files, *cause, "--valid-metric", "loss", "--out", self.fresh()
            self.assert_refused(("train", *REFERENCE, *flags), "--letter-ngrams no", "--valid-metric loss")

    def test_subwords_are_refused(self):
        flags = *self.files, "--letter-ngrams", "yes", "--tokens", "subword", "--out", self.fresh()
        result = run("train", *REFERENCE, *flags)
        self.assertEqual((result.returncode, "is for word lists" in result.stderr), (2, True))

    def test_damaged_rows_are_refused(self):
        path = self.model / "model.safetensors"
        content, tensors = path.read_bytes(), read_safetensors(path)[1]
        rows, units = (tensors[f"tokenizer.{name}"][1] for name in ("aligned_rows", "letter_units"))
        for sound, damaged in (
            (rows, rows[:-4] + struct.pack("<i", len(units) // 16)),
            (rows, rows[:-4] + struct.pack("<i", -1)),
            (rows, rows[4:] + rows[:4]),
            (units, units[:-16] + units[:16]),
            (units, units[:-4] + struct.pack("<i", 1000)),
            (b"aligned_rows", b"unknown_rows"),
        ):
            model = self.write(with_checksum(content.replace(sound, damaged)))
            self.assert_refused(("translate", "--model", model, "--device", "reference"), model, "damaged")


if __name__ == "__main__":
    unittest.main()
