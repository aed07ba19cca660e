"""A word list with Hangul is trained on the letters of its syllables, by default as with --normalize nfd."""

import json
import unicodedata
import unittest

from harness import REFERENCE, arrays, as_text, objects_of, succeed, translate, worst_error
from launcher import succeed_on_ranks
from test_words import WordTest, stems

JAMO = str.maketrans("bdfkmnpsaiou", "\u1107\u1103\u1112\u1100\u1106\u1102\u1111\u1109\u1161\u1175\u1169\u116e")
QUICK = "--width", 8, "--batch", 4, "--warmup", 100, "--both-ways", 0
NOTE = "the list has Hangul"


def hangul(stem):
    return unicodedata.normalize("NFC", stem.translate(JAMO))


NAMES = [(hangul(stem), f"{stem}é") for stem in stems(30, 1)]
FORMS = [(f"{word}다", f"{word}었어요  ({word})", "V;과거") for word, _ in NAMES]


def form_of(folder):
    return json.loads((folder / "config.json").read_text(encoding="utf-8"))["normalize"]


class Hangul(WordTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.files = *cls.table(FORMS[:25]), *cls.table(FORMS[25:], "--valid-pairs")
        cls.model = cls.trained(*cls.files, steps=4)

    @classmethod
    def trained(cls, *flags, steps=1):
        out, cls.messages = cls.bare(*QUICK, "--max-steps", steps, *flags)
        return out

    def assert_form(self, form, *flags, assumed=False):
        self.assertEqual((form_of(self.trained(*flags)), NOTE in self.messages), (form, assumed), flags)

    def test_either_side_is_enough(self):
        for rows in (NAMES, [row[::-1] for row in NAMES]):
            self.assert_form("nfd", *self.table(rows), assumed=True)
            self.assertEqual(self.messages.count("this is a word list"), 1)

    def test_sentences_corrections_and_a_stray_entry_stay_composed(self):
        lines = [f"{word} {word}는 {word}를 {word}에서 보았다." for word, _ in NAMES]
        sentences = [(line, f"It saw {stem} there.") for line, (_, stem) in zip(lines, NAMES, strict=True)]
        stray = [NAMES[0], *((stem, f"{stem}é") for stem in stems(120, 2))]
        for rows in (sentences, [(line[1:], line) for line in lines], stray):
            self.assert_form("nfc", *self.table(rows))

    def test_a_flag_or_a_saved_setting_decides(self):
        whole = self.trained(*self.files, "--normalize", "nfc")
        cases = [
            ("nfc", "--normalize", "nfc"),
            ("none", "--normalize", "none"),
            ("nfc", "--tokens", "char"),
            ("nfc", "--config", self.write('{"dropout": 0.1}')),  # of the first release
            ("nfc", "--config", whole / "config.json"),
            ("nfc", "--init", whole),
            ("nfd", "--init", self.model),
            ("nfd", "--vocab-from", self.model),
        ]
        for form, *flags in cases:
            self.assert_form(form, *self.files, *flags)
            self.assertNotIn("<unk>", self.messages)

    def test_the_flag_a_config_and_a_resumed_pipe_give_the_same_bits(self):
        piped, text = self.fresh(), self.files[1].read_text(encoding="utf-8")
        train = "train", "--pairs", "/dev/stdin", *self.files[2:], *QUICK, *REFERENCE, "--out", piped
        self.assertIn(NOTE, succeed(*train, "--max-steps", 2, stdin=text).stderr)
        succeed(*train, "--resume", "--max-steps", 4, stdin=text)
        flagged = self.trained(*self.files, "--normalize", "nfd", steps=4)
        repeated = self.bare("--config", self.model / "config.json")[0]
        for out in (piped, flagged, repeated):
            self.assertTrue(arrays(out, "weights.") == arrays(self.model, "weights."), out)

    def test_ranks_agree(self):
        out = self.fresh()
        train = "train", *self.files, *QUICK, *REFERENCE, "--out", out
        succeed_on_ranks(2, *train, "--max-steps", 1)
        self.assertLess(worst_error(arrays(out, "mean."), arrays(self.trained(*self.files), "mean.")), 1e-5)
        succeed("train", "--out", out, "--resume", "--max-steps", 2, *REFERENCE)

    def test_score_reads_letters_in_either_form(self):
        decomposed = [unicodedata.normalize("NFD", cell) for cell in FORMS[0]]
        scored = succeed("score", "--model", self.model, *self.table([FORMS[0], decomposed]), "--json", *REFERENCE)
        first, second = objects_of(scored.stdout)
        self.assertEqual(first["source_ids"] + first["target_ids"], second["source_ids"] + second["target_ids"])
        self.assertEqual(len(first["source_ids"]), len(decomposed[0]) + 3)  # two tags and the end
        self.assertNotIn(1, first["source_ids"] + first["target_ids"])

    def test_a_lexicon_matches_either_form_and_gives_composed_text(self):
        word, _, tags = FORMS[0]
        lines = [unicodedata.normalize(form, f"{word}\t{tags}") for form in ("NFC", "NFD")]
        for form in ("NFC", "NFD"):
            lexicon = self.write(unicodedata.normalize(form, as_text([f"{word}\t갔다\t{tags}"])))
            found = translate(self.model, lines, "--glossary", lexicon, "--columns", "1+3,2", "--alignments")
            self.assertEqual(found, ["갔다 ||| 0-0"] * 2)


if __name__ == "__main__":
    unittest.main()
