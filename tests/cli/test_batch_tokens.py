"""--batch-tokens, as a setting of a run."""

import json
import unittest

from harness import (
    REFERENCE,
    CommandTest,
    arrays,
    read_log,
    read_safetensors,
    reversed_numbers,
    succeed,
    worst_error,
)
from launcher import succeed_on_ranks

SMALL = ("--layers", 1, "--width", 16, "--valid-metric", "loss", "--warmup", 100, *REFERENCE)
WORDS = ("--tokens", "word")


def config_of(folder):
    return json.loads((folder / "config.json").read_text(encoding="utf-8"))


def format_of(path):
    return read_safetensors(path)[0]["format_version"]


class BatchTokens(CommandTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        # With their ends, 40 pairs of 3 tokens and 40 of 6.
        pairs = reversed_numbers(40, 2, 2) + reversed_numbers(40, 5, 5)
        cls.files = *cls.corpus(pairs), *cls.corpus(reversed_numbers(4, 3, 3), "--valid-")

    @classmethod
    def start(cls, *flags):
        return "train", *cls.files, *SMALL, *flags

    @classmethod
    def finished(cls, *flags):
        out = cls.fresh()
        succeed(*cls.start(*flags), "--out", out)
        return out

    def test_short_sentences_come_in_larger_batches(self):
        out = self.fresh()
        notes = succeed(*self.start(*WORDS, "--batch-tokens", 60, "--epochs", 2), "--out", out).stderr
        self.assertIn("batches: 6 in an epoch, of 10 to 20 examples", notes)
        self.assertIn("slices of up to 60 + 60 tokens", notes)
        self.assertEqual(read_log(out, "start")[0]["steps"], 12)
        self.assertEqual((config_of(out)["batch-tokens"], config_of(out).get("batch")), (60, None))
        self.assertEqual((format_of(out / "checkpoint.safetensors"), format_of(out / "model.safetensors")), ("2", "1"))

    def test_it_is_off_by_default(self):
        out = self.finished(*WORDS, "--max-steps", 1)
        self.assertEqual((config_of(out)["batch-tokens"], format_of(out / "checkpoint.safetensors")), (0, "1"))

    def test_a_limit_below_any_sentence_gives_each_a_batch(self):
        self.assertEqual(read_log(self.finished(*WORDS, "--batch-tokens", 1, "--epochs", 1), "start")[0]["steps"], 80)

    def test_a_resumed_run_and_a_config_give_the_same_bits(self):
        flags = "--vocab", 300, "--subword-dropout", 0.3, "--both-ways", 0, "--batch-tokens", 200
        whole, resumed = (self.finished(*flags, "--max-steps", steps) for steps in (11, 4))
        succeed("train", "--out", resumed, "--resume", "--max-steps", 11, *REFERENCE)
        repeated = self.fresh()
        succeed("train", "--config", whole / "config.json", "--out", repeated, *REFERENCE)
        self.assertTrue(arrays(resumed, "weights.") == arrays(whole, "weights.") == arrays(repeated, "weights."))

    def test_blocks_resume_and_repeat_with_every_regulariser(self):
        network = "--architecture", "blocks", "--vocab", 300, "--batch-tokens", 60
        flags = *network, "--subword-dropout", 0.3, "--word-dropout", 0.1, "--both-ways", 1, "--consistency", 1
        whole, resumed = (self.finished(*flags, "--max-steps", steps) for steps in (5, 2))
        succeed("train", "--out", resumed, "--resume", "--max-steps", 5, *REFERENCE)
        repeated = self.fresh()
        succeed("train", "--config", whole / "config.json", "--out", repeated, *REFERENCE)
        self.assertTrue(arrays(resumed, "weights.") == arrays(whole, "weights.") == arrays(repeated, "weights."))

    def test_either_flag_replaces_the_other_in_a_config_but_not_in_a_run(self):
        for saved, given, steps in (("--batch-tokens", "--batch", 2), ("--batch", "--batch-tokens", 6)):
            first, second = self.finished(*WORDS, saved, 120, "--epochs", 1), self.fresh()
            succeed("train", "--config", first / "config.json", given, 60, "--out", second, *REFERENCE)
            self.assertEqual(read_log(second, "start")[0]["steps"], steps)
            self.assert_refused(("train", "--out", first, "--resume", given, 60, *REFERENCE), "--batch-tokens was")

    def test_both_flags_are_refused(self):
        self.assert_refused((*self.start("--batch", 8, "--batch-tokens", 60), "--out", self.fresh()), "only one")

    def test_a_time_limit_keeps_the_batches(self):
        out = self.finished(*WORDS, "--batch-tokens", 60, "--epochs", 10**6, "--minutes", 0.01)
        self.assertLess(config_of(out)["max-steps"], 10**6)
        self.assertEqual((config_of(out)["batch-tokens"], config_of(out).get("batch")), (60, None))

    def test_ranks_sum_the_gradient_of_one_process(self):
        flags, shared = (*WORDS, "--batch-tokens", 60, "--max-steps", 1), self.fresh()
        succeed_on_ranks(2, *self.start(*flags), "--shares", "3,1", "--out", shared)
        self.assertLess(worst_error(arrays(shared, "mean."), arrays(self.finished(*flags), "mean.")), 1e-5)


if __name__ == "__main__":
    unittest.main()
