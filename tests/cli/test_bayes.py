"""`clseq bayes`, against a plain implementation of the documented model."""

import collections
import gzip
import math
import subprocess
import unicodedata
import unittest
from pathlib import Path

from harness import REFERENCE, TIMEOUT, CommandTest, as_text, command, lines_of, objects_of, run, succeed
from samples import labelled_lines, tab_separated

ROWS = labelled_lines(60)
PROBES = ["ka", "mi", "ö", "Ri  KA", "o\u0308 se", "🙂", "ko se " * 40]


def buckets_of(text, order, buckets):
    codes = " " + " ".join(unicodedata.normalize("NFC", text).lower().split()) + " "
    for start in range(len(codes)):
        state = 0x811C9DC5
        for code in codes[start : start + order]:
            state = (state ^ ord(code)) * 0x9E3779B1 % 2**32
            state ^= state >> 15
            yield state * buckets >> 32


def posteriors(rows, text, order, buckets, smoothing):
    counts = collections.defaultdict(collections.Counter)
    for label, line in rows:
        counts[label].update(buckets_of(line, order, buckets))
    seen = set().union(*counts.values())
    scores = {}
    for label, own in counts.items():
        total = own.total() + smoothing * len(seen)
        evidence = (math.log((own[at] + smoothing) / total) for at in buckets_of(text, order, buckets) if at in seen)
        scores[label] = math.log(sum(row[0] == label for row in rows)) + sum(evidence)
    odds = {label: math.exp(score - max(scores.values())) for label, score in scores.items()}
    return {label: odd / sum(odds.values()) for label, odd in odds.items()}


class BayesTest(CommandTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.table = cls.write(tab_separated(ROWS))
        cls.model = cls.learn(cls.table)

    @classmethod
    def learn(cls, table, *flags, device=REFERENCE):
        out = cls.fresh("model")
        succeed("bayes", "train", "--input", table, "--out", out, "--buckets", 1009, *device, *flags)
        return out

    def classify(self, text, *flags, model=None, device=REFERENCE):
        return succeed("bayes", "classify", "--model", model or self.model, *device, *flags, stdin=text).stdout


class Arithmetic(BayesTest):
    def test_probabilities_are_those_of_the_formula(self):
        for order, smoothing, device in ((1, 1, REFERENCE), (8, 30, REFERENCE), (3, 0.5, ())):
            model = self.learn(self.table, "--order", order, "--smoothing", smoothing, device=device)
            verdicts = objects_of(self.classify(as_text(PROBES), "--json", model=model, device=device))
            self.assertLess(min(verdict["probability"] for verdict in verdicts), 0.9)
            for text, verdict in zip(PROBES, verdicts, strict=True):
                expected = posteriors(ROWS, text, order, 1009, smoothing)
                self.assertEqual(verdict["label"], max(expected, key=expected.get))
                self.assertAlmostEqual(verdict["probability"], max(expected.values()), delta=1e-4)

    def test_devices_write_the_same_model(self):
        self.assertEqual(self.learn(self.table, device=()).read_bytes(), self.model.read_bytes())

    def test_labels_that_come_in_a_later_chunk_keep_the_earlier_counts(self):
        first, rest = [ROWS[0]] * 9000, ROWS[1:]
        early, late = (self.learn(self.write(tab_separated(rows))) for rows in (ROWS + first[1:], first + rest))
        self.assertEqual(early.read_bytes(), late.read_bytes())

    def test_unseen_lines_get_their_labels_across_batches(self):
        labels, texts = zip(*labelled_lines(9000, seed=1), strict=True)
        found = lines_of(self.classify(as_text(texts)))
        self.assertGreater(sum(a == b for a, b in zip(found, labels, strict=True)), 0.99 * len(labels))


class Inputs(BayesTest):
    def test_tables_as_people_save_them_give_the_same_model(self):
        clean = tab_separated(ROWS)
        forms = {
            "windows": (b"\xef\xbb\xbf" + clean.replace("\n", "\r\n").encode(),),
            "utf-16": (clean.encode("utf-16"),),
            "cp1252": (clean.encode("cp1252"), "--encoding", "cp1252"),
            "gzip": (gzip.compress(clean.encode()),),
            "decomposed": (unicodedata.normalize("NFD", clean),),
            "header": ("Label\tText\n" + clean,),
            "csv, text first": ("id,text,label\n" + as_text(f'{i},"{b}",{a}' for i, (a, b) in enumerate(ROWS)),),
            "swapped": (tab_separated(row[::-1] for row in ROWS), "--columns", "2,1"),
            "blanks": (clean + "\n\nnorth\t\n\tno label\n",),
            "a tab in a text": (tab_separated([*ROWS[:-1], (ROWS[-1][0], ROWS[-1][1].replace(" ", "\t"))]),),
        }
        for name, (content, *flags) in forms.items():
            with self.subTest(name):
                self.assertEqual(self.learn(self.write(content), *flags).read_bytes(), self.model.read_bytes())

    def test_output_stays_aligned(self):
        label, text = ROWS[0]
        self.assertEqual(self.classify(f"\n{text}\n  \n{text}"), f"\n{label}\n\n{label}\n")
        self.assertEqual(self.classify(""), "")

    def test_a_line_on_a_pipe_is_answered_at_once(self):
        arguments = command("bayes", "classify", "--model", self.model, *REFERENCE)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(arguments, encoding="utf-8", **pipes) as process:
            for label, text in ROWS[:2]:
                print(text, file=process.stdin, flush=True)
                self.assertEqual(process.stdout.readline(), label + "\n")
            process.stdin.close()
            self.assertEqual(process.wait(TIMEOUT), 0)

    def test_a_table_given_to_classify_gets_a_warning(self):
        result = succeed("bayes", "classify", "--model", self.model, "--input", self.table, *REFERENCE)
        self.assertIn("every line holds a tab", result.stderr)


class Refusals(BayesTest):
    def assert_not_trained(self, content, expected, *flags):
        out = self.fresh("model")
        result = run("bayes", "train", "--input", self.write(content), "--out", out, *REFERENCE, *flags)
        self.assertEqual(result.returncode, 2, result.stderr)
        self.assertIn(expected, lines_of(result.stderr)[-1])
        self.assertFalse(out.exists())

    def test_bad_tables(self):
        self.assert_not_trained("", "empty")
        self.assert_not_trained("no labels here\nnor here\n", "--separator")
        self.assert_not_trained("en\tone\nen\ttwo\n", "at least two")
        self.assert_not_trained(b"de\tja\nde\tM\xe4dchen\n", "line 2")
        self.assert_not_trained(tab_separated(row[::-1] for row in ROWS), "--columns 2,1")
        self.assert_not_trained(as_text(f"l{i}\ttext {i}" for i in range(1025)), "1024", "--buckets", 2)
        self.assert_not_trained(gzip.compress(tab_separated(ROWS).encode())[:-30], "gzip")

    def test_bad_options(self):
        for flag, value in (("order", 0), ("order", 9), ("buckets", 1), ("smoothing", 0), ("precision", "bf16")):
            self.assert_not_trained(tab_separated(ROWS), flag, "--" + flag, value)
        self.assert_refused(("bayes", "train", "--input", self.table), "--out")
        self.assert_refused(("bayes", "classify"), "--model")

    def test_counts_too_large_for_the_device(self):
        flags = "--input", self.table, "--out", self.fresh(), "--buckets", 1 << 24, "--memory-limit", 64
        result = run("bayes", "train", *flags, *REFERENCE)
        self.assertEqual(result.returncode, 1)
        self.assertIn("lower --buckets", result.stderr)

    def test_only_a_bayes_model_is_replaced(self):
        train, notes = ("bayes", "train", "--input", self.table, *REFERENCE, "--out"), self.write("notes")
        self.assert_refused((*train, self.table), "reads")
        self.assert_refused((*train, notes), "no bayes model")
        self.assert_refused((*train, self.fresh() / "model"), "cannot write")
        self.assertEqual((self.table.read_text("utf-8"), notes.read_text()), (tab_separated(ROWS), "notes"))
        old = self.write(self.model.read_bytes())
        succeed(*train, old, "--order", 2, "--buckets", 16)
        self.assertEqual(objects_of(succeed("info", old, "--json").stdout)[0]["order"], 2)

    def test_damaged_and_foreign_models(self):
        content = self.model.read_bytes()
        flipped = self.write(content[:-5] + bytes([content[-5] ^ 1]) + content[-4:])
        images = Path(__file__).parents[1] / "fixtures" / "image-format-1"
        for model, cause in ((flipped, "checksum"), (self.write(content[:-8]), ""), (images, "image model")):
            self.assert_refused(("bayes", "classify", "--model", model, *REFERENCE), model, cause)
        self.assert_refused(("translate", "--model", self.model, *REFERENCE), "bayes model")


if __name__ == "__main__":
    unittest.main()
