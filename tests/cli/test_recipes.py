"""Runs that start from saved settings, a saved vocabulary or a trained model, and how the best model is picked."""

import json
import random
import shlex
import struct
import unittest

from harness import (
    REFERENCE,
    SOURCE_WORDS,
    TARGET_WORDS,
    TINY,
    CommandTest,
    as_text,
    lines_of,
    objects_of,
    read_log,
    read_safetensors,
    reversed_numbers,
    succeed,
    translate,
)

PAIRS = reversed_numbers(400, longest=4)


def model_of(folder):
    return (folder / "model.safetensors").read_bytes()


def config_of(folder):
    return json.loads((folder / "config.json").read_text())


def tensors_of(folder, tokenizer):
    tensors = read_safetensors(folder / "model.safetensors")[1]
    for name in (
        "copy_rules",
        "known_words",
        "text_habits",
        "word_traits",
        "task_habits",
        "source_tokens",
        "tag_order",
    ):  # these follow the text, not the vocabulary
        tensors.pop("tokenizer." + name, None)
    return {name: tensor for name, tensor in tensors.items() if name.startswith("tokenizer.") == tokenizer}


class RecipeTest(CommandTest):
    def bare(self, *flags):
        """Trains with no settings but these."""
        out = self.fresh()
        self.messages = succeed("train", *REFERENCE, "--out", out, *flags).stderr
        return out

    def refuse(self, flags, *expected):
        out = self.fresh()
        self.assert_refused(("train", *REFERENCE, "--out", out, *flags), *expected)
        self.assertFalse(out.exists())

    def refuse_to_resume(self, out, flags, *expected):
        self.assert_refused(("train", *REFERENCE, "--out", out, "--resume", *flags), "cannot resume", *expected)


class Configs(RecipeTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.files = cls.corpus(PAIRS)
        cls.first = cls.train(*cls.files, "--cell", "gru", "--input-feed", "--dropout", 0.15, "--max-steps", 12)

    def test_a_run_repeats_from_its_folder_or_its_file(self):
        saved = (self.first / "config.json").read_text()
        from_notepad = self.write(saved.replace("\n", "\r\n").encode("utf-16"))
        for config in (self.first, self.first / "config.json", from_notepad):
            self.assertTrue(model_of(self.bare("--config", config)) == model_of(self.first))

    def test_the_printed_flags_repeat_a_run_and_are_its_config(self):
        out = self.bare(*self.files, "--width", 16, "--max-steps", 2)
        [line] = [line for line in lines_of(self.messages) if line.startswith("settings: ")]
        flags = shlex.split(line)[1:]
        saved = {f"--{key}" for key, value in config_of(out).items() if value is not False}
        self.assertEqual({flag for flag in flags if flag.startswith("--")}, saved - {"--revision", "--src", "--tgt"})
        self.assertLessEqual({"--vocab", "--layers", "--batch", "--lr", "--dropout", "--valid-metric"}, set(flags))
        self.assertTrue(model_of(self.bare(*self.files, *flags)) == model_of(out))

    def test_the_opening_lines_start_with_the_device_and_end_with_the_settings(self):
        self.bare(*self.files, "--width", 16, "--max-steps", 2)
        opening = [line.split(":")[0] for line in self.messages.split("\nstep ")[0].splitlines()]
        self.assertEqual(opening, ["device", "training", "validation", "model", "length", "memory", "settings"])

    def test_a_config_without_a_revision_is_of_the_first_release(self):
        config = config_of(self.first)
        self.assertEqual(config.pop("revision"), 2)
        out = self.bare("--config", self.write(json.dumps(config)))
        self.assertTrue(model_of(out) == model_of(self.first))
        self.assertEqual(config_of(out), config_of(self.first))

    def test_a_later_revision_is_refused_and_kept(self):
        out = self.bare("--config", self.first)
        later = json.dumps(config_of(out) | {"revision": 3, "yet-unknown": 1})
        (out / "config.json").write_text(later)
        self.refuse(("--config", out), "revision 3", "upgrade")
        self.assert_refused(("train", *REFERENCE, "--out", out, "--resume", "--max-steps", 14), "revision 3")
        self.assertEqual((out / "config.json").read_text(), later)

    def test_flags_win(self):
        table = self.write(as_text("\t".join(pair) for pair in PAIRS[:100]))
        config = config_of(self.bare("--config", self.first, "--pairs", table, "--width", 16, "--epochs", 1))
        self.assertLessEqual({"width": 16, "epochs": 1, "cell": "gru", "dropout": 0.15}.items(), config.items())
        self.assertEqual(config["pairs"], str(table.resolve()))
        self.assertFalse({"src", "tgt", "max-steps"} & config.keys())

    def test_a_saved_number_of_steps_holds_for_a_smaller_corpus(self):
        out = self.bare("--config", self.first, *self.corpus(PAIRS[:20]))
        self.assertEqual(read_log(out, "validation")[-1]["step"], 12)

    def test_a_short_file(self):
        short = self.write('{"tokens": "char", "tgt-tokens": "word", "width": 8, "max-steps": 1, "lr": 1}')
        config = config_of(self.bare("--config", short, *self.files))
        self.assertLessEqual({"src-tokens": "char", "tgt-tokens": "word", "width": 8, "lr": 1}.items(), config.items())

    def test_bad_files(self):
        cases = {
            "": "not valid JSON",
            '{\n"width": 8,\n}': "line 3",
            '{"width": 8, "width": 16}': "duplicate",
            "[1]": "one JSON object",
            '{"widht": 8}': "'widht'",
            '{"width": "8"}': "'width' must be a whole number from 2",
            '{"dropout": 2}': "'dropout' must be a number from 0",
            '{"cell": "tree"}': "lstm, gru or rnn",
            '{"residual": 1}': "true or false",
            '{"revision": "2"}': "'revision' must be a whole number",
            '{"init": 3}': "'init' must be text",
            (" " * 1023 + "\n") * 1025: "1 MiB",
        }
        for text, expected in cases.items():
            with self.subTest(text[:40]):
                path = self.write(text)
                self.refuse((*self.files, "--config", path), path, expected)
        self.refuse((*self.files, "--config", self.folder), self.folder / "config.json")

    def test_a_resumed_run_finds_its_corpus(self):
        out = self.bare("--config", self.first)
        succeed("train", *REFERENCE, "--out", out, "--resume", "--max-steps", 14)
        self.assertEqual(config_of(out), config_of(self.first) | {"max-steps": 14})

    def test_a_corpus_from_a_pipe_is_not_saved(self):
        out, table = self.fresh(), as_text("\t".join(pair) for pair in PAIRS)
        succeed("train", *TINY, *REFERENCE, "--pairs", "-", "--max-steps", 1, "--out", out, stdin=table)
        self.refuse(("--config", out), "give the corpus")

    def test_a_file_of_that_name_is_not_overwritten(self):
        mine = self.write("{}", "config.json")
        self.assert_refused(("train", *REFERENCE, *self.files, "--out", mine.parent), mine)
        self.assertEqual(mine.read_text(), "{}")


class Augmentation(RecipeTest):
    def chosen(self, pairs, *flags):
        out = self.bare(*self.corpus(pairs), "--width", 8, "--valid-metric", "loss", *flags)
        return [config_of(out)[key] > 0 for key in ("both-ways", "subword-dropout", "word-dropout")]

    def test_it_is_the_default_for_long_runs_on_sides_of_like_length(self):
        pairs = PAIRS[:10]
        self.assertEqual(self.chosen(pairs, "--epochs", 50), [True, True, True])
        self.assertEqual(self.chosen(pairs, "--max-steps", 49), [False, False, False])
        self.assertEqual(self.chosen(pairs, "--epochs", 50, "--tokens", "word"), [True, False, False])
        lopsided = [(" ".join([source] * 3), target) for source, target in pairs]
        self.assertEqual(self.chosen(lopsided, "--epochs", 50), [False, True, True])

    def test_a_shared_vocabulary_keeps_it_and_fine_tuning_stays_one_way(self):
        first = self.bare(*self.corpus(PAIRS[:10]), "--width", 8, "--max-steps", 1)
        self.assertEqual(self.chosen(PAIRS[:10], "--epochs", 50, "--vocab-from", first), [True, True, True])
        self.assertEqual(self.chosen(PAIRS[:10], "--epochs", 50, "--init", first), [False, True, True])
        out = self.bare(*self.corpus(PAIRS[:10]), "--width", 8, "--epochs", 2, "--vocab-from", first, "--both-ways", 1)
        succeed("train", *REFERENCE, "--out", out, "--resume", "--vocab-from", first, "--epochs", 3)
        self.assertLessEqual({"both-ways": 1, "patience": 30}.items(), config_of(out).items())

    def test_the_directions_do_not_mix_when_both_sides_have_the_same_words(self):
        following = dict(zip(SOURCE_WORDS, SOURCE_WORDS[1:] + SOURCE_WORDS[:1], strict=True))
        pairs = [(source, " ".join(map(following.get, source.split()))) for source, _ in PAIRS]
        out = self.train(*self.corpus(pairs[:360]), "--epochs", 30, "--both-ways", 1, "--valid-metric", "loss")
        sources, targets = zip(*pairs[360:], strict=True)
        right = sum(a == b for a, b in zip(translate(out, sources), targets, strict=True))
        self.assertGreaterEqual(right, 36)


class Metrics(RecipeTest):
    def test_each_metric_picks_the_model_and_equals_eval(self):
        valid = self.corpus(PAIRS[:40], "--valid-")
        for metric in ("bleu", "chrf", "exact", "loss"):
            with self.subTest(metric):
                flags = "--max-steps", 120, "--valid-every", 30, "--valid-metric", metric
                out = self.bare(*TINY, *self.corpus(PAIRS), *valid, *flags)
                records = read_log(out, "validation")
                best = min(records, key=lambda row: (0 if metric == "loss" else -row[metric], row["loss"]))
                self.assertIn(f"kept the model of step {best['step']}:", self.messages)
                self.assertGreater(best[metric], 0)
                if metric != "loss":
                    found = as_text(translate(out, [source for source, _ in PAIRS[:40]]))
                    scores = json.loads(succeed("eval", "--ref", valid[3], "--json", stdin=found).stdout)
                    self.assertAlmostEqual(best[metric], scores[metric], places=3)

    def test_the_default_suits_the_text(self):
        cases = [
            ("bleu", "a dog runs over the grass", "ein Hund läuft über das Gras"),
            ("bleu", "犬が走る", "a dog is running there"),
            ("chrf", "this is a long sentence", "これは空白のない長い文です"),
            ("exact", "one", "eins"),
            ("exact", "aalmoezenier", "aː l m u z ə n iː r"),
            ("exact", "abandoned", "AH0 B AE1 N D AH0 N D"),
            ("exact", "a b a n d o n", "AH0 B AE1 N D AH0 N"),
            ("exact", "gamarjobat", "გამარჯობათ"),
        ]
        for metric, *pair in cases:
            with self.subTest(pair):
                out = self.train(*self.corpus([pair]), "--max-steps", 1)
                self.assertEqual(config_of(out)["valid-metric"], metric)
                self.assertIn(metric, read_log(out, "validation")[0])

    def test_another_metric_is_refused(self):
        self.refuse((*self.corpus(PAIRS), "--valid-metric", "ter"), "bleu, chrf, exact or loss")
        out = self.train(*self.corpus(PAIRS), "--max-steps", 1, "--valid-metric", "loss")
        self.refuse_to_resume(out, ("--valid-metric", "chrf"), "--valid-metric was loss")


class Borrowing(RecipeTest):
    # The new domain says "zwo" where the old said "zwei". The base model has the word, but never saw it used so.
    NEW = tuple((source, target.replace("zwei", "zwo")) for source, target in PAIRS if len(source.split()) < 4)

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.old, cls.new = cls.corpus([*PAIRS, ("zwo", "zwo")]), cls.corpus(cls.NEW)
        cls.base = cls.train(*cls.old, "--cell", "gru", "--input-feed", "--normalize", "nfd", "--max-steps", 300)

    def test_fine_tuning_learns_the_new_domain(self):
        out = self.bare(*self.new, "--init", self.base, "--batch", 16, "--max-steps", 100, "--lr", 0.01)
        self.assertEqual([translate(model, ["two one"]) for model in (self.base, out)], [["eins zwei"], ["eins zwo"]])
        self.assertEqual(succeed("info", out).stdout, succeed("info", self.base).stdout)
        self.assertTrue(tensors_of(out, tokenizer=True) == tensors_of(self.base, tokenizer=True))

    def test_the_first_model_stays_if_nothing_beats_it(self):
        sources, targets = (list(side) for side in zip(*PAIRS, strict=True))
        random.Random(0).shuffle(targets)
        files = *self.corpus(zip(sources, targets, strict=True)), *self.corpus(PAIRS[:30], "--valid-")
        out = self.bare(*files, "--init", self.base, "--batch", 16, "--max-steps", 20, "--lr", 0.02)
        self.assertEqual([(row["step"], row["best"]) for row in read_log(out, "validation")], [(0, True), (20, False)])
        self.assertTrue(tensors_of(out, tokenizer=False) == tensors_of(self.base, tokenizer=False))
        self.assertIn("no validation beat", self.messages)

    def test_the_default_rate_and_length_are_gentler(self):
        brief = *self.corpus(PAIRS[:4]), "--patience", 1, "--valid-every", 1, "--clip", 1e-30, "--weight-decay", 0
        tuned = self.bare(*brief, "--init", self.base)
        fresh = self.bare(*brief, "--vocab-from", self.base, "--width", 32, "--layers", 1)
        self.assertAlmostEqual(config_of(tuned)["lr"], config_of(fresh)["lr"] / 4)
        self.assertLess(read_log(tuned, "start")[0]["steps"], read_log(fresh, "start")[0]["steps"] / 2)

    def test_contradictions_are_refused(self):
        shared = [("--tokens", "char"), ("--tgt-tokens", "subword"), ("--normalize", "nfc"), ("--vocab", 9)]
        shape = [("--width", 64), ("--layers", 2), ("--cell", "lstm"), ("--attention", "dot"), ("--residual",)]
        for flag, cases in {"--init": shared + shape, "--vocab-from": shared}.items():
            for case in cases:
                with self.subTest(flag=flag, case=case):
                    self.refuse((*self.new, flag, self.base, *case), self.base, case[0].lstrip("-"))
            self.refuse((*self.new, flag, self.base, "--spm", "pieces.model"), "only one")
            self.refuse((*self.new, flag, self.folder), "holds no model")

    def test_fine_tuning_resumes_without_the_first_model(self):
        copy = self.write(model_of(self.base))
        flags = *self.new, "--init", copy, "--batch", 16, "--dropout", 0.2, "--warmup", 4, "--valid-every", 10
        unbroken = self.bare(*flags, "--max-steps", 20)
        out = self.stopped_at_the_start(*flags, "--max-steps", 20)
        self.refuse_to_resume(out, ("--init", unbroken), "did not start from --init")
        self.refuse_to_resume(self.base, ("--init", copy), "did not start from --init")
        copy.unlink()
        self.assertIn("resuming from step 0", succeed("train", *REFERENCE, "--out", out, "--resume").stderr)
        self.assertTrue(model_of(out) == model_of(unbroken))
        self.assertEqual(config_of(out), config_of(unbroken))

    def stopped_at_the_start(self, *flags):
        """A folder in the way of the model's temporary file ends the run just after its first checkpoint."""
        obstacle = self.fresh() / "model.safetensors.partial"
        obstacle.mkdir(parents=True)
        with self.assertRaisesRegex(AssertionError, "cannot write"):
            succeed("train", *REFERENCE, "--out", obstacle.parent, *flags)
        obstacle.rmdir()
        return obstacle.parent

    def test_a_shared_vocabulary_leaves_the_architecture_free(self):
        files = self.corpus([*self.NEW, *[(f"one {number}", "eins") for number in range(9)]])
        out = self.bare(*files, "--vocab-from", self.base, "--width", 16, "--max-steps", 1)
        self.assertTrue(tensors_of(out, tokenizer=True) == tensors_of(self.base, tokenizer=True))
        self.assertLessEqual({"cell": "lstm", "normalize": "nfd", "src-tokens": "word"}.items(), config_of(out).items())
        self.assertIn("not in the vocabulary", self.messages)
        succeed("train", *REFERENCE, "--out", out, "--resume", "--vocab-from", self.base)
        other = self.train(*files, "--max-steps", 1, "--normalize", "nfd")
        self.refuse_to_resume(other, ("--vocab-from", self.base, "--vocab", config_of(other)["vocab"]), "vocabulary")


def field(number, content):
    """A length-delimited protobuf field of under 128 bytes."""
    return bytes([number << 3 | 2, len(content)]) + content


def sentencepiece_model(words):
    """A unigram model of whole words with no padding piece, whose other special pieces lie among them."""
    normal, unknown, control = 1, 2, 3
    pieces = [("▁" + word, normal) for word in words]
    for place, piece in {0: ("</s>", control), 7: ("<unk>", unknown), 11: ("<s>", control)}.items():
        pieces.insert(place, piece)
    return b"".join(
        field(1, field(1, text.encode()) + b"\x15" + struct.pack("<f", -1) + bytes([0x18, kind]))
        for text, kind in pieces
    )


class OwnSubwords(RecipeTest):
    def test_a_model_with_other_special_ids_is_embedded(self):
        words = SOURCE_WORDS + TARGET_WORDS
        pieces, files = self.write(sentencepiece_model(words)), self.corpus(PAIRS)
        out = self.train(*files, "--tokens", "subword", "--spm", pieces, "--max-steps", 400)
        succeed("train", *REFERENCE, "--out", out, "--resume", "--spm", pieces)
        self.refuse_to_resume(out, ("--spm", self.write(sentencepiece_model(words[::-1]))), "not that of --spm")
        pieces.unlink()
        self.assertEqual(translate(out, [source for source, _ in PAIRS[:20]]), [target for _, target in PAIRS[:20]])
        pair = self.corpus([("one eight ?", "acht")])
        [row] = objects_of(succeed("score", "--model", out, *REFERENCE, *pair, "--json").stdout)
        self.assertEqual((row["source_ids"], row["target_ids"]), ([4, 11, 1, 3], [19, 3]))

    def test_other_files_are_refused(self):
        files = self.corpus(PAIRS)
        self.assert_refused(("train", *REFERENCE, "--out", self.fresh(), *files, "--spm", files[1]), "SentencePiece")


if __name__ == "__main__":
    unittest.main()
