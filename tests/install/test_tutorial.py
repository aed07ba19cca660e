"""Runs the commands of docs/tutorial.md exactly as they stand."""

import os
import re
import subprocess
import unittest
from pathlib import Path

from harness import CLSEQ, CommandTest

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


class Tutorial(CommandTest):
    def test_it_does_what_it_says(self):
        text = TUTORIAL.read_text(encoding="utf-8")
        script = "".join(re.findall(r"^```sh\n(.*?)^```", text, re.MULTILINE | re.DOTALL))
        environment = os.environ | {"PATH": f"{Path(CLSEQ).resolve().parent}:{os.environ['PATH']}"}
        shell = ["bash", "-euo", "pipefail", "-c", script]
        result = subprocess.run(shell, cwd=self.folder, env=environment, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stderr)
        single, ensemble = map(float, re.findall(r"  exact ([\d.]+)", result.stdout))
        self.assertGreaterEqual(min(single, ensemble), 90)
        self.assertIn(re.search(r"The first prints `(.*?)`", text)[1], result.stdout.splitlines())
        for path in re.findall(r"`(dates/[\w.]+)`", text):
            self.assertTrue((self.folder / path).exists(), path)


if __name__ == "__main__":
    unittest.main()
