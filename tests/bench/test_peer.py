"""Scores and gradients of a briefly trained model agree with the PyTorch peer, which computes them in float64.

Arguments choose the device, as in `test_peer.py --platform NVIDIA --kernels portable`. With none, the default device
and the reference are both checked.
"""

import contextlib
import io
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

try:
    import torch_peer
    from safetensors.torch import load_file
except ImportError as error:
    print(f"skipped: needs PyTorch and safetensors ({error})")
    sys.exit(77)

SCORE_TOLERANCE = 1e-3
GRADIENT_TOLERANCE = 1e-4  # for each tensor: in the Euclidean norm, and its worst element against its largest
DEVICES = [sys.argv[1:]] if sys.argv[1:] else [[], ["--device", "reference"]]
CORPUS = Path(__file__).resolve().parents[2] / "data" / "demo"
TRAINING = ["--layers", "2", "--width", "46", "--vocab", "500", "--batch", "16", "--max-steps", "60", "--lr", "0.01"]
# Beyond the corpus's own range of lengths: one token against many, both ways.
LOPSIDED = [("Today", "Heute schläft der Mann im Garten. " * 4), ("The man sleeps in the garden. " * 5, "Heute")]


def run(*command):
    result = subprocess.run(command, capture_output=True, encoding="utf-8")
    if result.returncode:
        raise AssertionError(f"{command} exited with {result.returncode}:\n{result.stderr}")
    return result


def peer_score(model, ids, gradients):
    """The peer's own command line, without starting PyTorch again."""
    arguments = ["torch_peer.py", "score", "--model", str(model), "--ids", str(ids), "--grads", str(gradients)]
    with mock.patch.object(sys, "argv", arguments), contextlib.redirect_stdout(io.StringIO()) as output:
        torch_peer.main()
    return json.loads(output.getvalue())["logprobs"]


def relative_error(actual, expected):
    difference = actual.double() - expected.double()
    return max((difference.norm(order) / expected.norm(order)).item() for order in (2, float("inf")))


class AgreesWithPeer(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.model = self.folder / "run" / "model.safetensors"
        for side, language in enumerate(("en", "de")):
            lines = (CORPUS / f"test.{language}").read_text(encoding="utf-8").splitlines()[:11]
            lines[5:5] = [pair[side] for pair in LOPSIDED]
            (self.folder / language).write_text("\n".join(lines) + "\n", encoding="utf-8")

    def check(self, *options):
        corpus = ["--src", CORPUS / "valid.en", "--tgt", CORPUS / "valid.de"]
        corpus += ["--valid-src", self.folder / "en", "--valid-tgt", self.folder / "de"]
        run(os.environ["CLSEQ"], "train", *corpus, "--out", self.model.parent, *TRAINING, *options, *DEVICES[0])
        weights = load_file(self.model)
        self.assertEqual(weights["decoder.weight_ih_l0"].shape[1], 92 if options else 46)
        self.assertIn("decoder.weight_ih_l1", weights)
        for device in DEVICES:
            with self.subTest(device=device):
                self.compare(device)

    def compare(self, device):
        ids, ours, theirs = (self.folder / name for name in ("ids.jsonl", "ours", "theirs"))
        pairs = ["--src", self.folder / "en", "--tgt", self.folder / "de"]
        scored = run(
            os.environ["CLSEQ"], "score", "--model", self.model, *pairs, "--json", "--precision", "fp32", *device
        )
        ids.write_text(scored.stdout, encoding="utf-8")
        rows = [json.loads(line) for line in scored.stdout.splitlines()]
        for side in ("source_ids", "target_ids"):
            self.assertGreater(len({len(row[side]) for row in rows}), 4, "the batch must be ragged")
        dumped = run(Path(os.environ["CLSEQ_BUILD"], "tests", "dump_gradients"), self.model, ids, ours, *device)

        logprobs = peer_score(self.model, ids, theirs)
        score_errors = [abs(row["logprob"] - logprob) for row, logprob in zip(rows, logprobs, strict=True)]
        actual, expected = load_file(ours), load_file(theirs)
        self.assertEqual({n: t.shape for n, t in actual.items()}, {n: t.shape for n, t in expected.items()})
        errors = {name: relative_error(actual[name], expected[name]) for name in expected}
        worst = max(errors, key=errors.get)
        print(
            f"{self._testMethodName} on {dumped.stdout.strip()}: worst of {len(rows)} scores {max(score_errors):.1e}, "
            f"worst of {len(errors)} gradients {errors[worst]:.1e} ({worst})"
        )
        # Written so that NaN fails.
        self.assertEqual([error for error in score_errors if not error <= SCORE_TOLERANCE], [])
        self.assertEqual({name: error for name, error in errors.items() if not error <= GRADIENT_TOLERANCE}, {})

    def test_default_model(self):
        self.check()

    def test_input_feeding(self):
        self.check("--input-feed")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
