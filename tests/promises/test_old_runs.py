"""A release's configs repeat its runs, and its checkpoints resume to where it got. fixtures/release_runs.py wrote them.

Bits are not compared: the reference calls the C library's tanhf, expf and logf, which round differently from one
version to the next. One space less in the corpus is shown to move a run by far more than the tolerance.
"""

import json
import shutil
import unittest
from pathlib import Path

from harness import REFERENCE, CommandTest, arrays, read_log, read_safetensors, run, succeed, worst_error

FIXTURES = Path(__file__).parents[1] / "fixtures"
RUNS = [FIXTURES / f"release-{release}" / name for release in ("0.1", "0.2") for name in ("subwords", "characters")]
TOLERANCE = 1e-4  # for each tensor, in the Euclidean norm


def checkpoint_of(folder):
    return read_safetensors(folder / "checkpoint.safetensors")


def step_of(folder):
    return json.loads(checkpoint_of(folder)[0]["state"])["step"]


def config_of(folder):
    return json.loads((folder / "config.json").read_text())


def with_one_space_less(fixture):
    """As the release reads it: from 0.2 on, two spaces count as one."""
    shorter = "has " if fixture.parent.name == "release-0.1" else "has"
    return (fixture / "pairs.tsv").read_text(encoding="utf-8").replace("has  ", shorter, 1)


class OldRuns(CommandTest):
    def repeat(self, fixture, pairs):
        """A config names its corpus by an absolute path, so that key is replaced."""
        out, config = self.fresh(), config_of(fixture / "finished") | {"pairs": str(pairs)}
        succeed("train", "--config", self.write(json.dumps(config), "config.json"), "--out", out, *REFERENCE)
        return out

    def resuming(self, fixture, pairs):
        out = shutil.copytree(fixture / "killed", self.fresh())
        return out, ("train", "--pairs", pairs, "--out", out, "--resume", *REFERENCE)

    def assert_ends_as_the_release_did(self, out, fixture):
        finished = fixture / "finished"
        self.assertEqual(step_of(out), step_of(finished))
        for key, value in config_of(finished).items():
            if key != "pairs":
                self.assertEqual(config_of(out)[key], value, key)
        for prefix in ("weights.", "average."):
            ours, theirs = arrays(out, prefix), arrays(finished, prefix)
            self.assertEqual(set(ours), set(theirs))
            for name, values in theirs.items():  # one by one, so that NaN fails
                self.assertLessEqual(worst_error(ours, {name: values}), TOLERANCE, name)

    def test_a_config_repeats_the_run(self):
        for fixture in RUNS:
            with self.subTest(fixture):
                self.assert_ends_as_the_release_did(self.repeat(fixture, fixture / "pairs.tsv"), fixture)

    def test_a_checkpoint_resumes_in_mid_run(self):
        for fixture in RUNS:
            with self.subTest(fixture):
                out, arguments = self.resuming(fixture, fixture / "pairs.tsv")
                saved_step = step_of(out)
                self.assertTrue(0 < saved_step < step_of(fixture / "finished"))
                succeed(*arguments)
                self.assertEqual([record["step"] for record in read_log(out, "resume")], [saved_step])
                self.assert_ends_as_the_release_did(out, fixture)

    def test_text_read_differently_would_be_noticed(self):
        for fixture in RUNS:
            with self.subTest(fixture):
                pairs = self.write(with_one_space_less(fixture), "pairs.tsv")
                ours, theirs = arrays(self.repeat(fixture, pairs), "weights."), arrays(fixture / "finished", "weights.")
                self.assertGreater(worst_error(ours, theirs), 10 * TOLERANCE)
                self.assertEqual(run(*self.resuming(fixture, pairs)[1]).returncode, 2)


if __name__ == "__main__":
    unittest.main()
