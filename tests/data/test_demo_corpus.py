"""The committed demo corpus is what the generator writes, its splits are disjoint, and its German is inflected."""

import runpy
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from types import SimpleNamespace

DATA = Path(__file__).resolve().parents[2] / "data"
GENERATOR = DATA / "generate_demo.py"
grammar = SimpleNamespace(**runpy.run_path(str(GENERATOR)))


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


class DemoCorpus(unittest.TestCase):
    def test_the_files_are_current(self):
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([sys.executable, GENERATOR, "--out", folder], check=True)
            self.assertTrue(contents(folder) == contents(DATA / "demo"), "run data/generate_demo.py")

    def test_no_sentence_occurs_twice(self):
        for language in ("en", "de"):
            lines = [line for path in DATA.glob(f"demo/*.{language}") for line in path.read_bytes().splitlines()]
            self.assertEqual((len(lines), len(set(lines))), (5400, 5400))

    def test_noun_phrases_decline(self):
        nouns = {noun.en: noun for noun in grammar.PEOPLE.nouns + grammar.THINGS.nouns}
        for determiner, noun, plural, expected in [
            ("d", "boy", False, "der alte Junge, den alten Jungen, dem alten Jungen"),
            ("ein", "man", False, "ein alter Mann, einen alten Mann, einem alten Mann"),
            ("unser", "child", False, "unser altes Kind, unser altes Kind, unserem alten Kind"),
            ("dies", "book", False, "dieses alte Buch, dieses alte Buch, diesem alten Buch"),
            ("mein", "aunt", False, "meine alte Tante, meine alte Tante, meiner alten Tante"),
            ("d", "car", True, "die alten Autos, die alten Autos, den alten Autos"),
            ("zwei", "child", True, "zwei alte Kinder, zwei alte Kinder, zwei alten Kindern"),
        ]:
            forms = [grammar.german_phrase(determiner, "alt", nouns[noun], plural, case) for case in range(3)]
            self.assertEqual(", ".join(forms), expected)

    def test_verbs_take_their_places(self):
        invite = next(verb for verb in grammar.VERBS if verb.en == "invite")
        for tense, expected in [
            ("present", ["er lädt uns ein", "lädt er uns ein", "er uns einlädt"]),
            ("past", ["er hat uns eingeladen", "hat er uns eingeladen", "er uns eingeladen hat"]),
            ("must", ["er muss uns einladen", "muss er uns einladen", "er uns einladen muss"]),
        ]:
            clause = grammar.Clause(grammar.Pair("he", "er"), False, invite, tense, grammar.Pair("us", "uns"))
            self.assertEqual([clause.german(), clause.german_inverted(), clause.german_subordinate()], expected)


if __name__ == "__main__":
    unittest.main()
