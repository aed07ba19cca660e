"""`clseq cluster`, against a plain implementation of Lloyd's rounds."""

import gzip
import math
import re
import statistics
import unittest
from pathlib import Path

from harness import REFERENCE, CommandTest, as_text, lines_of, objects_of, reversed_numbers, run, succeed
from samples import blobs, npy, tab_separated

POINTS = blobs(700, 5, 4, spread=0.8)  # three blocks, the last of them short
TRANSLATOR = Path(__file__).parents[1] / "fixtures" / "format-1" / "lstm-subwords"


def nearest(point, centres):
    return min(range(len(centres)), key=lambda cluster: math.dist(point, centres[cluster]))


def lloyd(points, centres, rounds):
    for _ in range(rounds):
        clusters = [nearest(point, centres) for point in points]
        members = [[p for p, c in zip(points, clusters, strict=True) if c == j] for j in range(len(centres))]
        centres = [list(map(statistics.fmean, zip(*group, strict=True))) for group in members]
    return centres


def read_rows(path):
    return [list(map(float, line.split("\t"))) for line in lines_of(path.read_text())]


class ClusterTest(CommandTest):
    def table(self, rows):
        return self.write(tab_separated(rows))

    def cluster(self, *flags, device=REFERENCE, stdin=""):
        """Each point's cluster. Leaves the rest of the result in attributes."""
        saved = self.fresh("centroids")
        result = succeed("cluster", *device, *flags, "--json", "--save-centroids", saved, stdin=stdin)
        self.messages, self.centres = result.stderr, read_rows(saved)
        self.inertia = float(re.search(r"inertia (\S+)", result.stderr)[1])
        self.distances = [row["squared_distance"] for row in objects_of(result.stdout)]
        return [row["cluster"] for row in objects_of(result.stdout)]


class Rounds(ClusterTest):
    def test_rounds_are_those_of_lloyd(self):
        files = "--vectors", self.table(POINTS), "--centroids", self.table(POINTS[:6])
        for rounds, device in ((0, REFERENCE), (1, REFERENCE), (7, REFERENCE), (7, ())):
            clusters, centres = (
                self.cluster(*files, "--rounds", rounds, device=device),
                lloyd(POINTS, POINTS[:6], rounds),
            )
            self.assertEqual(clusters, [nearest(point, centres) for point in POINTS])
            self.assertLess(max(map(math.dist, self.centres, centres)), 1e-5)
            distances = [math.dist(point, centres[j]) ** 2 for point, j in zip(POINTS, clusters, strict=True)]
            self.assertLess(math.dist(self.distances, distances), 1e-3)
            self.assertAlmostEqual(self.inertia / sum(distances), 1, delta=1e-6)
            self.assertEqual("still moving" in self.messages, rounds > 0)

    def test_no_tolerance_ends_at_a_fixed_point(self):
        self.cluster("--vectors", self.table(POINTS), "--k", 6, "--tolerance", 0)
        self.assertNotIn("still moving", self.messages)
        self.assertLess(max(map(math.dist, self.centres, lloyd(POINTS, self.centres, 1))), 1e-5)

    def test_seeding_finds_every_blob(self):
        """Twelve uniform draws would hit all twelve blobs once in 18,000 tries."""
        vectors, numberings = self.table(blobs(1200, 5, 12, spread=0.02)), set()
        for seed, device in ((1, REFERENCE), (2, REFERENCE), (3, ())):
            clusters = self.cluster("--vectors", vectors, "--k", 12, "--rounds", 0, "--seed", seed, device=device)
            self.assertEqual((len(set(clusters)), clusters), (12, clusters[:12] * 100))
            numberings.add(tuple(clusters))
        self.assertEqual(len(numberings), 3)

    def test_the_place_and_size_of_the_points_do_not_matter(self):
        expected = self.cluster("--vectors", self.table(POINTS), "--k", 4)
        for scale, shift in ((1, 100000), (2.0**100, 0), (2.0**-100, 0)):
            moved = self.table([[x * scale + shift for x in point] for point in POINTS])
            self.assertEqual(self.cluster("--vectors", moved, "--k", 4), expected)

    def test_an_empty_cluster_takes_the_farthest_point(self):
        files = "--vectors", self.table([[0], [1], [2], [9]]), "--centroids", self.table([[1], [-50]])
        self.assertEqual((self.cluster(*files), self.centres), ([0, 0, 0, 1], [[1], [9]]))

    def test_fewer_distinct_points_than_clusters(self):
        clusters = self.cluster("--vectors", self.table([[1, 2], [3, 4]] * 5), "--k", 3)
        self.assertEqual((len(set(clusters)), self.inertia), (2, 0))
        self.assertIn("clusters without a point: 1", self.messages)

    def test_saved_centroids_assign_new_points(self):
        saved = self.fresh("centroids")
        first = succeed("cluster", "--vectors", self.table(POINTS), "--k", 4, "--save-centroids", saved, *REFERENCE)
        again = self.cluster("--vectors", "-", "--centroids", saved, "--rounds", 0, stdin=tab_separated(POINTS[:3]))
        self.assertEqual(again, list(map(int, lines_of(first.stdout)[:3])))


class Encodings(ClusterTest):
    def encode(self, model, lines, device=REFERENCE):
        """With a cluster for each line, the centroids are the encodings."""
        clusters = self.cluster("--model", model, "--k", len(lines), device=device, stdin=as_text(lines))
        return [self.centres[cluster] for cluster in clusters]

    def test_an_encoding_depends_on_its_line_alone(self):
        lines = ["Tom has one two", "", "Tom has two one", "five", "Tom has twelve " * 300]
        together = self.encode(TRANSLATOR, lines)
        self.assertEqual(len(set(map(tuple, together))), len(lines))
        for line, vector, on_device in zip(lines, together, self.encode(TRANSLATOR, lines, device=()), strict=True):
            self.assertAlmostEqual(math.hypot(*vector), 1, delta=1e-5)
            self.assertLess(math.dist(vector, on_device), 1e-4)
            self.assertLess(math.dist(vector, self.encode(TRANSLATOR, [line, "one"])[0]), 1e-5)

    def test_lines_group_by_their_words_with_any_architecture(self):
        lines = [" ".join([word] * length) for length in (4, 5, 6) for word in ("one", "five", "eight")]
        for flags in ((), ("--attention", "none"), ("--cell", "gru", "--unidirectional", "--layers", 2)):
            model = self.train(*self.corpus(reversed_numbers(100)), "--max-steps", 20, *flags)
            clusters = self.cluster("--model", model, "--input", self.write(as_text(lines)), "--k", 3)
            self.assertEqual((len(set(clusters)), clusters), (3, clusters[:3] * 3))


class Inputs(ClusterTest):
    def test_tables_as_people_save_them_read_alike(self):
        points = blobs(40, 3, 2, spread=0.3)
        clean = tab_separated(points)
        commas, spaces = clean.replace("\t", ","), clean.replace("\t", " ")

        def named(text, name):
            return as_text(name.format(i) + line for i, line in enumerate(lines_of(text)))

        forms = {
            "windows.csv": (b"\xef\xbb\xbf" + commas.replace("\n", "\r\n").encode(),),
            "utf-16.txt": (clean.encode("utf-16"),),
            "packed.gz": (gzip.compress(clean.encode()),),
            "german.csv": ("Punkte;;\n;;\nx;y;z\n" + clean.replace("\t", ";").replace(".", ","),),
            "savetxt.txt": ("# x y z\n" + as_text("  ".join(f"{x:.18e}" for x in point) for point in points),),
            "pandas.csv": (",0,1,2\n" + named(commas, "{},"),),
            "r.txt": ('"x" "y" "z"\n' + named(spaces, '"{}" '),),
            "ids.csv": ("id,x,y,z\n" + named(commas, "{},"),),
            "word2vec.txt": ("40 3\n" + named(spaces, "word{} "),),
            "glove.txt": (named(spaces, "word{} ").replace("word7 ", "[ ").replace("word9 ", "```c "),),
            "labelled.tsv": (named(clean, "1,{}\t"), "--columns", "2-4"),
            "lists.jsonl": (as_text(map(str, points)),),
            "chosen.tsv": (named(clean, "{}\t"), "--columns", "2-4"),
            "single.npy": (npy(points),),
            "double.npy.gz": (gzip.compress(npy(points, "d", by_columns=True)),),
        }
        expected = self.cluster("--vectors", self.write(clean), "--k", 2), self.distances, self.centres
        for name, (content, *flags) in forms.items():
            with self.subTest(name):
                clusters = self.cluster("--vectors", self.write(content, name), "--k", 2, *flags)
                self.assertEqual((clusters, self.distances, self.centres), expected)

    def test_row_numbers_and_totals_are_kept_with_a_warning(self):
        points = POINTS[:20]
        numbered = [[number, *point] for number, point in enumerate(points)]
        totalled = [*points, list(map(sum, zip(*points, strict=True)))]
        for rows, warnings in ((points, []), (numbered, ["counts the rows"]), (totalled, ["total"])):
            self.assertEqual(len(self.cluster("--vectors", self.table(rows), "--k", 2)), len(rows))
            self.assertEqual(re.findall("warning: .*(counts the rows|total)", self.messages), warnings)

    def test_bad_tables(self):
        good = "1\t2\n3\t4\n5\t6\n"
        cases = [
            ("empty", "", "no row"),
            ("words", "some text\nmore text\n", "--model"),
            ("first", "1\tNaN\n" + good, "line 1", "NaN"),
            ("missing", good + "\t8\n", "line 4", "column 1 is empty"),
            ("short", good + "7\n", "line 4", "1 column"),
            ("long", good + "7\t8\t9\n", "line 4", "3 columns"),
            ("unclosed", '1,2\n3,4\n"5,6\n', "line 3", "never closed", "--quotes no"),
            ("huge", good + "7\t1e39\n", "line 4", "1e39"),
            ("thousands", good + "1,234\t8\n", "line 4", "1,234"),
            ("late", good * 30000 + "7\tx\n", "line 90001", "'x'"),
            ("text.npy", good, "numpy.save"),
            ("cut.npy", npy(POINTS)[:-1], "cut short"),
            ("longer.npy", npy(POINTS) + b"\0", "more bytes"),
            ("integers.npy", npy([[1, 2]], "q"), "float32"),
            ("infinite.npy", npy([[1, 2], [1e300, 4]], "d"), "row 2, column 1"),
        ]
        for name, content, *expected in cases:
            with self.subTest(name):
                path = self.write(content, name)
                self.assert_refused(("cluster", "--vectors", path, "--k", 1, *REFERENCE), path, *expected)

    def test_bad_options(self):
        vectors = self.table(POINTS[:5])
        cases = [
            ((), "--k"),
            (("--k", 0), "--k"),
            (("--k", 6), "there are 5"),
            (("--k", 2, "--model", TRANSLATOR), "either"),
            (("--k", 2, "--tolerance", -1), "--tolerance"),
            (("--k", 2, "--columns", "2-6"), "5 columns"),
            (("--k", 2, "--centroids", vectors), "5 rows"),
            (("--centroids", self.table([[1], [2]])), "5 columns"),
            (("--centroids", self.fresh()), "--centroids"),
            (("--centroids", self.table([[1e30] * 5])), "too far"),
            (("--k", 2, "--save-centroids", vectors), "reads"),
            (("--centroids", (start := self.table([[1] * 5])), "--save-centroids", start), "reads"),
            (("--k", 2, "--save-centroids", self.table([["some"], ["notes"]])), "holds no centroids"),
            (("--k", 2, "--save-centroids", self.fresh("centroids.npy")), "text"),
            (("--k", 2, "--save-centroids", self.fresh() / "centroids"), "cannot write"),
        ]
        for flags, expected in cases:
            with self.subTest(flags):
                result = run("cluster", "--vectors", vectors, *flags, *REFERENCE)
                self.assertEqual((result.returncode, result.stdout), (2, ""))
                self.assertIn(expected, lines_of(result.stderr)[-1])
        self.assertEqual(read_rows(vectors), POINTS[:5])
        self.assert_refused(("cluster", "--model", TRANSLATOR, "--k", 1, *REFERENCE), "blank", stdin="\n\n")

    def test_points_too_many_for_the_device(self):
        result = run("cluster", "--vectors", self.table(POINTS * 20), "--k", 2, "--memory-limit", 1, *REFERENCE)
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertIn("mpirun", result.stderr)


if __name__ == "__main__":
    unittest.main()
