"""Files as people save them, and the stated limits, from the command line to the model. tests/io has the details."""

import gzip
import json
import os
import struct
import subprocess
import threading
import time
import unicodedata
import unittest
from pathlib import Path

from harness import (
    REFERENCE,
    TIMEOUT,
    TINY,
    CommandTest,
    as_text,
    command,
    lines_of,
    objects_of,
    read_log,
    reversed_numbers,
    run,
    succeed,
    translate,
    with_checksum,
)

PAIRS = reversed_numbers(100)
SOURCE, TARGET = (as_text(side) for side in zip(*PAIRS, strict=True))


def table(separator, quote=""):
    return as_text(separator.join(quote + cell + quote for cell in pair) for pair in PAIRS)


def in_other_formats():
    """The same pairs, as the programs of translators and data sets keep them."""

    def each(form):
        return "".join(form % pair for pair in PAIRS)

    sides = "<source>%s</source><target>%s</target>"
    variants = '<tuv xml:lang="en-US"><seg>%s</seg></tuv>\n\t\t<tuv xml:lang="de-DE"><seg>%s</seg></tuv>'
    units = each(f"\t<tu>{variants}</tu>\n")
    memory = f'<?xml version="1.0" encoding="utf-16"?>\n<tmx><header srclang="en-US"/><body>\n{units}</body></tmx>'
    first, second = each(f"<trans-unit>{sides}</trans-unit>"), each(f"<unit><segment>{sides}</segment></unit>")
    return {
        "TMX": gzip.compress(memory.encode("utf-16")),
        "XLIFF 1.2": f'<xliff><file source-language="en" target-language="de"><body>{first}</body></file></xliff>',
        "XLIFF 2": f'<xliff srcLang="en" trgLang="de"><file>{second}</file></xliff>',
        "PO": '#, fuzzy\nmsgid "one"\nmsgstr "acht"\n\n' + each('msgid "%s"\nmsgstr "%s"\n\n'),
        "JSON lines": each('{"translation": {"en": "%s", "de": "%s"}}\n'),
        "Markdown": "| en | de |\n|---|---|\n" + each("| %s | %s |\n"),
    }


def saved_forms(text):
    """Each is the content of a file, and the flags that it needs."""
    return {
        "CRLF": (text.replace("\n", "\r\n"),),
        "CR": (text.replace("\n", "\r"),),
        "byte order mark": ("\ufeff" + text,),
        "no last line end": (text[:-1],),
        "blank lines at the end": (text + "\n \n",),
        "gzip": (gzip.compress(text.encode()),),
        "UTF-16": (text.encode("utf-16"),),
        "decomposed": (unicodedata.normalize("NFD", text),),
        "Windows-1252": (text.encode("cp1252"), "--encoding", "cp1252"),
        **{f"{mark!r} for a space": (text.replace(" ", mark, 3),) for mark in "\r\u2028\x85\f\0"},
    }


class InputTest(CommandTest):
    def learn(self, *flags, steps=1):
        self.out = self.fresh()
        self.messages = succeed("train", *TINY, *REFERENCE, "--max-steps", steps, "--out", self.out, *flags).stderr
        return self.out

    def refuse(self, flags, *expected):
        """Unlike assert_refused, allows notes before the error."""
        result = run("train", *TINY, *REFERENCE, "--out", self.fresh(), *flags)
        self.assertEqual(result.returncode, 2, result.stderr)
        for text in expected:
            self.assertIn(str(text), lines_of(result.stderr)[-1])

    def vocabulary(self):
        return json.loads(succeed("info", self.out, "--json").stdout)["vocab"]


class Reading(InputTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.source = cls.write(SOURCE)
        cls.clean = cls.train("--src", cls.source, "--tgt", cls.write(TARGET), "--max-steps", 1)

    def assert_as_clean(self, *flags):
        found, clean = ((out / "model.safetensors").read_bytes() for out in (self.learn(*flags), self.clean))
        self.assertTrue(found == clean)

    def test_saved_text_trains_the_same_model(self):
        for name, (content, *flags) in (saved_forms(TARGET) | {"tab": (TARGET.replace(" ", "\t", 3),)}).items():
            with self.subTest(name):
                self.assert_as_clean("--src", self.source, "--tgt", self.write(content), *flags)

    def test_saved_tables_train_the_same_model(self):
        forms = saved_forms(table("\t")) | {
            "commas": (table(","),),
            "semicolons and quotes": (table(";", '"'),),
            "header": ("English,German\n" + table(","),),
            "title and empty rows": ("Numbers;\n;\nen;de\n" + table(";").replace("\n", "\n;\n", 2),),
            "third column": (table("\t").replace("\n", "\tCC-BY\n"),),
            "named columns": ("a\tb\n" + table("\t"), "--header", "yes", "--columns", "a,b"),
        }
        for name, (content, *flags) in forms.items():
            with self.subTest(name):
                self.assert_as_clean("--pairs", self.write(content), *flags)
                self.assertIn("the separator is", self.messages)

    def test_validation_pairs_must_go_the_same_way(self):
        training = self.write(in_other_formats()["JSON lines"])
        backwards = self.write("".join(json.dumps({"de": de, "en": en}) + "\n" for en, de in PAIRS))
        flags = "--pairs", training, "--valid-pairs", backwards
        self.refuse(flags, "the validation pairs the other way", "--columns en,de")
        self.learn(*flags, "--columns", "en,de")

    def test_every_command_reads_them(self):
        score = "score", "--model", self.clean, *REFERENCE
        scores = succeed(*score, "--src", self.source, "--tgt", self.write(TARGET)).stdout
        self.assertEqual(succeed(*score, "--pairs", self.write(table(";"))).stdout, scores)
        translations = translate(self.clean, lines_of(TARGET), "--json")
        for name, (content, *flags) in saved_forms(TARGET).items():
            with self.subTest(name):
                path = self.write(content)
                self.assertEqual(succeed(*score, "--src", self.source, "--tgt", path, *flags).stdout, scores)
                self.assertEqual(translate(self.clean, [], "--json", "--input", path, *flags)[:100], translations)
                metrics = json.loads(succeed("eval", "--ref", path, "--json", *flags, stdin=TARGET).stdout)
                self.assertEqual(metrics["exact"], 100)

    def test_every_command_reads_other_formats(self):
        def results(path, *flags):
            model = "--model", self.clean, *REFERENCE
            commands = ("score", *model), ("translate", *model, "--json", "--beam", 1), ("eval", "--json")
            return [succeed(*words, "--pairs", path, *flags, stdin=TARGET).stdout for words in commands]

        expected = results(self.write(table("\t")))
        for name, content in in_other_formats().items():
            with self.subTest(name):
                path = self.write(content)
                self.assert_as_clean("--pairs", path)
                self.assertEqual(results(path, "--columns", "en,de"), expected)
        self.learn("--pairs", self.write(table("\t")), "--valid-pairs", self.write(in_other_formats()["PO"]))
        self.assertIn("skipped 1 fuzzy and 0 untranslated", self.messages)
        self.assertIn("validation: 100 pairs", self.messages)

    def learned_by_letters(self, text, *flags):
        out = self.fresh()
        size = "--tokens", "char", "--width", 8, "--valid-metric", "loss", "--max-steps", 1
        succeed("train", "--pairs", self.write(text), *size, *REFERENCE, "--out", out, *flags)
        return (out / "model.safetensors").read_bytes()

    def test_irregular_spaces_are_single_ones_between_words(self):
        clean = table("\t")
        spaced = clean.replace(" ", "\u2003", 9).replace(" ", " \xa0 ")
        self.assertTrue(self.learned_by_letters(spaced) == self.learned_by_letters(clean))
        self.assertFalse(self.learned_by_letters(spaced, "--reading", 1) == self.learned_by_letters(clean))
        spelled = as_text(f"{source}\t{' '.join(source)}" for source, _ in PAIRS)
        self.assertFalse(self.learned_by_letters(spelled) == self.learned_by_letters(spelled.replace("   ", " ")))

    def test_a_pair_that_is_skipped_changes_no_default(self):
        def outcome(text):
            out = self.fresh()
            flags = "--valid-metric", "loss", "--max-steps", 1, "--batch", 2
            messages = succeed("train", "--pairs", self.write(text), *flags, *REFERENCE, "--out", out).stderr
            config = json.loads((out / "config.json").read_text()) | {"pairs": None}
            return config, (out / "model.safetensors").read_bytes(), messages

        clean = outcome(table("\t"))
        for long in ("zebra " * 160_000, "犬" * 300_000):
            config, model, messages = outcome(table("\t") + f"{long}\tZebra\n")
            self.assertEqual(config, clean[0])
            self.assertTrue(model == clean[1])
            self.assertIn("and 1 longer than", messages)

    def test_a_fifo_is_read_once(self):
        fifo = self.fresh()
        os.mkfifo(fifo)
        threading.Thread(target=fifo.write_bytes, args=(TARGET.encode(),), daemon=True).start()
        self.assert_as_clean("--src", self.source, "--tgt", fifo)

    def test_what_cannot_be_read_is_named(self):
        cases = [
            (b"eins\nM\xe4dchen\n", "line 2", "--encoding"),
            (TARGET.split("\n", 1)[1], "100 lines", "has 99"),
            (gzip.compress(TARGET.encode())[:-9], "truncated"),
            (b"PK\x03\x04\x14\x00\x06\x00", "xlsx"),
            ("eins\n" + "x" * (2**20 + 1), "line 2", "1 MiB"),
        ]
        for content, *expected in cases:
            with self.subTest(expected):
                path = self.write(content)
                self.refuse(("--src", self.source, "--tgt", path), path, *expected)
        self.refuse(("--src", self.source, "--tgt", self.folder), "is a folder")
        self.refuse(("--pairs", self.write("\n \n")), "empty or blank")
        ambiguous = self.write("a,b;c\nd,e;f\n")
        self.refuse(("--pairs", ambiguous), ambiguous, "line 1", "--separator")


class Texts(InputTest):
    def test_a_small_corpus_gets_the_vocabulary_that_it_allows(self):
        self.learn(*self.corpus(PAIRS[:50]), "--tokens", "subword", "--vocab", 8000)
        self.assertIn(self.vocabulary(), range(270, 1000))

    def test_more_characters_than_ids_fall_back_to_bytes(self):
        lines = ["".join(chr(0x4E00 + 10 * row + i) for i in range(10)) for row in range(300)]
        self.learn(*self.corpus(zip(lines, lines, strict=True)), "--tokens", "subword", "--vocab", 2000)
        self.assertLessEqual(self.vocabulary(), 2000)
        pairs = self.corpus([(line, "m² … ， 🙂 ქართული") for line in lines])
        rows = objects_of(succeed("score", "--model", self.out, *REFERENCE, *pairs, "--json").stdout)
        self.assertNotIn(1, [token for row in rows for token in row["source_ids"] + row["target_ids"]])
        self.assertEqual(len({tuple(row["source_ids"]) for row in rows}), len(lines))

    def test_markers_and_symbols_reach_the_output(self):
        for kind, target in {"word": "▁Ha us@@ tür", "subword": "m² … ， 👩\u200d💻"}.items():
            with self.subTest(kind):
                model = self.learn(*self.corpus([("a", target), ("b", "c")]), "--tokens", kind, steps=100)
                self.assertEqual(translate(model, ["a", "b"]), [target, "c"])

    def test_a_model_that_has_hardly_learned_still_writes_something(self):
        for steps in (1, 8):
            model = self.learn(*self.corpus(PAIRS), "--tokens", "subword", "--vocab", 280, steps=steps)
            self.assertNotIn("", translate(model, lines_of(SOURCE)))

    def test_a_sorted_corpus_is_held_out_as_a_shuffled_one(self):
        first, losses = self.learn(*self.corpus(PAIRS)), []
        for pairs in (PAIRS, sorted(PAIRS)):
            self.learn(*self.corpus(pairs), "--vocab-from", first, "--lr", 0)
            losses.append(read_log(self.out, "validation")[0]["loss"])
        self.assertAlmostEqual(*losses, places=5)

    def test_eval_scores_a_script_without_spaces(self):
        text = "これは空白のない長い文です\n"
        arguments = "eval", "--ref", self.write(text), "--json", "--tokenize"
        scores = [json.loads(succeed(*arguments, kind, stdin=text).stdout)["bleu"] for kind in ("13a", "none", "char")]
        self.assertEqual([round(score) for score in scores], [0, 0, 100])


class Limits(InputTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.files = cls.corpus(PAIRS)
        cls.model = cls.train(*cls.files, "--max-steps", 1)

    def test_each_flag_names_its_limit(self):
        limits = {"--vocab": 2**20, "--width": 8192, "--layers": 8, "--batch": 2**20, "--max-length": 4095}
        never_written = self.fresh()
        os.mkfifo(never_written)  # reading it would wait for ever
        for flag, limit in limits.items():
            with self.subTest(flag):
                self.refuse(("--pairs", never_written, flag, limit + 1), flag, f"to {limit},")
        self.assert_refused(("translate", "--model", self.model, *REFERENCE, "--beam", 257), "--beam", 256)

    def test_values_at_the_limits_work(self):
        self.learn(*self.files, "--vocab", 2**20, "--layers", 8, "--batch", 2**20, "--max-length", 4095, "--width", 2)
        self.assertEqual(len(translate(self.out, ["one"], "--beam", 256)), 1)

    def test_a_sentence_too_long_to_score(self):
        result = run("score", "--model", self.model, *REFERENCE, *self.corpus([("one " * 8192, "eins")]))
        self.assertEqual(result.returncode, 2)
        self.assertIn("8192", result.stderr)

    def test_a_huge_header_is_refused_unread(self):
        path = self.write(struct.pack("<Q", 2**24 + 1) + b"{")
        os.truncate(path, 2**36)
        began = time.monotonic()
        self.assert_refused(("info", path), path, f"limit of {2**24} bytes")
        self.assertLess(time.monotonic() - began, 10)

    def test_a_model_of_a_newer_format(self):
        content = (self.model / "model.safetensors").read_bytes()
        content = content.replace(b'"format_version":"1"', b'"format_version":"3"')
        self.assert_refused(("info", self.write(with_checksum(content))), "newer", "upgrade")


class Streaming(InputTest):
    def peak_kilobytes(self, lines):
        arguments = "translate", "--model", self.out, *REFERENCE, "--beam", 1, "--max-length", 1
        text = as_text(f"one {'x' * 200}{number}" for number in range(lines)).encode()
        # AddressSanitizer would hold on to what was freed.
        environment = os.environ | {"ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=0"}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(command(*arguments), **pipes, env=environment) as process:
            feeder = threading.Thread(target=lambda: (process.stdin.write(text), process.stdin.flush()))
            feeder.start()
            self.assertTrue(all(process.stdout.readline() for _ in range(lines)))
            feeder.join()
            status = lines_of(Path(f"/proc/{process.pid}/status").read_text())
            [peak] = [int(line.split()[1]) for line in status if line.startswith("VmHWM")]
            process.communicate(timeout=TIMEOUT)
        return peak

    def test_memory_does_not_grow_with_the_input(self):
        self.learn(*self.corpus(PAIRS), "--width", 2)
        few, many = self.peak_kilobytes(20_000), self.peak_kilobytes(200_000)
        self.assertLess(many - few, 12_000)  # the added text is 38,000 kB


if __name__ == "__main__":
    unittest.main()
