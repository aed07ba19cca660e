"""The portable kernels on Mesa's rusticl, which serves older AMD cards, here over its CPU driver."""

import unittest

from devices import DeviceTest


class Rusticl(DeviceTest):
    flags = ("--platform", "rusticl", "--kernels", "portable")
    environment = (("RUSTICL_ENABLE", "llvmpipe"),)
    device_name = "rusticl"

    def test_check(self):
        self.assert_checks("--quick")  # llvmpipe silently ends a loop after 65,535 turns

    def test_unfused_steps(self):
        self.assert_checks("--quick", "--filter", "recurrent/lstm", tuning="fused_step_limit=0")


if __name__ == "__main__":
    unittest.main()
