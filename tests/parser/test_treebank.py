"""Both oracles rebuild every tree of UD English EWT, if $CLSEQ_DATA/ud-ewt holds it."""

import os
import subprocess
import sys
from pathlib import Path

folder = Path(os.environ.get("CLSEQ_DATA", "data"), "ud-ewt")
files = sorted([*folder.glob("*.conllu"), *folder.glob("*.conllu.gz")])
if not files:
    print("skipped: $CLSEQ_DATA/ud-ewt holds no treebank")
    sys.exit(77)
sys.exit(subprocess.call([Path(os.environ["CLSEQ_BUILD"], "tests", "parser_test_oracle"), *files]))
