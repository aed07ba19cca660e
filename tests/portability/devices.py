"""What each stand-in for a graphics card must do: pass `clseq check`, and learn."""

import os
import subprocess

from harness import CLSEQ, TINY, CommandTest, as_text, lines_of, reversed_numbers


class DeviceTest(CommandTest):
    wrapper = ()
    flags = ()
    environment = ()
    device_name = ""

    def clseq(self, *arguments, tuning="", stdin=""):
        result = subprocess.run(
            [*map(str, (*self.wrapper, CLSEQ, *arguments, *self.flags))],
            env=os.environ | dict(self.environment) | {"CLSEQ_TUNING": tuning},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
        )
        self.assertEqual(result.returncode, 0, f"{arguments}\n{result.stdout}{result.stderr[-4000:]}")
        self.assertRegex(result.stderr, f"(?m)^device: .*{self.device_name}")
        self.assertNotIn("check at start", result.stderr)
        return result

    def assert_checks(self, *flags, tuning=""):
        result = self.clseq("check", *flags, tuning=tuning)
        self.assertRegex(result.stdout, r"\n[1-9]\d* passed, 0 failed\n$")
        return result

    def assert_learns(self, tuning=""):
        """With two layers, which a wavefront needs."""
        pairs = reversed_numbers(500, shortest=2, longest=3)
        sources, targets = zip(*pairs[-50:], strict=True)
        model = self.fresh()
        settings = (*TINY, "--layers", 2, "--dropout", 0.1, "--max-steps", 400)
        self.clseq("train", *settings, *self.corpus(pairs[:-50]), "--out", model, tuning=tuning)
        found = lines_of(self.clseq("translate", "--model", model, stdin=as_text(sources), tuning=tuning).stdout)
        self.assertGreaterEqual(sum(a == b for a, b in zip(found, targets, strict=True)), 45, found)
