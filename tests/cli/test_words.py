"""Word lists and the copy head, on a made-up language."""

import json
import random
import unittest

from harness import (
    REFERENCE,
    CommandTest,
    as_text,
    lines_of,
    objects_of,
    read_log,
    read_safetensors,
    reversed_numbers,
    succeed,
)

FORMS = {"V;PST": "ge{}t", "V;PRS": "{}en", "N;PL": "{}lar"}
SMALL = "--width", 32, "--batch", 16, "--lr", 0.02, "--dropout", 0.1, "--consistency", 0, "--both-ways", 0


def stems(count, seed):
    generator = random.Random(seed)
    syllables = [consonant + vowel for consonant in "bdfkmnps" for vowel in "aiou"]
    return ["".join(generator.choices(syllables, k=generator.randint(2, 4))) for _ in range(count)]


def inflected(words):
    tags = list(FORMS)
    return [(word, FORMS[tags[i % 3]].format(word), tags[i % 3]) for i, word in enumerate(words)]


class WordTest(CommandTest):
    @classmethod
    def table(cls, rows, flag="--pairs"):
        columns = ("--columns", "1+3,2") if len(rows[0]) == 3 and flag == "--pairs" else ()
        return flag, cls.write(as_text(map("\t".join, rows))), *columns

    @classmethod
    def bare(cls, *flags):
        """Trains with no settings but these, and gives the folder and the messages."""
        out = cls.fresh()
        return out, succeed("train", *REFERENCE, "--out", out, *flags).stderr

    def chosen(self, rows, *flags):
        out, self.messages = self.bare(*self.table(rows), "--max-steps", 1, "--batch", 2, *flags)
        config = json.loads((out / "config.json").read_text())
        self.config, self.metric = config, config["valid-metric"]
        self.spliced = config["spliced"] > 0
        self.versions = [
            read_safetensors(out / f"{name}.safetensors")[0]["format_version"] for name in ("model", "checkpoint")
        ]
        return config["src-tokens"], config["tgt-tokens"], config["copy-head"], config["synthetic"] > 0


class Defaults(WordTest):
    FORMS = inflected(stems(30, 1))

    def test_inflection_gets_letters_a_copy_head_and_synthetic_rows(self):
        self.assertEqual(self.chosen(self.FORMS), ("char", "char", "yes", True))
        self.assertIn("word list", self.messages)
        self.assertEqual((self.metric, self.versions), ("exact", ["2", "2"]))

    def test_a_short_list_of_forms_gets_input_feeding_unless_told(self):
        def network(*flags):
            self.chosen(self.FORMS, *flags)
            return self.config["attention"], self.config["input-feed"], "--copy-head yes may" in self.messages

        self.assertEqual(network(), ("additive", True, False))
        refusal = self.write(json.dumps({"revision": self.config["revision"], "input-feed": False}))
        self.assertEqual(network("--config", refusal), ("additive", False, False))
        self.assertEqual(network("--width", 16), ("general", False, True))

    def test_long_names_of_tags_do_not_keep_a_run_from_going_both_ways(self):
        rows = [(lemma, form, f"{tags};INDICATIVE;IMPERFECTIVE") for lemma, form, tags in self.FORMS[:4]]
        out, _ = self.bare(*self.table(rows), "--epochs", 50, "--width", 8, "--copy-head", "yes")
        self.assertEqual(json.loads((out / "config.json").read_text())["both-ways"], 1)

    def test_phones_are_whole_tokens_even_where_words_hold_spaces(self):
        for words in (stems(30, 1), [f"{word[:4]} {word[:3]}" for word in stems(30, 1)]):
            rows = [(word, " ".join(word.replace(" ", "").upper())) for word in words]
            self.assertEqual(self.chosen(rows), ("char", "word", "no", False))
            self.assertEqual(self.metric, "exact")
        short = [(" ".join(f"{word[:2]}5{word[2:4]}3".upper()), f"{word[:2]} {word[2:4]}") for word in stems(30, 1)]
        self.assertEqual(self.chosen(short)[:2], ("word", "char"))
        self.assertEqual(self.chosen([row[::-1] for row in short])[:2], ("char", "word"))
        self.assertEqual(self.chosen([(" ".join(word.upper()), word) for word in stems(30, 1)])[:2], ("word", "char"))

    def test_another_script_has_nothing_to_copy(self):
        cyrillic = str.maketrans("bdfkmnpsaiou", "бдфкмнпсаиоу")
        rows = [(word, word.translate(cyrillic)) for word in stems(30, 1)]
        self.assertEqual(self.chosen(rows), ("char", "char", "no", False))
        self.assertEqual((self.spliced, self.versions), (True, ["1", "2"]))

    def test_rows_are_spliced_only_where_the_sides_go_letter_by_letter(self):
        sounds = [(word, " ".join(word.upper())) for word in stems(30, 1)]
        ideographs = [(chr(0x4E00 + i) + chr(0x4F00 + i), phones) for i, (_, phones) in enumerate(sounds)]
        tagged = [(*row, "V;PST") for row in sounds]
        for rows, spliced in ((sounds, True), (ideographs, False), (tagged, False), (self.FORMS, False)):
            self.chosen(rows)
            self.assertEqual(self.spliced, spliced, rows[0])

    def test_sentences_are_copied_only_where_they_are_corrected(self):
        pairs = reversed_numbers(30, shortest=4)
        self.assertEqual(self.chosen(pairs), ("subword", "subword", "no", False))
        self.assertNotIn("word list", self.messages)
        damaged = [(source[1:], source) for source, _ in pairs]
        self.assertEqual(self.chosen(damaged), ("char", "char", "yes", False))
        self.assertIn("the targets correct their sources", self.messages)
        self.assertEqual(self.chosen(damaged, "--vocab", 400)[:2], ("subword", "subword"))
        self.assertEqual(self.chosen(damaged, "--tokens", "char"), ("char", "char", "yes", False))

    def test_a_setting_about_tokens_turns_the_recognising_off(self):
        base = self.bare(*self.table(self.FORMS), "--tokens", "subword", "--width", 8, "--max-steps", 1)[0]
        pieces = self.write(read_safetensors(base / "model.safetensors")[1]["tokenizer.subwords"][1])
        cases = [
            ("--vocab", 400),
            ("--src-tokens", "subword"),
            ("--tgt-tokens", "subword"),
            ("--subword-min-count", 1),
            ("--subword-dropout", 0),
            ("--spm", pieces),
            ("--vocab-from", base),
            ("--init", base),
            ("--config", base / "config.json"),
            ("--config", self.write('{"dropout": 0.1}')),  # of the first release
        ]
        for flags in cases:
            with self.subTest(flags=flags):
                self.assertEqual(self.chosen(self.FORMS, *flags)[:2], ("subword", "subword"))
                self.assertNotIn("word list", self.messages)
        self.assertEqual(self.versions, ["1", "1"])
        resumed = succeed("train", *REFERENCE, "--out", base, "--resume", "--max-steps", 2).stderr
        self.assertIn("--src-tokens subword --tgt-tokens subword", resumed)

    def test_a_model_flag_of_the_first_release_selects_its_network(self):
        for flags in (("--width", 16), ("--input-feed",), ("--cell", "lstm")):
            with self.subTest(flags=flags):
                self.assertEqual(self.chosen(self.FORMS, *flags), ("char", "char", "no", False))
                self.assertEqual(self.versions, ["1", "1"])

    def test_synthetic_rows_alone_raise_only_the_version_of_the_checkpoint(self):
        self.chosen(self.FORMS, "--copy-head", "no", "--synthetic", 0.5)
        self.assertEqual(self.versions, ["1", "2"])

    def test_a_copy_head_needs_attention(self):
        flags = "--copy-head", "yes", "--attention", "none"
        self.assert_refused(("train", *self.table(self.FORMS), "--out", self.fresh(), *flags), "needs attention")


class Variants(WordTest):
    def test_a_validation_word_may_be_written_as_training_has_it(self):
        words = ["badi", "kumo", "sipa", "nofu"]
        learned = [(word, " ".join(word.upper())) for word in words]
        held = [(word, " ".join(word.upper()[::-1])) for word in (*words[:3], "mmmm")]
        files = *self.table(learned), *self.table(held, "--valid-pairs")
        flags = *SMALL, "--max-steps", 200, "--spliced", 0
        for reading, exact in ((2, 75), (1, 0)):
            out, messages = self.bare(*files, *flags, "--reading", reading)
            self.assertEqual(read_log(out, "validation")[-1]["exact"], exact)
            self.assertEqual("in 3 of the training pairs" in messages, reading == 2)


class Copying(WordTest):
    NEW = inflected(stems(60, 2))
    UNSEEN = inflected(["baçoku", "ñumi", "paжoфu", "mu😀ka", "koþiþa", "d漢na字u"])

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.files = *cls.table(inflected(stems(24, 1))), *cls.table(cls.UNSEEN, "--valid-pairs")
        cls.model = cls.bare(*cls.files, *SMALL, "--copy-head", "yes", "--max-steps", 300, "--valid-every", 300)[0]

    def forms(self, rows, *flags):
        return lines_of(succeed("translate", "--model", self.model, *REFERENCE, *self.table(rows), *flags).stdout)

    def test_new_stems_are_inflected_after_a_few_rows(self):
        right = sum(found == row[1] for found, row in zip(self.forms(self.NEW), self.NEW, strict=True))
        self.assertGreaterEqual(right, 57)

    def test_unseen_characters_are_copied_in_every_way_of_decoding(self):
        plain = self.bare(*self.files, *SMALL, "--vocab-from", self.model, "--max-steps", 1)[0]
        wanted = [form for _, form, _ in self.UNSEEN]
        for flags in ((), ("--raw",), ("--beam", 1), ("--sample", "--temperature", 0.05), ("--model", plain)):
            with self.subTest(flags=flags):
                self.assertEqual(self.forms(self.UNSEEN, *flags), wanted)
        self.assertEqual(self.forms(self.UNSEEN, "--alignments"), [f"{form} ||| 0-0" for form in wanted])
        self.assertEqual(read_log(self.model, "validation")[-1]["exact"], 100)

    def test_score_agrees_with_the_search(self):
        flags = "--model", self.model, *REFERENCE, "--json", *self.table(self.UNSEEN)
        found, scored = (objects_of(succeed(command, *flags).stdout) for command in ("translate", "score"))
        for translation, score in zip(found, scored, strict=True):
            self.assertAlmostEqual(translation["logprob"], score["logprob"], places=3)

    def test_fine_tuning_keeps_the_head(self):
        out, messages = self.bare(*self.files, "--init", self.model, "--max-steps", 1)
        self.assertIn("--copy-head yes", lines_of(messages[messages.index("settings: ") :])[0])
        self.assertIn("copy.gate.weight", read_safetensors(out / "model.safetensors")[1])

    def test_a_resumed_run_draws_the_same_rows(self):
        # Within the warm-up, the rate does not depend on the length of the run.
        flags = *self.files, *SMALL, "--copy-head", "yes", "--warmup", 1000, "--valid-every", 3, "--dropout", 0.3
        whole, part = (self.bare(*flags, "--spliced", 0.5, "--max-steps", steps)[0] for steps in (6, 3))
        succeed("train", *REFERENCE, "--out", part, "--resume", "--max-steps", 6)
        others = (self.bare(*flags, "--max-steps", 6, *less)[0] for less in ((), ("--spliced", 0.5, "--synthetic", 0)))
        weights = [read_safetensors(out / "checkpoint.safetensors")[1] for out in (whole, part, *others)]
        self.assertTrue(weights[0] == weights[1] and weights[0] not in weights[2:])


if __name__ == "__main__":
    unittest.main()
