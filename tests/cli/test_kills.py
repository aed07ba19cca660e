"""kill -9 at random moments loses nothing but the steps since the last save. CLSEQ_KILLS sets how many kills."""

import json
import os
import random
import re
import signal
import subprocess
import time
import unittest

from harness import REFERENCE, TIMEOUT, TINY, CommandTest, command, read_log, read_safetensors, reversed_numbers

KILLS = int(os.environ.get("CLSEQ_KILLS", "9"))
DEVICE = ("--device", os.environ["CLSEQ_KILLS_DEVICE"]) if "CLSEQ_KILLS_DEVICE" in os.environ else REFERENCE
STEPS_PER_KILL = 30


def saved_step(folder):
    path = folder / "checkpoint.safetensors"
    return json.loads(read_safetensors(path)[0]["state"])["step"] if path.exists() else None


def outcome(folder):
    validations = [record | {"seconds": 0} for record in read_log(folder, "validation")]
    weights = read_safetensors(folder / "checkpoint.safetensors")[1]
    return (folder / "model.safetensors").read_bytes(), weights, validations


def unfinished_saves(folder):
    """The temporary files that saves write, each with its time of change."""
    found = set()
    for path in folder.glob("*.safetensors.partial"):
        try:
            found.add((path.name, path.stat().st_mtime_ns))
        except FileNotFoundError:
            continue
    return found


class Kills(CommandTest):
    def wait_until(self, process, condition):
        deadline = time.monotonic() + TIMEOUT
        while not condition():
            self.assertIsNone(process.poll(), "the run ended too soon")
            self.assertLess(time.monotonic(), deadline)

    def stop_within_a_save(self, process, out, leftovers):
        while True:
            self.wait_until(process, lambda: unfinished_saves(out) - leftovers)
            process.send_signal(signal.SIGSTOP)
            os.waitpid(process.pid, os.WUNTRACED)
            if unfinished_saves(out) - leftovers:
                return
            process.send_signal(signal.SIGCONT)

    def assert_resumed(self, messages, step):
        """A run that is killed as it starts may not have said anything yet."""
        for found in re.findall(r"resuming from step (\d+) ", messages):
            self.assertEqual(int(found), step)
        self.assertNotIn("clseq:", messages)

    def test_every_resume_starts_from_the_last_save_and_ends_with_the_same_bits(self):
        steps = STEPS_PER_KILL * KILLS
        flags = *self.corpus(reversed_numbers(400)), "--layers", 2, "--dropout", 0.2, "--word-dropout", 0.1
        flags += "--both-ways", 0.5, "--max-steps", steps, "--patience", 0, "--valid-every", 10
        began = time.monotonic()
        unbroken = self.train(*flags, "--save-every", 2, device=DEVICE)
        step_seconds = (time.monotonic() - began) / steps

        out, generator, within_saves = self.fresh(), random.Random(0), 0
        arguments = command("train", *TINY, *DEVICE, *flags, "--save-every", 2, "--out", out, "--resume")
        for kill in range(KILLS):
            step, leftovers = saved_step(out), unfinished_saves(out)
            with subprocess.Popen(arguments, stderr=subprocess.PIPE, encoding="utf-8") as process:
                try:
                    if kill % 3:  # the others may come during the start
                        goal = (step or 0) + generator.randint(1, STEPS_PER_KILL // 2)
                        self.wait_until(process, lambda goal=goal: (saved_step(out) or 0) >= goal)
                    if kill % 3 == 2:
                        self.stop_within_a_save(process, out, leftovers)
                    else:
                        time.sleep(generator.uniform(0, 5 * step_seconds))
                finally:
                    process.kill()
                self.assert_resumed(process.communicate()[1], step)
            self.assertEqual(process.returncode, -signal.SIGKILL)
            self.assertGreaterEqual(saved_step(out) or 0, step or 0)
            within_saves += bool(unfinished_saves(out) - leftovers)

        step = saved_step(out)
        last = subprocess.run(arguments, stderr=subprocess.PIPE, encoding="utf-8", timeout=TIMEOUT, check=True)
        self.assertIn(f"resuming from step {step} ", last.stderr)
        self.assertTrue(outcome(out) == outcome(unbroken))
        self.assertGreaterEqual(within_saves, KILLS // 3)
        self.assertEqual(unfinished_saves(out), set())
        print(f"{KILLS} kills, {within_saves} of them during a save")


if __name__ == "__main__":
    unittest.main()
