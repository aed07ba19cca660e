"""Runs data_parallel_checks.c on three ranks."""

import os
import sys
from pathlib import Path

from launcher import launch, skip_file_without_mpi

skip_file_without_mpi()
result = launch(*[[Path(os.environ["CLSEQ_BUILD"]) / "tests" / "data_parallel_checks"]] * 3, CMOCKA_TEST_ABORT="1")
print(result.stdout, result.stderr)
sys.exit(result.returncode)
