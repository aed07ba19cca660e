"""The portable kernels on Mesa's rusticl, which serves older AMD cards, here over its CPU driver."""

import json
import os
import unittest

from devices import DeviceTest
from harness import run

# Mesa 22 allows any kernel only 32 items, and counts its local memory twice.
PLAIN = "fused_step_limit=0,small_products=0,packed=0"


class Rusticl(DeviceTest):
    flags = ("--platform", "rusticl", "--kernels", "portable")
    environment = (("RUSTICL_ENABLE", "llvmpipe"),)
    device_name = "rusticl"

    def tuning(self):
        devices = json.loads(run("devices", "--json", env=os.environ | dict(self.environment)).stdout)
        [driver] = [device["driver"] for device in devices if device["platform"] == self.device_name]
        return PLAIN if driver.startswith("22.") else ""

    def test_check(self):
        self.assert_checks("--quick", tuning=self.tuning())  # llvmpipe silently ends a loop after 65,535 turns

    def test_unfused_steps(self):
        self.assert_checks("--quick", "--filter", "recurrent/lstm", tuning=f"{self.tuning()} fused_step_limit=0")


if __name__ == "__main__":
    unittest.main()
