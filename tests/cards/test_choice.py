"""Which device a user gets, on machines with a simulated card and on one with no driver."""

import json
import os
import unittest

from harness import REFERENCE, CommandTest, as_text, reversed_numbers, run, succeed
from simulation import USUAL_NAMES, with_cards

TYPED = {
    "gtx1080": ("1080", "nvidia", "GTX 1080", "nvidia geforce gtx 1080"),
    "rtx2060": ("2060", "rtx2060"),
    "rtx3060": ("3060", "rtx 3060", "gpu"),
    "rx580": ("580", "amd", "radeon", "rx 580", "polaris10"),
    "rx7900": ("7900", "amd", "radeon", "rx 7900", "AMD Radeon RX 7900 XTX", "gfx1100"),
    "a770": ("a770", "770", "intel", "arc", "arc a770", "Intel Arc A770"),
}


class Cards(CommandTest):
    def opened(self, cards, *flags):
        """Standard error of a command that opens its device and builds no kernel."""
        result = run("tune", "--forget", *flags, env=with_cards(*cards) | {"XDG_CACHE_HOME": self.folder})
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stderr

    def assert_takes(self, name, cards, *flags):
        told = self.opened(cards, *flags)
        self.assertIn(f"device: {name} (", told)
        self.assertNotIn("warning", told)

    def test_a_card_is_taken_by_default_and_by_name(self):
        for card, name in USUAL_NAMES.items():
            for flags in [(), *(("--device", typed) for typed in (name, *TYPED[card]))]:
                with self.subTest(card=card, flags=flags):
                    self.assert_takes(name, [card], *flags)

    def test_a_name_picks_among_cards(self):
        for typed, card in {"nvidia": "rtx3060", "2060": "rtx2060", "amd": "rx7900", "intel": "a770"}.items():
            self.assert_takes(USUAL_NAMES[card], USUAL_NAMES, "--device", typed)

    def test_the_cpu_can_still_be_asked_for(self):
        for typed in ("cpu", "ryzen", "7900x 12-core", "AuthenticAMD", "0"):
            self.assertRegex(self.opened(["rx7900"], "--device", typed), "^device: .*Ryzen")

    def test_the_list_has_both_names(self):
        cpu, card = json.loads(run("devices", "--json", env=with_cards("rx7900")).stdout)
        self.assertEqual((cpu["kind"], cpu["default"], cpu["usual_name"]), ("CPU", False, cpu["name"]))
        self.assertEqual((card["name"], card["usual_name"], card["default"]), ("gfx1100", "Radeon RX 7900 XTX", True))
        listed = run("devices", env=with_cards("rx7900")).stdout
        self.assertRegex(listed, r"--device 1: Radeon RX 7900 XTX \(the default\)\n(    .*\n)+.*gfx1100\n")


class NoDriver(CommandTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        pairs = reversed_numbers(20)
        cls.files = cls.corpus(pairs)
        cls.text = as_text(source for source, _ in pairs)
        model = cls.train(*cls.files, "--max-steps", 20)
        cls.commands = ("translate", "--model", model), ("score", "--model", model, *cls.files)
        cls.environment = os.environ | {"OCL_ICD_VENDORS": str(cls.fresh().parent), "OCL_ICD_FILENAMES": ""}

    def test_translate_and_score_fall_back(self):
        for command in self.commands:
            result = run(*command, stdin=self.text, env=self.environment)
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assertEqual(result.stdout, succeed(*command, *REFERENCE, stdin=self.text).stdout)
            self.assertRegex(result.stderr, "warning: .*slow reference.*no OpenCL platform.*pocl-opencl-icd")

    def test_nothing_else_does(self):
        asked = ("--device", "nvidia"), ("--platform", "0"), ("--precision", "bf16")
        others = ("train", *self.files, "--out", self.fresh()), ("check",), ("bench",)
        for command in (*((*command, *flags) for command in self.commands for flags in asked), *others):
            with self.subTest(command):
                result = run(*command, stdin=self.text, env=self.environment)
                self.assertEqual((result.returncode, result.stdout), (1, ""))
                self.assertIn("no OpenCL platform found", result.stderr)

    def test_a_bad_flag_is_still_refused(self):
        result = run(*self.commands[0], "--precision", "fp8", env=self.environment)
        self.assertEqual(result.returncode, 2)
        self.assertIn("fp8", result.stderr)


if __name__ == "__main__":
    unittest.main()
