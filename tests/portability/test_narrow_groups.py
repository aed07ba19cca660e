"""The portable kernels on PoCL, behind a driver that allows each kernel fewer items than the device does."""

import os
import unittest
from pathlib import Path

from devices import DeviceTest
from harness import REFERENCE, TINY, arrays, reversed_numbers, run, succeed, worst_error


class NarrowGroups(DeviceTest):
    flags = ("--platform", "pocl", "--kernels", "portable")
    device_name = "Portable Computing Language"

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.environment = cls.preloading("narrow_driver.c", CLSEQ_GROUP_LIMIT="100")
        cls.job = ("train", *TINY, *cls.corpus(reversed_numbers(40)), "--max-steps", 3)
        cls.expected = cls.fresh()
        succeed(*cls.job, *REFERENCE, "--out", cls.expected)

    def own_cache(self):
        """For the record of the check at start."""
        kernels = Path(os.environ["XDG_CACHE_HOME"], "pocl", "kcache")
        return {"XDG_CACHE_HOME": self.fresh("cache"), "POCL_CACHE_DIR": kernels}

    def assert_trains(self, environment):
        """Returns standard error."""
        out = self.fresh()
        result = run(*self.job, *self.flags, "--out", out, env=environment)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertLess(worst_error(arrays(out, "mean."), arrays(self.expected, "mean.")), 1e-3)
        return result.stderr

    def test_every_operation_takes_smaller_groups(self):
        self.assert_checks("--quick", tuning="fused_step_limit=0,small_products=0")

    def test_a_refusal_at_start_leads_to_a_plainer_plan(self):
        told = self.assert_trains(self.environment | self.own_cache())
        self.assertRegex(told, r"check at start failed .*needs work-groups of \d+ items, and the driver allows it 100")

    def test_a_later_refusal_leads_to_plainer_recurrent_kernels(self):
        cache = self.own_cache()
        self.assertNotIn("plainer", self.assert_trains(os.environ | cache))
        told = self.assert_trains(self.environment | cache)
        self.assertRegex(told, r"using plainer recurrent kernels: .*the driver allows it 100")

    def test_too_few_items_are_named_as_the_cause(self):
        result = run("check", "--filter", "clear/one", *self.flags, env=self.environment | {"CLSEQ_GROUP_LIMIT": "31"})
        self.assertEqual(result.returncode, 1)
        self.assertIn("it needs work-groups of 32 items, and the driver allows it 31", result.stdout)


if __name__ == "__main__":
    unittest.main()
