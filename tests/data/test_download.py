"""The Multi30k script, run on a copy with its own checksums against a mirror in a temporary folder."""

import gzip
import hashlib
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "data" / "download_multi30k"
TEXT = b"Ein Satz.\n"


class Download(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.script = shutil.copy(SCRIPT, self.folder)
        (self.folder / "multi30k.sha256").write_text(f"{hashlib.sha256(TEXT).hexdigest()}  test2016.de\n")
        self.mirrored = self.folder / "test_2016_flickr.de.gz"
        self.mirrored.write_bytes(gzip.compress(TEXT))
        self.saved = self.folder / "multi30k" / "test2016.de.gz"

    def download(self):
        environment = os.environ | {"MULTI30K_URL": self.folder.as_uri()}
        return subprocess.run([self.script], env=environment, capture_output=True, text=True)

    def assert_refused(self, complaint):
        result = self.download()
        self.assertEqual(result.returncode, 1)
        self.assertIn(complaint, result.stderr)
        self.assertEqual(list(self.saved.parent.iterdir()), [])

    def test_downloads_once(self):
        self.assertEqual(self.download().returncode, 0)
        self.mirrored.unlink()
        self.assertEqual(self.download().returncode, 0)
        self.assertEqual(gzip.decompress(self.saved.read_bytes()), TEXT)

    def test_replaces_a_damaged_file(self):
        self.saved.parent.mkdir()
        self.saved.write_bytes(gzip.compress(TEXT)[:-4])
        self.assertEqual(self.download().returncode, 0)
        self.assertEqual(gzip.decompress(self.saved.read_bytes()), TEXT)

    def test_refuses_other_text(self):
        self.mirrored.write_bytes(gzip.compress(b"Kein Satz.\n"))
        self.assert_refused("does not match its checksum")

    def test_reports_a_missing_file(self):
        self.mirrored.unlink()
        self.assert_refused("cannot download")


if __name__ == "__main__":
    unittest.main()
