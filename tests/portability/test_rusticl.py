"""The portable kernels on Mesa's rusticl, which serves older AMD cards, here over its CPU driver."""

import json
import os
import unittest

from devices import DeviceTest
from harness import run

UNTILED = "fused_step_limit=0,small_products=0"


class Rusticl(DeviceTest):
    flags = ("--platform", "rusticl", "--kernels", "portable")
    environment = (("RUSTICL_ENABLE", "llvmpipe"),)
    device_name = "rusticl"

    def test_check(self):
        devices = json.loads(run("devices", "--json", env=os.environ | dict(self.environment)).stdout)
        [driver] = [device["driver"] for device in devices if device["platform"] == self.device_name]
        tuning = UNTILED if driver.startswith("22.") else ""  # which allows any kernel only 32 items
        self.assert_checks("--quick", tuning=tuning)  # llvmpipe silently ends a loop after 65,535 turns

    def test_unfused_steps(self):
        self.assert_checks("--quick", "--filter", "recurrent/lstm", tuning=UNTILED)


if __name__ == "__main__":
    unittest.main()
