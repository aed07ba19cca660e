"""Runs each recipe of docs/words.md on a made-up language, with a small model, and then uses that model."""

import itertools
import os
import random
import re
import subprocess
import unicodedata
import unittest
from pathlib import Path

from harness import CLSEQ, REFERENCE, CommandTest, as_text, lines_of, objects_of, read_log, succeed, translate
from test_words import SMALL, inflected, stems

PAGE = (Path(__file__).parents[2] / "docs" / "words.md").read_text(encoding="utf-8")
SHIM = """clseq() {
    case $1 in
    train) "$CLSEQ" "$@" --device reference $QUICK ;;
    translate) "$CLSEQ" "$@" --device reference ;;
    *) "$CLSEQ" "$@" ;;
    esac
}
"""


class Recipe(CommandTest):
    @classmethod
    def follow(cls, heading, files, steps, *flags):
        """Writes the files, whose lines are text or rows, and runs the commands under the heading."""
        for name, lines in files.items():
            text = as_text(line if isinstance(line, str) else "\t".join(line) for line in lines)
            (cls.folder / name).write_text(text, encoding="utf-8")
        script = re.search(rf"^### {heading}\n.*?^```sh\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)[1]
        quick = " ".join(map(str, (*SMALL, "--max-steps", steps, "--valid-every", steps, *flags)))
        environment = os.environ | {"CLSEQ": str(Path(CLSEQ).resolve()), "QUICK": quick}
        shell = ["bash", "-euo", "pipefail", "-c", SHIM + script]
        cls.done = subprocess.run(shell, cwd=cls.folder, env=environment, capture_output=True, encoding="utf-8")
        if cls.done.returncode:
            raise AssertionError(cls.done.stderr)
        cls.model = cls.folder / re.search(r"--out (\w+)", script)[1]

    def lines_in(self, name):
        return lines_of((self.folder / name).read_text(encoding="utf-8"))

    def results(self, lines, *flags):
        done = succeed("translate", "--model", self.model, *REFERENCE, "--json", *flags, stdin=as_text(lines))
        self.messages = done.stderr
        return objects_of(done.stdout)

    def assert_mostly_equal(self, found, wanted):
        right = sum(one == other for one, other in zip(found, wanted, strict=True))
        self.assertGreaterEqual(right, 0.8 * len(wanted), list(zip(found, wanted, strict=True)))


def short_stems(count, seed):
    return list(dict.fromkeys(stem[:4] for stem in stems(count, seed)))


def phones(word):
    return " ".join(letter.upper() + "H" * (letter in "aiou") for letter in word)


class Pronunciation(Recipe):
    KNOWN, NEW = short_stems(600, 1)[20:], short_stems(600, 1)[:20]

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        rows = [(word, phones(word)) for word in cls.KNOWN] + [("bab", "D AH D"), ("bab", "P IH P")]
        cls.follow("A pronunciation dictionary", {"dictionary.tsv": rows, "words.txt": ["bab", *cls.NEW]}, 250)

    def test_known_words_are_looked_up_and_new_ones_pronounced(self):
        first, *rest = self.lines_in("phones.txt")
        self.assertEqual(first, "D AH D")
        self.assert_mostly_equal(rest, list(map(phones, self.NEW)))
        self.assertIn("this is a word list", self.done.stderr)

    def test_validation_and_eval_take_any_variant_of_a_dictionary(self):
        rows = [f"{word}  Z Z0\n{word}(2)  {phones(word)}" for word in self.KNOWN[:20]]
        held, out = self.write(as_text(rows)), self.fresh()
        flags = "--init", self.model, "--pairs", self.folder / "dictionary.tsv", "--valid-pairs", held, "--max-steps", 1
        succeed("train", *REFERENCE, "--out", out, *flags)
        found = succeed("translate", "--model", out, *REFERENCE, "--pairs", held).stdout
        exact = objects_of(succeed("eval", "--pairs", held, "--json", stdin=found).stdout)[0]["exact"]
        self.assertGreaterEqual(exact, 80)
        self.assertAlmostEqual(max(each["exact"] for each in read_log(out, "validation")), exact, places=4)

    def test_capitals_are_folded_even_where_they_are_phones(self):
        lines = [self.NEW[0], self.NEW[0].upper(), self.NEW[0].title(), "bdk", "BDK"]
        found = self.results(lines)
        self.assertEqual((found[1], found[2], found[4]), (found[0], found[0], found[3]))
        self.assertNotIn("warning", self.messages)
        raw = self.results(lines, "--raw")
        self.assertNotEqual(raw[3]["source_ids"], raw[4]["source_ids"])

    def test_an_unseen_character_is_named_with_its_line(self):
        found = self.results(["baku", "bakü"])
        self.assertEqual([len(each["warnings"]) for each in found], [0, 1])
        self.assertIn("'ü'", found[1]["warnings"][0])
        self.assertRegex(self.messages, "never saw, the first on line 2")

    def test_a_lexicon_of_100000_entries_in_capitals(self):
        words = ["".join("bdfkmaiou"[int(digit) % 9] for digit in f"{i:06}") + f"{i}" for i in range(100_000)]
        entries = [";;; a note", *(f"{word.upper()}  K AH0 T" for word in words), "BAB  B AE1", "BAB(2)  B IY1"]
        lexicon = "--glossary", self.write(as_text(entries))
        lines = [words[0], words[-1].upper(), "Bab", f"{words[5]} {self.NEW[0]}", "bab's"]
        found = self.results(lines, *lexicon)
        wanted = ["K AH0 T", "K AH0 T", "B AE1", "K AH0 T " + translate(self.model, self.NEW[:1])[0]]
        self.assertEqual([each["text"] for each in found[:4]], wanted)
        self.assertEqual([len(each["source_ids"]) for each in found], [0, 0, 0, 5, 6])
        ranked = [each["text"] for each in self.results(["BAB"], *lexicon, "--n-best", 3)[0]["n_best"]]
        self.assertEqual(ranked, ["B AE1", "B IY1", translate(self.model, ["bab"])[0]])


def syllables(count, seed):
    """Words with spaces and tones, in NFD, and their phones."""
    onsets = {"đ": "ɗ", "th": "tʰ", "tr": "t͡ɕ", "v": "v"}
    rhymes = {"ệ": "e ˧˨ʔ", "ê": "e ˧˧", "ã": "ã ˧˥", "ừ": "ɨː ˨˩"}
    known = [(onset + rhyme, f"{onsets[onset]} {rhymes[rhyme]}") for onset in onsets for rhyme in rhymes]
    words = random.Random(seed).sample(list(itertools.product(known, repeat=2)), count)
    return [tuple(unicodedata.normalize("NFD", " ".join(side)) for side in zip(*word, strict=True)) for word in words]


class Syllables(Recipe):
    def test_words_with_spaces_and_marks_are_pronounced_however_they_are_typed(self):
        rows = syllables(200, 1)
        words, sounds = ([unicodedata.normalize("NFC", text) for text in side] for side in zip(*rows[:21], strict=True))
        self.follow("A pronunciation dictionary", {"dictionary.tsv": rows[20:], "words.txt": words}, 150)
        self.assertIn("--src-tokens char --tgt-tokens word", self.done.stderr)
        found = self.lines_in("phones.txt")
        self.assert_mostly_equal(found, sounds)
        unordered = [unicodedata.normalize("NFD", word).replace("\u0323\u0302", "\u0302\u0323") for word in words]
        unbroken = [word.replace(" ", "\u00a0") for word in words]
        for typed in (map(str.upper, words), map(str.title, words), unordered, unbroken):
            results = self.results(typed, "--glossary", self.folder / "dictionary.tsv")
            self.assertEqual([each["text"] for each in results], found)
            self.assertEqual([bool(each["source_ids"]) for each in results], [True] * 20 + [False])
            self.assertNotIn("warning", self.messages)


class Inflection(Recipe):
    DEV = inflected(stems(30, 2))

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.follow("Inflection", {"forms.tsv": inflected(stems(24, 1)), "dev.tsv": cls.DEV}, 200, "--copy-head", "yes")

    def test_new_words_are_inflected(self):
        scores, form = lines_of(self.done.stdout)
        exact = float(re.search(r"exact ([\d.]+)", scores)[1])
        self.assertGreaterEqual(exact, 80)
        self.assertAlmostEqual(exact, read_log(self.model, "validation")[-1]["exact"], places=1)
        self.assertRegex(form, "^gesin.*t$")

    def test_tags_after_a_tab_are_read_as_a_column(self):
        table = "--pairs", self.folder / "dev.tsv", "--columns", "1+3,2"
        wanted = self.results([], *table)
        for joint in (";", "\t", " ", " | ", ";\u00a0"):
            lines = [f"{word}\t{tags.replace(';', joint)}" for word, _, tags in self.DEV]
            self.assertEqual(self.results(lines), wanted)
            self.assertNotIn("warning", self.messages)
        files = self.corpus([(f"{word}\t{tags}", form) for word, form, tags in self.DEV])
        scores = (succeed("score", "--model", self.model, *REFERENCE, *flags).stdout for flags in (files, table))
        self.assertEqual(*scores)

    def test_irregular_forms_are_looked_up_with_their_tags(self):
        lexicon = "--glossary", self.write("baku\twent\tV;PST\n"), "--columns", "1+3,2"
        table = self.write("baku\t?\tV;PST\nbaku\t?\tN;PL\n")
        for found in (
            self.results(["baku\tV;PST", "baku\tN;PL"], *lexicon),
            self.results([], *lexicon, "--pairs", table),
        ):
            self.assertEqual([each["text"] for each in found], ["went", "bakular"])

    def test_raw_reads_a_tab_as_a_space(self):
        self.assertEqual(self.results(["baku\tV;PST"], "--raw"), self.results(["baku V;PST"], "--raw"))

    def test_missing_unseen_and_misplaced_tags_are_warned_of(self):
        found = self.results(["baku\tV;PST", "baku", "", "baku\tV;FUT", "baku\tPST;V"])
        self.assertEqual([len(each["warnings"]) for each in found], [0, 1, 0, 1, 1])
        self.assertIn("'PST' only after 'V'", found[4]["warnings"][0])
        self.assertIn("'FUT'", found[3]["warnings"][0])
        self.assertRegex(self.messages, "lacked the tags.* line 2; put them after a tab")

    def test_a_letter_of_the_targets_alone_is_unseen_also_after_more_training(self):
        self.assertIn("'g'", self.results(["gaku\tV;PST"])[0]["warnings"][0])
        more, table = self.fresh(), self.write("gimu\tgimuen\tV;PRS\n")
        flags = "--init", self.model, "--pairs", table, "--columns", "1+3,2", "--max-steps", 1
        succeed("train", *REFERENCE, "--out", more, *flags)
        found = objects_of(succeed("translate", "--model", more, *REFERENCE, "--json", stdin="gakul\tN;PL\n").stdout)
        self.assertEqual([warning[-13:] for warning in found[0]["warnings"]], [" 'l' (U+006C)"])


class Hangul(Recipe):
    def test_decomposed_syllables_are_inflected_and_composed_again(self):
        letters = str.maketrans(
            "bdfkmnpsaiou", "\u1107\u1103\u1112\u1100\u1106\u1102\u1111\u1109\u1161\u1175\u1169\u116e"
        )
        words = [stem.translate(letters) for stem in stems(50, 1)]
        rows = [
            [unicodedata.normalize("NFC", word + ending) for ending in ("다", "\u11ab다")] + ["V;PRS"] for word in words
        ]
        self.follow("Inflection", {"forms.tsv": rows[:30], "dev.tsv": rows[30:]}, 100, "--copy-head", "yes")
        self.assertGreaterEqual(read_log(self.model, "validation")[-1]["exact"], 80)
        found = self.results(f"{word}\t{tags}" for word, _, tags in rows[30:])
        self.assert_mostly_equal([each["text"] for each in found], [form for _, form, _ in rows[30:]])
        self.assertNotIn("warning", self.messages)


class Transliteration(Recipe):
    def test_new_names_are_spelled_from_any_case(self):
        latin = [stem.title() for stem in short_stems(600, 1)]
        cyrillic = [name.lower().translate(str.maketrans("bdfkmnpsaiou", "бдфкмнпсаиоу")).title() for name in latin]
        rows = list(zip(cyrillic, latin, strict=True))
        self.follow("Transliteration", {"names.tsv": rows[20:], "names.txt": cyrillic[:20]}, 250)
        best = [line.split(" ||| ")[1] for line in lines_of(self.done.stdout)[::3]]
        self.assert_mostly_equal(best, latin[:20])
        for change in (str.upper, str.lower):
            self.assertEqual(translate(self.model, map(change, cyrillic[:20])), best)


def sentences(count, seed):
    generator = random.Random(seed)
    return [" ".join(stems(3, generator.random())).capitalize() + "." for _ in range(count)]


def misread(line):
    """As a scanner might, and in words that never come twice."""
    return re.sub("(?<=[bd])o", "0", line)


class Correction(Recipe):
    FINAL = sentences(30, 2)

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        proofread = sentences(300, 1)
        files = {"typed.txt": map(misread, proofread), "proofread.txt": proofread, "final.txt": cls.FINAL}
        flags = "--copy-head", "yes", "--batch", 8
        cls.follow("Spelling correction", files | {"draft.txt": map(misread, cls.FINAL)}, 120, *flags)

    def test_errors_in_unknown_words_are_corrected(self):
        self.assertIn("the targets correct their sources", self.done.stderr)
        self.assertGreaterEqual(sum(line != misread(line) for line in self.FINAL), 10)
        self.assertEqual(self.lines_in("corrected.txt"), self.FINAL)
        self.assertIn("token errors 0.00", self.done.stdout)

    def test_long_lines_come_back_with_their_own_spaces(self):
        unstopped = [line.rstrip(".") for line in self.FINAL]
        lines = [
            "\t " + "  ".join(self.FINAL) + " ",
            "\t".join(unstopped) + ".",
            " ".join(stems(60, 3)).capitalize() + ".",
        ]
        found = self.results(map(misread, lines))
        self.assertEqual([each["text"] for each in found], lines)
        self.assertNotIn("warning", self.messages)

    def test_what_the_model_cannot_judge_is_kept(self):
        lines = ["Kami “bodu” 🙂 <b>dofa</b> sumi.", "Nafu bodi mékà 東京 %s -47.", "KAMI SUFA NIPU.", "", "---"]
        self.assertEqual(translate(self.model, map(misread, lines)), lines)
        self.assertEqual(self.results(lines[:1])[0]["warnings"], [])


if __name__ == "__main__":
    unittest.main()
