"""Runs repeat, resume and survive mishaps."""

import json
import resource
import shlex
import signal
import subprocess
import time
import unittest

from harness import (
    REFERENCE,
    TIMEOUT,
    TINY,
    CommandTest,
    command,
    lines_of,
    read_log,
    read_safetensors,
    reversed_numbers,
    run,
    succeed,
)

PAIRS = reversed_numbers(400)


def outcome(folder):
    """The model file, and the raw weights and optimiser state of the last step."""
    return (folder / "model.safetensors").read_bytes(), read_safetensors(folder / "checkpoint.safetensors")[1]


class TrainingTest(CommandTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.files = cls.corpus(PAIRS)
        cls.flags = (*cls.files, "--dropout", 0.2, "--layers", 2)

    def arguments(self, out, *flags):
        return "train", *TINY, *REFERENCE, *self.flags, "--out", out, *flags


class Repeating(TrainingTest):
    def test_the_seed_decides_every_bit(self):
        for device in (REFERENCE, ()):
            with self.subTest(device):
                first, again, other = (
                    outcome(self.train(*self.flags, "--max-steps", 30, "--seed", seed, device=device))
                    for seed in (7, 7, 8)
                )
                self.assertTrue(first == again)
                self.assertTrue(first[0] != other[0])

    def test_validating_and_saving_leave_the_weights_alone(self):
        seldom = self.train(*self.flags, "--max-steps", 30)
        often = self.train(*self.flags, "--max-steps", 30, "--valid-every", 7, "--save-every", 4)
        self.assertEqual([record["step"] for record in read_log(often, "validation")], [7, 14, 21, 28, 30])
        self.assertTrue(outcome(seldom)[1] == outcome(often)[1])

    def test_the_model_holds_the_averaged_weights(self):
        out = self.train(*self.flags, "--max-steps", 30)
        model, checkpoint = read_safetensors(out / "model.safetensors")[1], outcome(out)[1]
        self.assertTrue(model["embed.weight"] == checkpoint["average.embed.weight"])
        self.assertTrue(model["embed.weight"] != checkpoint["weights.embed.weight"])


class Resuming(TrainingTest):
    LENGTH = ("--max-steps", 300, "--patience", 0)

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.unbroken = cls.train(*cls.flags, *cls.LENGTH)

    def start(self, out, step, *flags):
        """A run that has logged `step`."""
        process = subprocess.Popen(command(*self.arguments(out, *flags)), stderr=subprocess.PIPE, encoding="utf-8")
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        log, deadline = out / "log.jsonl", time.monotonic() + TIMEOUT
        while not (log.exists() and f'"step": {step},' in log.read_text()):
            self.assertIsNone(process.poll())
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.002)
        return process

    def assert_as_unbroken(self, out):
        self.assertTrue(outcome(out) == outcome(self.unbroken))
        for event in ("train", "validation"):
            steps = [record["step"] for record in read_log(out, event)]
            self.assertEqual(steps, sorted(set(steps)))

    def test_a_signal_saves_and_gives_the_command_that_resumes(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            with self.subTest(number):
                out = self.fresh("it's a run")
                process = self.start(out, 30, *self.LENGTH)
                process.send_signal(number)
                messages = process.communicate(timeout=TIMEOUT)[1]
                self.assertEqual(process.returncode, 1, messages)
                saved = json.loads(read_safetensors(out / "checkpoint.safetensors")[0]["state"])["step"]
                self.assertIn(saved, range(30, 300))
                [line] = [line for line in lines_of(messages) if line.endswith("--resume")]
                resumed = succeed(*shlex.split(line.split(": ", 1)[1])[1:])
                self.assertIn(f"resuming from step {saved} ", resumed.stderr)
                self.assert_as_unbroken(out)

    def test_the_checkpoint_gives_the_settings(self):
        out = self.fresh()
        process = self.start(out, 80, *self.LENGTH, "--resume")
        process.kill()
        self.assertEqual(process.wait(), -signal.SIGKILL)
        (out / "config.json").unlink()
        succeed("train", *self.files, *REFERENCE, "--out", out, "--resume")
        self.assert_as_unbroken(out)

    def test_a_second_trainer_is_refused(self):
        out = self.fresh()
        self.start(out, 1, "--max-steps", 10**6, "--patience", 0)
        self.assert_refused(self.arguments(out, "--resume"), out, "in use")

    def test_a_finished_run_is_left_alone(self):
        before = {path: path.read_bytes() for path in self.unbroken.iterdir()}
        self.assert_refused(self.arguments(self.unbroken), "already holds a run", "--resume")
        self.assert_refused(self.arguments(self.unbroken, "--resume", "--width", 64), "--width was 32, and is now 64")
        self.assert_refused(self.arguments(self.unbroken, "--resume", "--input-feed"), "--input-feed was off")
        self.assert_refused(self.arguments(self.unbroken, "--resume", *self.corpus(PAIRS[1:])), "corpus differs")
        self.assertIn("already complete", succeed(*self.arguments(self.unbroken, "--resume")).stderr)
        self.assertTrue(before == {path: path.read_bytes() for path in self.unbroken.iterdir()})

    def test_more_epochs_go_on(self):
        out = self.train(*self.flags, "--epochs", 1)
        [first] = read_log(out, "validation")
        succeed(*self.arguments(out, "--resume", "--epochs", 3))
        last = read_log(out, "validation")[-1]
        self.assertEqual(last["step"], 3 * first["step"])
        self.assertLess(last["loss"], first["loss"])

    def test_a_model_without_a_checkpoint_is_not_overwritten(self):
        out = self.train(*self.flags, "--max-steps", 1)
        (out / "checkpoint.safetensors").unlink()
        self.assert_refused(self.arguments(out, "--resume"), "no checkpoint")

    def test_a_full_disk_keeps_the_last_checkpoint(self):
        out = self.train(*self.flags, "--max-steps", 5)
        before = (out / "checkpoint.safetensors").read_bytes()
        limit = len(before) // 2
        result = run(
            *self.arguments(out, "--resume", "--max-steps", 10),
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        )
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertIn("cannot write", result.stderr)
        self.assertTrue(before == (out / "checkpoint.safetensors").read_bytes())


class Stopping(TrainingTest):
    def test_divergence_stops_with_advice_and_saves_no_model(self):
        out = self.fresh()
        result = run(*self.arguments(out, "--lr", 1e30, "--max-steps", 200))
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertIn("lower --lr", result.stderr)
        self.assertFalse((out / "model.safetensors").exists())

    def test_early_stopping(self):
        out = self.fresh()
        result = succeed(*self.arguments(out, "--lr", 0, "--max-steps", 500, "--valid-every", 5, "--patience", 3))
        self.assertEqual([record["best"] for record in read_log(out, "validation")], [True, False, False, False])
        self.assertIn("stopped early at step 20", result.stderr)


class Corpora(CommandTest):
    def messages(self, *flags):
        self.out = self.fresh()
        return succeed("train", *TINY, *REFERENCE, "--max-steps", 2, "--out", self.out, *flags).stderr

    def test_skipped_pairs_are_counted(self):
        files = self.corpus([("", "eins"), ("one", " "), ("one " * 9, "eins"), *PAIRS[:100]])
        messages = self.messages(*files, "--max-length", 8)
        self.assertIn("training: 95 pairs; skipped 2 with a blank side and 1 longer than --max-length 8", messages)
        self.assertIn("validation: 5 pairs held out", messages)

    def test_a_repeated_source_is_held_out_whole(self):
        pairs = [(source, target) for source, _ in PAIRS[:30] for _, target in PAIRS[:7]]
        self.assertIn("validation: 14 pairs held out", self.messages(*self.corpus(pairs)))

    def test_one_pair_is_enough(self):
        self.assertIn("none to spare", self.messages(*self.corpus(PAIRS[:1]), "--tokens", "subword"))

    def test_a_table_trains_the_same_model_as_two_files(self):
        self.messages(*self.corpus(PAIRS))
        from_files = outcome(self.out)
        table = self.write("de;en\r\n" + "".join(f"{target};{source}\r\n" for source, target in PAIRS))
        self.messages("--pairs", table, "--header", "yes", "--columns", "en,de")
        self.assertTrue(outcome(self.out) == from_files)


if __name__ == "__main__":
    unittest.main()
