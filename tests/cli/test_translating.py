"""translate and score, with a model that has learned its task."""

import json
import os
import select
import subprocess
import unittest

from harness import (
    REFERENCE,
    TIMEOUT,
    CommandTest,
    as_text,
    command,
    lines_of,
    objects_of,
    read_safetensors,
    reversed_numbers,
    run,
    succeed,
    translate,
)

PAIRS = [(source + " .", target + " .") for source, target in reversed_numbers(1000, longest=4)]
SOURCES, TARGETS = (list(side) for side in zip(*PAIRS[:60], strict=True))


class Translating(CommandTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        files = *cls.corpus(PAIRS), *cls.corpus(PAIRS[:60], "--valid-")
        cls.model = cls.train(*files, "--max-steps", 700)
        cls.arguments = "translate", "--model", cls.model, *REFERENCE

    def test_lines_keep_their_order_at_any_batch_and_beam(self):
        for flags in ((), ("--batch", 1), ("--batch", 7), ("--beam", 1), ("--beam", 40)):
            with self.subTest(flags):
                self.assertEqual(translate(self.model, SOURCES, *flags), TARGETS)

    def test_opencl_agrees(self):
        self.assertEqual(translate(self.model, SOURCES, device=()), TARGETS)

    def test_more_lines_than_one_chunk(self):
        result = succeed(*self.arguments, "--beam", 1, "--input", self.write(as_text(SOURCES * 150)))
        self.assertTrue(lines_of(result.stdout) == TARGETS * 150)
        self.assertRegex(result.stderr, r"^device: .*\ntranslated 9000 lines .* sentences/s\n$")

    def test_blank_lines_stay_blank(self):
        self.assertEqual(translate(self.model, ["", SOURCES[0], "   ", ""]), ["", TARGETS[0], "", ""])
        self.assertEqual(translate(self.model, []), [])

    def test_strange_lines_get_one_line_that_is_not_blank(self):
        lines = ["🙂", "one\u2028two\x0cthree\x00four\rfive", ".", "x" * 5000, "one " * 2000]
        found = translate(self.model, lines)
        self.assertEqual([bool(line) for line in found], [True] * len(lines))

    def test_a_paragraph_is_translated_whole(self):
        self.assertTrue(translate(self.model, [" ".join(SOURCES * 15)]) == [" ".join(TARGETS * 15)])

    def test_the_cap_can_be_set_and_is_reported(self):
        source, target = next(pair for pair in PAIRS if len(pair[0].split()) == 5)
        result = succeed(*self.arguments, "--max-length", 2, "--beam", 1, stdin=f"\n{source}\n")
        self.assertEqual(lines_of(result.stdout), ["", " ".join(target.split()[:2])])
        self.assertIn("the first on line 2", result.stderr)

    def test_n_best_agrees_with_score(self):
        [result] = objects_of(succeed(*self.arguments, "--n-best", 4, "--json", stdin=SOURCES[0]).stdout)
        texts, scores = ([entry[key] for entry in result["n_best"]] for key in ("text", "score"))
        self.assertEqual((result["text"], texts[0], len(set(texts))), (TARGETS[0], TARGETS[0], 4))
        self.assertEqual(scores, sorted(scores, reverse=True))
        files = self.corpus([(SOURCES[0], text) for text in texts])
        scored = lines_of(succeed("score", "--model", self.model, *REFERENCE, *files).stdout)
        for entry, logprob in zip(result["n_best"], scored, strict=True):
            self.assertAlmostEqual(entry["logprob"], float(logprob), delta=1e-4)
        plain = [line.split(" ||| ")[:2] for line in translate(self.model, SOURCES[:1], "--n-best", 4)]
        self.assertEqual(plain, [["0", text] for text in texts])

    def test_score_keeps_order_and_gives_ids(self):
        pairs = [*PAIRS[:20], ("one " * 300, "eins " * 300), ("one", ""), *PAIRS[:20]]
        rows = objects_of(succeed("score", "--model", self.model, *REFERENCE, *self.corpus(pairs), "--json").stdout)
        for (source, target), row in zip(pairs, rows, strict=True):
            self.assertEqual(row["source_ids"][len(source.split()) :], [3])
            self.assertEqual(row["target_ids"][len(target.split()) :], [3])
            self.assertEqual(row["logprob"] > -2, (source, target) in PAIRS)

    def test_a_line_on_an_open_pipe_is_answered(self):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(command(*self.arguments), **pipes, encoding="utf-8") as process:
            for source, target in PAIRS[:3]:
                print(source, file=process.stdin, flush=True)
                self.assertTrue(select.select([process.stdout], [], [], 30)[0])
                self.assertEqual(process.stdout.readline(), target + "\n")
            process.communicate(timeout=TIMEOUT)
        self.assertEqual(process.returncode, 0)

    def test_a_closed_pipe_ends_quietly(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        arguments = command(*self.arguments, "--input", self.write(as_text(SOURCES)))
        result = subprocess.run(arguments, stdout=writer, stderr=subprocess.PIPE, encoding="utf-8", timeout=TIMEOUT)
        self.assertEqual((result.returncode, lines_of(result.stderr)[1:]), (0, []))

    def test_a_full_disk_is_an_error(self):
        result = run(*self.arguments, "--output", "/dev/full", stdin=as_text(SOURCES))
        self.assertEqual(result.returncode, 1)
        self.assertIn("cannot write /dev/full: No space left", result.stderr)

    def test_output_overwrites_neither_input_nor_model(self):
        source, output = self.write(as_text(SOURCES)), self.fresh()
        self.assert_refused((*self.arguments, "--input", source, "--output", source), "is the input")
        self.assert_refused((*self.arguments, "--output", self.model / "model.safetensors"), "is the model")
        self.assertEqual(succeed(*self.arguments, "--input", source, "--output", output).stdout, "")
        self.assertEqual(output.read_text(encoding="utf-8"), as_text(TARGETS))

    def test_tables(self):
        table = self.write(as_text("\t".join(pair) for pair in PAIRS[:60]))
        found = succeed(*self.arguments, "--pairs", table).stdout
        self.assertEqual(found, as_text(TARGETS))
        self.assertEqual(json.loads(succeed("eval", "--pairs", table, "--json", stdin=found).stdout)["exact"], 100)
        self.assertIn("every line holds a tab", succeed(*self.arguments, "--input", table).stderr)

    def test_bad_search_options(self):
        self.assert_refused((*self.arguments, "--beam", 0), "--beam")
        self.assert_refused((*self.arguments, "--beam", 2, "--n-best", 3), "--n-best")

    def test_info_and_the_tensors_of_the_file(self):
        info = json.loads(succeed("info", self.model, "--json").stdout)
        self.assertLessEqual({"cell": "lstm", "width": 32, "layers": 1, "format-version": 1}.items(), info.items())
        tensors = read_safetensors(self.model / "model.safetensors")[1]
        self.assertEqual(tensors["embed.weight"][0], [info["vocab"], 32])
        self.assertEqual(tensors["decoder.bias_hh_l0"], ([128], bytes(4 * 128)))

    def test_damaged_models_are_refused(self):
        good = (self.model / "model.safetensors").read_bytes()
        middle = len(good) // 2
        flipped = good[:middle] + bytes([good[middle] ^ 1]) + good[middle + 1 :]
        for content in (b"", good[:5], good[:-1], flipped, b"some text\n" * 9):
            path = self.write(content)
            self.assert_refused(("translate", "--model", path, *REFERENCE), path)
            self.assert_refused(("info", path), path)
        self.assert_refused(("info", self.model / "checkpoint.safetensors"), "checkpoint, not a seq2seq model")
        self.assert_refused(("info", self.folder), "holds no model.safetensors")


class OtherTexts(CommandTest):
    def learned(self, pairs, *flags):
        return self.train(*self.corpus(pairs), "--max-steps", 200, *flags)

    def test_a_target_many_times_longer_is_not_cut_short(self):
        pairs = [("a", "abcdefghijklmnopqrstuvwxyz"), ("b", "ZYXWVUTSRQPONMLKJIHGFEDCBA")]
        self.assertEqual(translate(self.learned(pairs, "--tokens", "char"), "ab"), [target for _, target in pairs])

    def test_normalisation_is_part_of_the_model(self):
        for form in ("nfc", "nfd"):
            with self.subTest(form):
                model = self.learned([("Mädchen", "élève"), ("Junge", "garçon"), ("Ma", "mère")], "--normalize", form)
                self.assertEqual(translate(model, ["Mädchen", "Ma\u0308dchen"]), ["élève", "élève"])

    def test_tags_reach_the_model(self):
        rows = [("sing", "sang", "V;PST"), ("sing", "sung", "V;PTCP"), ("ring", "rang", "V;PST")]
        table = "--pairs", self.write(as_text("\t".join(row) for row in rows)), "--columns", "1+3,2"
        model = self.train(*table, "--tokens", "char", "--max-steps", 200)
        self.assertEqual(translate(model, [], *table), ["sang", "sung", "rang"])


if __name__ == "__main__":
    unittest.main()
