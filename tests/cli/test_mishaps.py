"""A failing device, a full disk and a folder that cannot be written never cost the last checkpoint."""

import ctypes
import os
import resource
import shlex
import unittest

from harness import REFERENCE, TINY, CommandTest, lines_of, read_safetensors, reversed_numbers, run, succeed

PAIRS = reversed_numbers(200)


def saved_files(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.safetensors*")}


def outcome(folder):
    return (folder / "model.safetensors").read_bytes(), read_safetensors(folder / "checkpoint.safetensors")[1]


def obey_permissions():
    """Makes the next program give up root's power to write anywhere."""
    pr_capbset_drop, cap_dac_override = 24, 1
    if os.geteuid() == 0 and ctypes.CDLL(None).prctl(pr_capbset_drop, cap_dac_override, 0, 0, 0) != 0:
        raise PermissionError


class Mishaps(CommandTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.flags = *cls.corpus(PAIRS), "--dropout", 0.2, "--max-steps", 30, "--valid-every", 10, "--save-every", 5

    def follow_the_advice(self, result):
        self.assertEqual(result.returncode, 1, result.stderr)
        [line] = [line for line in lines_of(result.stderr) if line.startswith("to go on from the checkpoint: ")]
        return succeed(*shlex.split(line.split(": ", 1)[1])[1:]).stderr

    def test_a_failed_opencl_call(self):
        out = self.fresh()
        trigger = out / "model.safetensors"  # written at step 10, before that step's checkpoint
        environment = self.preloading("failing_driver.c", CLSEQ_FAIL_AFTER=str(trigger))
        result = run("train", *TINY, *self.flags, "--out", out, env=environment)
        self.assertIn("CL_OUT_OF_RESOURCES", result.stderr)
        succeed("info", out)
        self.assertIn("resuming from step 5 ", self.follow_the_advice(result))
        self.assertTrue(outcome(out) == outcome(self.train(*self.flags, device=())))

    def test_a_disk_that_fills_at_each_kind_of_write(self):
        unbroken = self.train(*self.flags, "--save-every", 20)
        sizes = {name: len(content) for name, content in saved_files(unbroken).items()}
        for name, size in sizes.items():
            with self.subTest(name):
                out = self.fresh()
                result = run(
                    *("train", *TINY, *REFERENCE, *self.flags, "--save-every", 20, "--out", out),
                    preexec_fn=lambda size=size: resource.setrlimit(resource.RLIMIT_FSIZE, (size // 2, size // 2)),
                )
                self.assertIn(f"cannot write {out / name}", result.stderr)
                self.assertEqual(list(out.glob("*.partial")), [])
                self.follow_the_advice(result)
                self.assertTrue(outcome(out) == outcome(unbroken))

    def test_a_log_that_cannot_be_written_is_found_at_the_start(self):
        out = self.train(*self.flags)
        before = saved_files(out)
        (out / "log.jsonl").unlink()
        (out / "log.jsonl").symlink_to("/dev/full")
        result = run("train", *REFERENCE, "--out", out, "--resume", "--max-steps", 40)
        self.assertEqual(result.returncode, 1)
        self.assertIn(f"cannot write {out / 'log.jsonl'}", result.stderr)
        self.assertTrue(saved_files(out) == before)

    def test_a_folder_that_cannot_be_written_is_found_at_the_start(self):
        out = self.train(*self.flags)
        before = saved_files(out)
        out.chmod(0o555)
        self.addCleanup(out.chmod, 0o755)
        for folder in (out, out / "inner"):
            arguments = "train", *TINY, *REFERENCE, *self.flags, "--max-steps", 40, "--out", folder, "--resume"
            result = run(*arguments, preexec_fn=obey_permissions)
            self.assertNotEqual(result.returncode, 0)
            self.assertRegex(result.stderr, rf"^clseq: cannot .*{folder}: Permission denied\n$")
        self.assertTrue(saved_files(out) == before)


if __name__ == "__main__":
    unittest.main()
