"""--minutes, and the warning of a long run. tests/train/test_time_limit.c checks the times."""

import json
import re
import shlex
import signal
import subprocess
import unittest
from pathlib import Path

from harness import (
    REFERENCE,
    TIMEOUT,
    TINY,
    CommandTest,
    command,
    read_log,
    read_safetensors,
    reversed_numbers,
    succeed,
)
from launcher import launch, succeed_on_ranks
from pictures import stroke_flags

TREEBANK = Path(__file__).parent.parent / "fixtures" / "parser-format-1" / "treebank.conllu"
PARSER = "--embedding", 16, "--encoder-layers", 1, "--encoder-width", 8, "--layers", 1, "--width", 8, "--hidden", 16
ENDLESS = "--epochs", 10**6
BRIEF = "--minutes", 0.01


def outcome(folder):
    """The weights, the optimiser's state, the settings and the plan."""
    start = read_log(folder, "start")[0]
    return read_safetensors(folder / "checkpoint.safetensors")[1], start["settings"], start["plan"]


def steps_of(folder):
    return read_log(folder, "start")[0]["steps"]


def config_of(folder):
    return json.loads((folder / "config.json").read_text())


class Minutes(CommandTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.job = "train", *TINY, *cls.corpus(reversed_numbers(2000)), "--dropout", 0.2, "--valid-metric", "loss"

    def learn(self, *arguments, ranks=1):
        out = self.fresh()
        arguments += "--out", out
        self.notes = (succeed_on_ranks(ranks, *arguments) if ranks > 1 else succeed(*arguments)).stderr
        return out

    def interrupted(self, *arguments, at):
        """Standard error of a run that is stopped once it has printed that."""
        with subprocess.Popen(command(*arguments), stderr=subprocess.PIPE, encoding="utf-8") as process:
            notes = ""
            for line in process.stderr:
                notes += line
                if at in line:
                    process.send_signal(signal.SIGTERM)
            self.assertEqual(process.wait(TIMEOUT), 1, notes)
        return notes

    def assert_like_max_steps(self, *job, ranks=1):
        timed = self.learn(*job, *ENDLESS, *BRIEF, ranks=ranks)
        self.assertIn(f"--minutes 0.01 allows {steps_of(timed)} of the ", self.notes)
        self.assertTrue(outcome(timed) == outcome(self.learn(*job, "--max-steps", steps_of(timed), ranks=ranks)))
        return timed

    def test_it_is_the_run_that_max_steps_and_its_config_make(self):
        for device in (REFERENCE, ("--kernels", "auto")):
            with self.subTest(device=device):
                timed = self.assert_like_max_steps(*self.job, *device)
                self.assertTrue(outcome(timed) == outcome(self.learn("train", "--config", timed, *device)))
                self.assertEqual(config_of(timed)["both-ways"], 0)  # which the endless run would have had
                self.assertNotIn("minutes", config_of(timed))
                self.assertFalse(list(timed.glob("*.trial*")))

    def test_the_parser_and_the_image_classifier(self):
        self.assert_like_max_steps("parser", "train", "--train", TREEBANK, *PARSER, *REFERENCE)
        self.assert_like_max_steps("image", "train", *stroke_flags(self, 100), "--filters", 4, *REFERENCE)

    def test_fine_tuning_starts_from_the_untouched_model(self):
        base = self.learn(*self.job, *REFERENCE, "--max-steps", 3)
        self.assert_like_max_steps(*self.job, *REFERENCE, "--init", base)

    def test_ranks_agree_on_the_steps(self):
        for flags in ((), ("--sync-every", 3)):
            with self.subTest(flags=flags):
                self.assert_like_max_steps(*self.job, *REFERENCE, *flags, ranks=2)
        words = command(*self.job, *REFERENCE, "--out", self.fresh())
        self.assertIn("differs from rank 0 in --minutes", launch([*words, *BRIEF], words).stderr)

    def test_it_never_lengthens_a_run(self):
        timed = self.learn(*self.job, *REFERENCE, "--max-steps", 5, "--minutes", 100)
        self.assertIn("allows all 5 ", self.notes)
        self.assertTrue(outcome(timed) == outcome(self.learn(*self.job, *REFERENCE, "--max-steps", 5)))

    def test_the_printed_command_resumes_without_timing_again(self):
        long = self.fresh()
        self.interrupted(*self.job, *REFERENCE, *ENDLESS, "--word-dropout", 0.1, "--out", long, at="settings:")
        self.assertEqual((config_of(long)["both-ways"], config_of(long)["patience"]), (0.7, 30))

        out = self.fresh()
        notes = self.interrupted("train", "--config", long, *REFERENCE, "--minutes", 0.03, "--out", out, at="settings:")
        [resume] = re.findall("to go on from the checkpoint: (.*)", notes)
        self.assertNotIn("allows", succeed(*shlex.split(resume)[1:]).stderr)
        # The config's defaults were chosen again, and the user's own setting stayed.
        unbroken = self.learn(*self.job, *REFERENCE, "--max-steps", steps_of(out), "--word-dropout", 0.1)
        self.assertTrue(outcome(out) == outcome(unbroken))
        self.assertEqual(config_of(out), config_of(unbroken))

    def test_a_config_may_give_the_minutes(self):
        config = self.write(json.dumps({"minutes": 0.01, "epochs": 10**6, "warmup": 10**5}))
        self.assertLess(steps_of(self.learn(*self.job, *REFERENCE, "--config", config)), 10**5)
        self.assertIn("--warmup 100000 is over half", self.notes)

    def test_a_long_run_says_so_with_flags_that_work(self):
        out, job = self.fresh(), (*self.job, *REFERENCE, *ENDLESS, "--width", 258)
        notes = self.interrupted(*job, "--out", out, at="smaller model")
        self.assertRegex(notes, r"warning: .* steps will take about \d+ days")
        plain, smaller = (shlex.split(flags) for flags in re.findall(": (--minutes 60.*)", notes))
        self.assertEqual(plain, ["--minutes", "60"])
        self.assertEqual(config_of(self.learn(*job, *smaller, "--max-steps", 1, "--batch", 1))["width"], 256)
        notes = self.interrupted("train", "--resume", *REFERENCE, "--out", out, at="to end in")
        self.assertRegex(notes, r"resume .*: --max-steps \d+\n")

    def test_bad_values(self):
        for value in ("0", "-1", "nan", "1e9", "1h"):
            self.assert_refused((*self.job, *REFERENCE, "--out", self.fresh(), "--minutes", value), "--minutes")
        self.assert_refused(("compare", "--out", self.fresh(), *self.job, *BRIEF), "--time-limit")


if __name__ == "__main__":
    unittest.main()
