"""Runs data_parallel_checks.c on three ranks."""

import os
import sys
from pathlib import Path

from launcher import launch

result = launch(*[[Path(os.environ["CLSEQ_BUILD"]) / "tests" / "data_parallel_checks"]] * 3, CMOCKA_TEST_ABORT="1")
print(result.stdout, result.stderr)
sys.exit(result.returncode)
