"""`clseq bayes` and `clseq cluster` under mpirun give the very bytes that they give alone."""

import unittest
from pathlib import Path

from harness import REFERENCE, CommandTest, as_text, command, succeed
from launcher import launch, run_on_ranks, succeed_on_ranks
from samples import blobs, labelled_lines, npy, tab_separated

FIXTURES = Path(__file__).parents[1] / "fixtures"
BAYES_MODEL = FIXTURES / "bayes-format-1" / "model.safetensors"


class CorpusRanks(CommandTest):
    def assert_same_on_three(self, *arguments, output=None, stdin=""):
        """`output` is the flag of a file to compare too."""
        paths = self.fresh(), self.fresh()
        flags = [(output, path) if output else () for path in paths]
        alone = succeed(*arguments, *flags[0], stdin=stdin)
        together = succeed_on_ranks(3, *arguments, *flags[1], stdin=stdin)
        self.assertIn("rank 2", together.stderr)
        self.assertEqual(together.stdout, alone.stdout)
        self.assertTrue(alone.stdout or output)
        if output:
            self.assertEqual(paths[0].read_bytes(), paths[1].read_bytes())

    def test_bayes_over_several_chunks_and_with_empty_shares(self):
        for count in (9001, 2):
            rows = labelled_lines(count)
            table = self.write(tab_separated(rows))
            self.assert_same_on_three("bayes", "train", "--input", table, *REFERENCE, output="--out")
            lines = as_text(text for _, text in rows)
            self.assert_same_on_three("bayes", "classify", "--model", BAYES_MODEL, "--json", *REFERENCE, stdin=lines)

    def test_bayes_on_unlike_devices(self):
        alone, together = self.fresh(), self.fresh()
        train = "bayes", "train", "--input", self.write(tab_separated(labelled_lines(100))), "--out"
        succeed(*train, alone, *REFERENCE)
        result = launch(command(*train, together), command(*train, together, *REFERENCE))
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(alone.read_bytes(), together.read_bytes())

    def test_cluster_with_seeding_and_with_empty_shares(self):
        for count, device in ((7001, ()), (300, REFERENCE)):
            vectors = self.write(npy(blobs(count, 5, 4, spread=1)), "points.npy")
            flags = "--vectors", vectors, "--k", 6, "--json", *device
            self.assert_same_on_three("cluster", *flags, output="--save-centroids")

    def test_cluster_refills_an_empty_cluster(self):
        points = blobs(1000, 3, 4, spread=1)
        start = self.write(tab_separated([*points[:3], [99, 99, 99]]))
        flags = "--vectors", "-", "--centroids", start, "--json", *REFERENCE
        self.assert_same_on_three("cluster", *flags, stdin=tab_separated(points))

    def test_cluster_by_a_model(self):
        lines = self.write(as_text(text for _, text in labelled_lines(600)))
        model = FIXTURES / "format-1" / "lstm-subwords"
        self.assert_same_on_three("cluster", "--model", model, "--input", lines, "--k", 3, "--json", *REFERENCE)

    def test_bad_input_ends_every_rank_with_one_message(self):
        bad = self.write(b"1\t2\n3\t4\n5\t\xe4\n")
        for arguments in (("cluster", "--k", 2, "--vectors"), ("bayes", "train", "--out", self.fresh(), "--input")):
            result = run_on_ranks(3, *arguments, bad, *REFERENCE)
            self.assertEqual((result.returncode, result.stdout), (2, ""), result.stderr)
            self.assertEqual(result.stderr.count("line 3"), 1, result.stderr)

    def test_ranks_with_different_models_are_refused(self):
        other = self.fresh()
        succeed("bayes", "train", "--input", self.write("a\tone\nb\ttwo\n"), "--out", other, *REFERENCE)
        result = launch(*(command("bayes", "classify", "--model", model, *REFERENCE) for model in (BAYES_MODEL, other)))
        self.assertEqual(result.returncode, 2, result.stderr)
        self.assertIn("differs from rank 0 in its model", result.stderr)


if __name__ == "__main__":
    unittest.main()
