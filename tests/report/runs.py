"""Runs that the tests of the report and of the events share."""

import shutil

from harness import REFERENCE, CommandTest, read_log, reversed_numbers, succeed

KEYS = {"train": ("loss", "gradient_norm", "lr", "items_per_s"), "validation": ("loss", "bleu")}


def logged_scalars(folder):
    """The steps and values of each tag."""
    return {
        f"{event}/{key}": [(record["step"], record[key]) for record in read_log(folder, event)]
        for event, keys in KEYS.items()
        for key in keys
    }


def resume(folder, steps):
    return succeed("train", *REFERENCE, "--out", folder, "--resume", "--max-steps", steps)


class RunTest(CommandTest):
    @classmethod
    def start(cls, steps):
        flags = "--max-steps", steps, "--valid-every", 20, "--valid-metric", "bleu"
        return cls.train(*cls.corpus(reversed_numbers(400)), *flags)

    @classmethod
    def overtaken(cls):
        """As a kill leaves it: the checkpoint is of step 140, and everything else has reached step 200."""
        folder = cls.start(140)
        checkpoint, kept = folder / "checkpoint.safetensors", cls.fresh()
        shutil.copy(checkpoint, kept)
        resume(folder, 200)
        shutil.copy(kept, checkpoint)
        return folder

    def assert_scalars_are_the_log(self, scalars, folder):
        expected = logged_scalars(folder)
        self.assertEqual(set(scalars), set(expected))
        for tag, points in expected.items():
            self.assertEqual([step for step, _ in scalars[tag]], sorted({step for step, _ in points}), tag)
            for (_, ours), (_, logged) in zip(scalars[tag], points, strict=True):
                self.assertAlmostEqual(ours, logged, delta=1e-6 * abs(logged))
