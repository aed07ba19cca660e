"""`clseq parser`, on a generated treebank and on sample.conllu."""

import gzip
import json
import random
import shlex
import subprocess
import sys
import unicodedata
import unittest
from pathlib import Path

from harness import (
    CLSEQ,
    REFERENCE,
    TIMEOUT,
    CommandTest,
    arrays,
    command,
    lines_of,
    read_log,
    run,
    succeed,
    worst_error,
)
from launcher import succeed_on_ranks

HERE = Path(__file__).parent
SAMPLE = HERE / "sample.conllu"
TEXT = SAMPLE.read_text(encoding="utf-8")
FIXTURE = HERE.parent / "fixtures" / "parser-format-1" / "hybrid-subwords"
SMALL = shlex.split("--embedding 16 --encoder-layers 1 --encoder-width 8 --layers 1 --width 8 --hidden 16")
QUICK = shlex.split("--batch 8 --lr 0.02 --dropout 0 --max-steps 150")


def conllu(*rows):
    """A sentence from rows of ID, FORM, HEAD and DEPREL, and perhaps UPOS."""
    lines = []
    for row in rows:
        number, form, head, label, tag = [*row.split(), "_", "_", "_"][:5]
        lines.append(f"{number}\t{form}\t_\t{tag}\t_\t_\t{head}\t{label}\t_\t_\n")
    return "".join(lines) + "\n"


def generated(count, seed):
    """Noun phrases round a verb. Nouns are new strings, which only their ending or their tag gives away."""
    generator = random.Random(seed)

    def noun_phrase(first, verb, label):
        modifiers = [("the", "det", "DET")] * generator.randint(0, 1) + [("red", "amod", "ADJ")] * generator.randint(
            0, 2
        )
        noun = "".join(generator.choices("bcdfgklm", k=5)) + "tion"
        return [(form, first + len(modifiers), *rest) for form, *rest in modifiers] + [(noun, verb, label, "NOUN")]

    text = ""
    for _ in range(count):
        subject = noun_phrase(1, None, "nsubj")
        verb = len(subject) + 1
        words = [*subject, ("sees", 0, "root", "VERB"), *noun_phrase(verb + 1, verb, "obj")]
        text += conllu(*(f"{i} {w[0]} {verb if w[1] is None else w[1]} {w[2]} {w[3]}" for i, w in enumerate(words, 1)))
    return text


def with_columns(text, columns, value="_"):
    rows = [line.split("\t") for line in lines_of(text)]
    return "".join(
        "\t".join(value if i in columns and row[0].isdigit() else cell for i, cell in enumerate(row)) + "\n"
        for row in rows
    )


def parse(model, text, *flags):
    return succeed("parser", "parse", "--model", model, *REFERENCE, *flags, stdin=text).stdout


class ParserTest(CommandTest):
    @classmethod
    def train_parser(cls, treebank, *flags, out=None):
        out = out or cls.fresh()
        notes = succeed("parser", "train", "--train", treebank, "--out", out, *SMALL, *REFERENCE, *flags).stderr
        return out, notes

    @classmethod
    def scores(cls, gold, system):
        result = json.loads(succeed("parser", "eval", "--gold", cls.write(gold), "--json", stdin=system).stdout)
        return round(result["uas"], 2), round(result["las"], 2)


class Training(ParserTest):
    def test_it_learns_a_grammar(self):
        treebank, test = self.write(generated(200, seed=1)), generated(50, seed=2)
        for flags in (
            (),
            ("--tokens", "word"),
            ("--system", "arc-eager", "--no-tags"),
            ("--tokens", "char", "--no-tags"),
        ):
            with self.subTest(flags):
                hidden = (3, 6, 7) if "--no-tags" in flags else (6, 7)
                model, notes = self.train_parser(treebank, *QUICK, *flags)
                self.assertIn("held out", notes)
                self.assertEqual(self.scores(test, parse(model, with_columns(test, hidden))), (100, 100))
                self.assertEqual(read_log(model, "validation")[-1]["las"], 100)
                self.assertIn("nsubj of sees", (model / "report.html").read_text(encoding="utf-8"))

    def test_validation_scores_what_parse_and_eval_do(self):
        model, notes = self.train_parser(
            SAMPLE, "--valid", self.write(TEXT.replace("\tcc\t", "\tnew\t")), "--epochs", 9
        )
        self.assertIn("non-projective trees: 1, made projective by lifting 1 arc", notes)
        las = self.scores(TEXT.replace("\tcc\t", "\tnew\t"), parse(model, TEXT))[1]
        self.assertAlmostEqual(read_log(model, "validation")[-1]["las"], las, delta=0.01)

    def test_a_treebank_of_single_words_gives_a_parser_for_any_sentence(self):
        model, _ = self.train_parser(self.write(conllu("1 Yes 0 root")), "--max-steps", 1, "--system", "arc-eager")
        parsed = parse(model, TEXT)
        self.assertEqual(self.scores(parsed, parsed), (100, 100))

    def test_resuming_refuses_other_settings_and_data(self):
        out, _ = self.train_parser(SAMPLE, "--max-steps", 2)
        self.assertIn("resuming from step 2 of 4", self.train_parser(SAMPLE, "--max-steps", 4, "--resume", out=out)[1])
        resume = "parser", "train", "--out", out, "--resume", *REFERENCE, "--train"
        self.assert_refused([*resume, SAMPLE, "--system", "arc-eager"], "--system")
        for files in (self.write(TEXT + TEXT),), (SAMPLE, "--valid", self.write(generated(3, seed=1))):
            self.assertEqual(run(*resume, *files).returncode, 2)

    def test_a_resumed_run_ends_with_the_same_bits(self):
        flags = "--batch", 2, "--warmup", 100  # within the warm-up, the rate does not depend on the run's length
        whole, parts = (self.train_parser(SAMPLE, *flags, "--max-steps", steps)[0] for steps in (8, 4))
        self.train_parser(SAMPLE, "--max-steps", 8, "--resume", out=parts)
        self.assertTrue(arrays(whole, "weights.") == arrays(parts, "weights."))

    def test_ranks_sum_the_gradient_of_one_process(self):
        """After one step without clipping, Adam's mean is a tenth of the gradient. The model fills several buckets."""
        job = "parser", "train", "--train", self.write(generated(40, seed=1)), "--max-steps", 1, "--clip", 0
        job += *REFERENCE, "--encoder-width", 48, "--width", 48
        alone = self.fresh()
        succeed(*job, "--out", alone)
        for shares in "1,1", "0,1,2":
            out = self.fresh()
            succeed_on_ranks(shares.count(",") + 1, *job, "--out", out, "--shares", shares)
            self.assertLess(worst_error(arrays(out, "mean."), arrays(alone, "mean.")), 1e-5)

    def test_a_rank_that_steps_alone_scales_by_its_share(self):
        """All sentences are alike, so the mean gradient of any share is that of the batch."""
        job = "parser", "train", "--train", self.write(generated(1, seed=1) * 40), *SMALL, *REFERENCE, "--batch", 8
        job += "--max-steps", 1, "--clip", 0, "--dropout", 0, "--word-dropout", 0
        alone, out = self.fresh(), self.fresh()
        succeed(*job, "--out", alone)
        succeed_on_ranks(2, *job, "--out", out, "--shares", "1,3", "--sync-every", 2)
        self.assertLess(worst_error(arrays(out, "mean."), arrays(alone, "mean.")), 1e-5)
        norms = [read_log(folder, "train")[0]["gradient_norm"] for folder in (out, alone)]
        self.assertAlmostEqual(norms[0] / norms[1], 1, 5)

    def test_compare_shows_that_a_device_learns_what_the_reference_does(self):
        [device] = [row["index"] for row in json.loads(succeed("devices", "--json").stdout) if row["default"]]
        out, flags = self.fresh(), ("--device", device, "--precision", "fp32", "--max-steps", 20, "--lr", 0.02)
        table = succeed("compare", "parser", "train", "--train", SAMPLE, *SMALL, *flags, "--out", out).stdout
        self.assertIn("LAS", lines_of(table)[0].split())
        ours, reference = (read_log(out / f"device-{name}", "validation")[-1] for name in (device, "reference"))
        self.assertAlmostEqual(ours["loss"], reference["loss"], delta=1e-3)

    def test_the_benchmark_prints_its_tables(self):
        driver = sys.executable, HERE.parent / "bench" / "parsing.py", "--clseq", CLSEQ, "--train", SAMPLE
        driver += "--valid", SAMPLE, "--device-options=--device reference", f"--train-options={' '.join(SMALL)}"
        for arguments, row in (
            (("speed", "--batches", "1", "4"), r"\| 1 \| [\d,]+ \| 1.0 \| 100% .*\n\| 4 \|"),
            (("las", "--variant=--max-steps 3"), r"\| `--max-steps 3` \| 3 \| [\d.]+ \| [\d.]+ / [\d.]+ \|"),
        ):
            result = subprocess.run([*driver, *arguments], capture_output=True, text=True, timeout=TIMEOUT)
            self.assertRegex(result.stdout, row, result.stderr)


class Parsing(ParserTest):
    def test_all_else_passes_through(self):
        text = "# a header \n\n" + unicodedata.normalize("NFD", TEXT) + "# a footer\n\n"
        parsed = parse(FIXTURE, with_columns(text, (6, 7), "?"))
        self.assertEqual(with_columns(parsed, (6, 7)), with_columns(text, (6, 7)))
        self.assertEqual(self.scores(parse(FIXTURE, TEXT), parsed), (100, 100))

    def test_batches_and_memory_do_not_change_the_trees(self):
        text = TEXT + generated(40, seed=3) + conllu(*(f"{i} cat" for i in range(1, 301)))
        parsed = parse(FIXTURE, text)
        self.assertEqual(self.scores(parsed, parsed), (100, 100))  # eval takes nothing but trees with one root
        self.assertEqual(parse(FIXTURE, text, "--batch", 1), parsed)
        self.assertEqual(parse(FIXTURE, text, "--memory-limit", 2), parsed)

    def test_lack_of_memory_is_not_bad_input(self):
        """Bad input has the exit status 2."""
        chain = self.write(conllu(*(f"{i} word {i - 1} {'dep' if i > 1 else 'root'}" for i in range(1, 5001))))
        train = "train", "--train", chain, *SMALL, "--out", self.fresh()
        for job in train, ("parse", "--model", FIXTURE, "--input", chain):
            with self.subTest(job[0]):
                result = run("parser", *job, *REFERENCE, "--memory-limit", 2)
                self.assertIn("a sentence of 5000 words needs", result.stderr)
                self.assertEqual(result.returncode, 1)

    def test_training_leaves_memory_for_validation(self):
        path = self.fresh("treebank")
        long_sentence = conllu("1 Go 0 root", *(f"{i} cat 1 obj" for i in range(2, 41)))
        path.write_text(generated(8, seed=4) + long_sentence, encoding="utf-8")
        flags = shlex.split("--embedding 32 --encoder-width 32 --width 32 --hidden 32 --tokens char --batch 9")
        flags += ["--train", path, "--valid", path, "--max-steps", 1]
        for limit in range(7, 11):
            with self.subTest(limit):
                succeed("parser", "train", *flags, *REFERENCE, "--memory-limit", limit, "--out", self.fresh())

    def test_files_as_people_save_them(self):
        expected = parse(FIXTURE, TEXT)
        for content, *flags in (
            ("\ufeff" + TEXT.replace("\n", "\r\n"),),
            (TEXT.rstrip("\n"),),
            ("\n" + TEXT.replace("\n\n", "\n\t\t \n\n"),),
            (gzip.compress(TEXT.encode("utf-16")),),
            (TEXT.encode("cp1252"), "--encoding", "cp1252"),
        ):
            self.assertEqual(parse(FIXTURE, "", "--input", self.write(content), *flags), expected)
        self.assertEqual(parse(FIXTURE, ""), "")

    def test_a_sentence_is_answered_while_the_pipe_stays_open(self):
        arguments = command("parser", "parse", "--model", FIXTURE, *REFERENCE)
        with subprocess.Popen(arguments, stdin=-1, stdout=-1, stderr=-1, text=True) as process:
            for text in conllu("1 Swim"), conllu("1 Swim") + "\n", conllu("1 Swim") + "# the next has begun\n":
                process.stdin.write(text)
                process.stdin.flush()
                self.assertEqual(process.stdout.readline() + process.stdout.readline(), conllu("1 Swim 0 root"))
            self.assertIn("--no-tags", process.communicate(timeout=TIMEOUT)[1])

    def test_a_malformed_line_gets_its_file_line_and_cause(self):
        cases = {
            "1 Go _ _ _ _ 0 root _ _\n": (1, "no tab"),
            "1\tGo\t0\troot\n": (1, "4 columns"),
            conllu("1 Go 0 root").replace("\n", "\tmore\n", 1): (1, "11 columns"),
            conllu("1 Go 0 root").replace("Go", ""): (1, "FORM is empty"),
            conllu("one Go 0 root"): (1, "ID is 'one'"),
            conllu("1 Go 0 root", "3 on 1 dep"): (2, "word 2 comes next"),
            conllu("1 Go 0 root", "1 Go 0 root"): (2, "a blank line"),
            conllu("1-3 Goon", "1 Go 0 root", "2 on 1 dep"): (1, "past the sentence's last word"),
            conllu("1-2 Goon", "1 Go 0 root", "2-3 on"): (3, "overlaps"),
            conllu("1 Go _ root"): (1, "HEAD is '_'"),
            conllu("1 Go 0 root", "2 on 3 dep"): (2, "HEAD is 3"),
            conllu("1 Go 0 root", "2 on 0 root"): (2, "a second root"),
            conllu("1 Go 0 root", "2 on 2 dep"): (2, "cycle"),
        }
        for text, (line, cause) in cases.items():
            with self.subTest(cause):
                path = self.write(conllu("1 Fine 0 root") + text)
                arguments = "parser", "train", "--train", path, "--out", self.fresh(), *REFERENCE
                self.assert_refused(arguments, f"{path}, line {line + 2}: ", cause)
        self.assert_refused(("parser", "parse", "--model", FIXTURE, *REFERENCE), "line 1: no tab", stdin="Go on.\n")
        self.assert_refused(("parser", "eval", "--gold", self.write("# nothing\n")), "holds no sentence")


class Scores(ParserTest):
    GOLD = conllu(
        "1 We 2 nsubj", "2 go 0 root", "3-4 zum", "3 zu 5 case", "4 dem 5 det", "5 Zoo 2 obl:to", "6 . 2 punct"
    )

    def test_punctuation_counts_and_subtypes_do_not(self):
        self.assertEqual(self.scores(self.GOLD, self.GOLD.replace("obl:to", "obl:in")), (100, 100))
        self.assertEqual(self.scores(self.GOLD, self.GOLD.replace("det", "dep")), (100, 83.33))
        self.assertEqual(self.scores(self.GOLD, self.GOLD.replace("2\tpunct", "5\tpunct")), (83.33, 83.33))

    def test_other_words_are_aligned_and_give_an_f1(self):
        unsplit = conllu("1 We 2 nsubj", "2 go 0 root", "3 zum 4 case", "4 Zoo 2 obl", "5 . 2 dep")
        self.assertEqual(self.scores(self.GOLD, unsplit), (round(800 / 11, 2), round(600 / 11, 2)))
        self.assertEqual(
            self.scores(self.GOLD, self.GOLD.replace("\tzu\t", "\tZU\t").replace("dem", "der")), (83.33, 83.33)
        )
        joined = conllu("1 Wego 0 root") + conllu(
            "1-2 zum", "1 zu 3 case", "2 dem 3 det", "3 Zoo 0 root", "4 . 3 punct"
        )
        self.assertEqual(self.scores(self.GOLD, joined), (round(400 / 11, 2), round(400 / 11, 2)))

    def test_another_text_is_refused(self):
        arguments = "parser", "eval", "--gold", self.write(self.GOLD * 2)
        self.assert_refused(
            arguments, "standard input, line 6: the text differs", stdin=self.GOLD.replace("Zoo", "Zug")
        )
        self.assert_refused(arguments, "ends early", "line 9", stdin=self.GOLD)
        self.assert_refused(arguments, "line 17: the text goes on", stdin=self.GOLD * 3)


if __name__ == "__main__":
    unittest.main()
