"""A card whose memory other programs share: less is free than it reports."""

import os
import re
import shutil
import unittest
from pathlib import Path

from harness import TINY, CommandTest, as_text, command, read_log, read_safetensors, reversed_numbers, run
from launcher import launch
from pictures import stroke_flags

PAIRS = reversed_numbers(500)
TREEBANK = Path(__file__).parent.parent / "fixtures" / "parser-format-1" / "treebank.conllu"
PARSER = "--embedding", 16, "--encoder-layers", 1, "--encoder-width", 8, "--layers", 1, "--width", 8, "--hidden", 16
FP32 = "--precision", "fp32"
CARD_MIB = 256


def outcome(folder):
    """The weights and the optimiser's state, and the plan."""
    return read_safetensors(folder / "checkpoint.safetensors")[1], read_log(folder, "start")[0]["plan"]


class CrowdedCard(CommandTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.card = cls.preloading("crowded_card.c", CLSEQ_CARD_MIB=str(CARD_MIB))
        cls.job = "train", *TINY, *cls.corpus(PAIRS), *FP32, "--batch", 400, "--dropout", 0.2, "--max-steps", 4
        cls.job += "--consistency", 1
        cls.whole = cls.fresh()
        cls.on_card(None, *cls.job, "--out", cls.whole)  # which also gets the check at start done

    @classmethod
    def on_card(cls, free, *arguments, code=0, stdin="", **variables):
        environment = cls.card | variables | ({"CLSEQ_FREE_MIB": str(free)} if free else {})
        result = run(*arguments, stdin=stdin, env=environment)
        if result.returncode != code:
            raise AssertionError(result.stderr)
        return result

    def named_limit(self, result):
        [limit] = re.findall(r"warning: .*ran out of memory.*--memory-limit (\d+)", result.stderr)
        return limit

    def assert_retried_and_repeatable(self, free, job, **variables):
        crowded, repeated = self.fresh(), self.fresh()
        limit = self.named_limit(self.on_card(free, *job, "--out", crowded, **variables))
        self.assertIn(f"--memory-limit {limit} ", read_log(crowded, "warning")[0]["text"])
        self.assertNotIn("ran out", self.on_card(None, *job, "--out", repeated, "--memory-limit", limit).stderr)
        self.assertTrue(outcome(crowded) == outcome(repeated))
        return crowded

    def test_training_takes_smaller_slices_that_the_named_limit_repeats(self):
        for moment in ("fill", "launch"):
            with self.subTest(moment):
                crowded = self.assert_retried_and_repeatable(12, self.job, CLSEQ_REFUSE_AT=moment)
                for ours, theirs in zip(read_log(crowded, "train"), read_log(self.whole, "train"), strict=True):
                    self.assertAlmostEqual(ours["loss"] / theirs["loss"], 1, delta=1e-5)

    def test_the_scratch_of_clblast_is_refused_in_the_first_step(self):
        job = *self.job, "--kernels", "portable"
        planned = int(re.search(r"memory: (\d+)", self.on_card(None, *job, "--out", self.fresh()).stderr)[1])
        self.assert_retried_and_repeatable(planned + 2, job)

    def test_a_card_too_full_for_the_check_at_start_is_not_blamed_on_its_kernels(self):
        caches = {
            "XDG_CACHE_HOME": self.fresh(),
            "POCL_CACHE_DIR": Path(os.environ["XDG_CACHE_HOME"], "pocl", "kcache"),
        }
        for free in 9, 16.1:  # the device opens; then its twin does too
            told = self.on_card(free, *self.job, "--out", self.fresh(), code=1, **caches).stderr
            self.assertRegex(told, "too little memory is free for the check at start")
            self.assertNotIn("plainest", told)

    def test_the_parser(self):
        job = "parser", "train", "--train", self.write(TREEBANK.read_bytes() * 150), *PARSER, *FP32
        model = self.assert_retried_and_repeatable(9.5, (*job, "--batch", 400, "--max-steps", 2))
        parse = "parser", "parse", "--model", model, "--input", job[3], *FP32
        crowded = self.on_card(9, *parse)
        self.assertEqual(crowded.stdout, self.on_card(None, *parse, "--memory-limit", self.named_limit(crowded)).stdout)

    def test_the_image_classifier(self):
        files = stroke_flags(self, 300)
        model = self.assert_retried_and_repeatable(9, ("image", "train", *files, *FP32, "--batch", 256, "--epochs", 1))
        classify = "image", "classify", "--model", model, *files[:2], *FP32, "--json"
        crowded = self.on_card(9, *classify)
        limit = self.named_limit(crowded)
        self.assertEqual(crowded.stdout, self.on_card(None, *classify, "--memory-limit", limit).stdout)

    def test_translating_and_scoring(self):
        sources = as_text(source for source, _ in PAIRS)
        for words in (("translate", "--json"), ("score", *self.corpus(PAIRS))):
            with self.subTest(words[0]):
                job = *words, "--model", self.whole, *FP32
                crowded = self.on_card(9, *job, stdin=sources)
                repeated = self.on_card(None, *job, "--memory-limit", self.named_limit(crowded), stdin=sources)
                self.assertEqual(crowded.stdout, repeated.stdout)
                self.assertEqual(crowded.stdout.count("\n"), len(PAIRS))

    def test_a_resumed_run_tries_its_saved_slices_first(self):
        for flags in ((), ("--memory-limit", CARD_MIB)):
            with self.subTest(flags=flags):
                first, second = self.fresh(), self.fresh()
                self.on_card(None, *self.job, *flags, "--out", self.fresh())
                limit = self.named_limit(self.on_card(12, *self.job, *flags, "--out", first))
                shutil.copytree(first, second)
                longer = "train", "--resume", "--max-steps", 6, *FP32, "--out"
                self.assertNotIn("has changed", self.on_card(None, *longer, first, *flags).stderr)
                self.on_card(None, *longer, second, "--memory-limit", limit)
                self.assertTrue(outcome(first) == outcome(second))
        overruled = self.on_card(None, *longer, first, "--max-steps", 7, "--memory-limit", CARD_MIB - 1)
        self.assertIn(f"of {CARD_MIB - 1} MiB", overruled.stderr)

    def test_memory_that_is_taken_later_stops_the_run_and_resuming_plans_for_less(self):
        out = self.fresh()
        crowding = {"CLSEQ_REFUSE_AT": "launch", "CLSEQ_CROWDED_AFTER": str(out / "config.json")}
        self.assertIn("--resume will plan", self.on_card(12, *self.job, "--out", out, code=1, **crowding).stderr)
        self.named_limit(self.on_card(12, *self.job, "--out", out, "--resume", **crowding))
        self.assertEqual(read_log(out, "validation")[-1]["step"], 4)

    def test_where_nothing_fits_the_error_says_what_to_do(self):
        long_pairs = self.corpus([*PAIRS, *[(f"one {'two ' * 240}{i}", "eins " * 240) for i in range(3)]])
        for flags, cause in ((("--width", 512), "refuses memory"), ((*long_pairs, "--width", 128), "no smaller plan")):
            with self.subTest(cause):
                out = self.fresh()
                result = self.on_card(14, *self.job, *flags, "--out", out, code=1)
                self.assertIn(cause, result.stderr)
                self.assertIn("close other programs", result.stderr)
                self.assertFalse((out / "checkpoint.safetensors").exists())

    def test_all_ranks_take_the_limit_that_one_needs(self):
        def train(out, second_card, *flags):
            rank = "env", *(f"{name}={self.card[name]}" for name in ("LD_PRELOAD", "CLSEQ_CARD_MIB"))
            words = command(*self.job, "--out", out, *flags)
            result = launch((*rank, *words), (*rank, *second_card, *words))
            self.assertEqual(result.returncode, 0, result.stderr)
            return result

        crowded, repeated = self.fresh(), self.fresh()
        train(repeated, (), "--memory-limit", self.named_limit(train(crowded, ("CLSEQ_FREE_MIB=12",))))
        self.assertTrue(outcome(crowded) == outcome(repeated))
        self.assertNotIn("has changed", train(crowded, (), "--resume", "--max-steps", 5).stderr)


if __name__ == "__main__":
    unittest.main()
