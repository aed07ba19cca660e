"""A signal gives up a long validation, and the resumed run ends as if it had never been stopped."""

import os
import signal
import subprocess
import time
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
from launcher import ENVIRONMENT, child_of_rank, mpirun, succeed_on_ranks
from pictures import idx, stroke_flags, strokes

SAMPLE = Path(__file__).parents[1] / "parser/sample.conllu"
PAIRS = reversed_numbers(1000, longest=6)


def outcome(folder):
    validations = [record | {"seconds": 0} for record in read_log(folder, "validation")]
    tensors = read_safetensors(folder / "checkpoint.safetensors")[1]
    return validations, (folder / "model.safetensors").read_bytes(), tensors


class LongValidation(CommandTest):
    def stop(self, arguments, step, ranks):
        """Signals the last rank in the validation at that step. A pause of rank 0 makes that long on any machine."""
        out = self.fresh()
        words = command(*arguments, "--out", out)
        words = mpirun(*[words] * ranks) if ranks > 1 else words
        with subprocess.Popen(
            words, stderr=subprocess.PIPE, stdin=subprocess.DEVNULL, text=True, env=ENVIRONMENT
        ) as job:
            log, deadline = out / "log.jsonl", time.monotonic() + TIMEOUT
            while not (log.exists() and f'"train", "step": {step},' in log.read_text()):
                self.assertIsNone(job.poll())
                self.assertLess(time.monotonic(), deadline)
                time.sleep(0.002)
            time.sleep(0.03)
            first, last = (child_of_rank(job, rank) if ranks > 1 else job.pid for rank in (0, ranks - 1))
            os.kill(first, signal.SIGSTOP)
            os.kill(last, signal.SIGTERM)
            time.sleep(0.3)
            os.kill(first, signal.SIGCONT)
            messages = job.communicate(timeout=TIMEOUT)[1]
        self.assertEqual(job.returncode, 1, messages)
        self.assertIn("to go on from the checkpoint", messages)
        self.assertEqual(read_log(out, "validation"), [])
        return out

    def assert_stops_and_resumes(self, arguments, step, ranks=1):
        def train(*more):
            words = *arguments, *REFERENCE, *more
            return succeed_on_ranks(ranks, *words) if ranks > 1 else succeed(*words)

        out, unbroken = self.stop((*arguments, *REFERENCE), step, ranks), self.fresh()
        self.assertIn(f"resuming from step {step} ", train("--out", out, "--resume").stderr)
        train("--out", unbroken)
        self.assertTrue(outcome(out) == outcome(unbroken))

    def translation(self, *flags):
        return "train", *TINY, *self.corpus(PAIRS[:200]), *self.corpus(PAIRS[200:], "--valid-"), *flags

    def test_in_the_midst_of_a_run(self):
        self.assert_stops_and_resumes(self.translation("--max-steps", 6, "--valid-every", 4), 4)

    def test_under_mpirun_when_only_a_waiting_rank_gets_the_signal(self):
        self.assert_stops_and_resumes(self.translation("--max-steps", 4), 4, ranks=2)

    def test_a_parser(self):
        valid = self.write(SAMPLE.read_bytes() * 300)
        small = "--embedding", 16, "--encoder-layers", 1, "--encoder-width", 8, "--layers", 1, "--width", 8
        arguments = "parser", "train", "--train", SAMPLE, "--valid", valid, *small, "--hidden", 16
        self.assert_stops_and_resumes((*arguments, "--max-steps", 2, "--valid-every", 2), 2)

    def test_images(self):
        pixels, labels = strokes(30)
        valid = "--valid-images", self.write(idx((12000, 7, 9), pixels * 400)), "--valid-labels"
        arguments = "image", "train", *stroke_flags(self, 30), *valid, self.write(idx((12000,), labels * 400))
        self.assert_stops_and_resumes((*arguments, "--batch", 4, "--max-steps", 2, "--valid-every", 2), 2)


if __name__ == "__main__":
    unittest.main()
