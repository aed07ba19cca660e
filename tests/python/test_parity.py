"""Python gives exactly what the command gives. ci/wheel also runs this on the installed package."""

import gzip
import unittest

from harness import as_text, objects_of, succeed
from package import SOURCES, TARGETS, PackageTest, as_flags, clseq, weights

LINES = [*SOURCES, "", "  One two. Three {name} four!", "ѣѣ ѣѣѣ ѣ"]
SUBTITLES = (
    "1\r\n00:00:01,000 --> 00:00:02,000\r\n<i>one two</i>\r\n\r\n2\r\n00:00:03,000 --> 00:00:04,000\r\nçé àè\r\n"
)


def printed(number):
    """The command writes nine digits, which is all that a float has."""
    return float(f"{number:.9g}")


def as_json(result, flags):
    found = {"text": result.text, "logprob": printed(result.logprob), "score": printed(result.score)}
    found |= {"cut_short": result.cut_short, "source_ids": result.source_ids, "target_ids": result.target_ids}
    if "raw" not in flags:
        found["warnings"] = result.warnings
    if "alignments" in flags:
        found["alignment"] = " ".join(f"{source}-{target}" for source, target in result.alignment)
    if "n_best" in flags and result.n_best:
        found["n_best"] = [as_json(entry, flags) for entry in result.n_best]
    return found


class Parity(PackageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.run_folder = cls.trained()

    def assert_trains_alike(self, **flags):
        given = {name: value for name, value in (self.recipe | flags).items() if value is not None}
        ours, theirs = self.trained(**flags), self.fresh()
        succeed("train", "--out", theirs, *as_flags(given))
        self.assertEqual(weights(ours), weights(theirs))
        self.assertEqual((ours / "config.json").read_text(), (theirs / "config.json").read_text())
        return ours

    def command(self, name, folders, flags, stdin=""):
        models = [word for folder in folders for word in ("--model", folder)]
        return objects_of(succeed(name, *models, "--json", *as_flags(flags), stdin=stdin).stdout)

    def assert_translates_alike(self, folders, device, lines=LINES, **flags):
        expected = self.command("translate", folders, device | flags | {"input": self.write(as_text(lines))})
        results = clseq.Model(folders, **device).translate(lines, **flags)
        self.assertEqual([as_json(result, flags) for result in results], expected)
        return results

    def assert_scores_alike(self, folders, device):
        files = {"src": self.write(as_text(SOURCES)), "tgt": self.write(as_text(TARGETS))}
        scores = clseq.Model(folders, **device).score(SOURCES, TARGETS)
        found = [
            {"logprob": printed(each), "source_ids": each.source_ids, "target_ids": each.target_ids} for each in scores
        ]
        self.assertEqual(found, self.command("score", folders, device | files))
        self.assertEqual([score.logprob for score in scores], scores)

    def test_the_default_device(self):
        folder = self.assert_trains_alike(device=None, max_steps=20)
        self.assert_translates_alike([folder], {})
        self.assert_scores_alike([folder], {})
        [default] = [device for device in clseq.devices() if device.is_default]
        self.assertIn(default.name, succeed("devices").stdout)
        self.assertEqual(clseq.Model(folder, default).device_name, clseq.Model(folder).device_name)

    def test_training_with_a_flag_of_each_type(self):
        self.assert_trains_alike(cell="gru", input_feed=True, label_smoothing=0.05, seed=2**62 + 1, max_steps=5)

    def test_training_blocks_in_batches_of_tokens(self):
        self.assert_trains_alike(
            architecture="blocks",
            heads=2,
            tokens=None,
            batch=None,
            batch_tokens=90,
            max_steps=2,
        )

    def test_training_with_the_defaults(self):
        self.assert_trains_alike(tokens=None, lr=None, dropout=None, max_steps=2, valid_metric="loss")

    def test_flags_of_the_search(self):
        for flags in (
            {},
            {"raw": True},
            {"beam": 3, "n_best": 2, "alignments": True, "length_penalty": 0.5},
            {"sample": True, "temperature": 1.5, "seed": 7},
            {"glossary": self.write("one\tUNO\ntwo\tDUE\n"), "max_length": 2},
        ):
            with self.subTest(flags):
                self.assert_translates_alike([self.run_folder], {"device": "reference"}, **flags)

    def test_samples_past_the_first_chunk(self):
        lines = [""] * 8190 + ["one two three"] * 6
        results = self.assert_translates_alike([self.run_folder], {"device": "reference"}, lines, sample=True)
        self.assertGreater(len({result.text for result in results[-6:]}), 1)

    def test_an_ensemble(self):
        folders = [self.run_folder, self.trained(vocab_from=self.run_folder, seed=2, max_steps=5)]
        self.assert_translates_alike(folders, {"device": "reference"})
        self.assert_scores_alike(folders, {"device": "reference"})

    def test_documents(self):
        path = self.write(SUBTITLES, "film.srt")
        flags = {"device": "reference", "format": "srt", "input": path, "max_length": 1}
        [expected] = self.command("translate", [self.run_folder], flags)
        self.assertTrue(expected["warnings"])
        model = clseq.Model(self.run_folder, "reference")
        for document in (
            model.translate_file(path, max_length=1),
            model.translate_file(self.write(gzip.compress(SUBTITLES.encode()), "film.SRT.gz"), max_length=1),
            model.translate_file(self.write(SUBTITLES.encode("cp1252")), "srt", encoding="cp1252", max_length=1),
            model.translate_document(SUBTITLES, "srt", max_length=1),
            model.translate_document(SUBTITLES.encode(), "srt", max_length=1),
        ):
            warnings = [f"line {line}: {message}" for line, message in document.warnings]
            self.assertEqual({"text": document.text, "warnings": warnings}, expected)

    def test_the_version(self):
        self.assertIn(f"clseq {clseq.__version__}\n", succeed("--version").stdout)


if __name__ == "__main__":
    unittest.main()
