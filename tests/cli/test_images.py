"""image train and image classify."""

import gzip
import json
import unittest

from harness import REFERENCE, CommandTest, lines_of, objects_of, read_log, read_safetensors, run, succeed
from pictures import TYPES, idx, stroke_flags, strokes

SMALL = "--filters", 4, "--batch", 16, "--lr", 0.02, "--dropout", 0.1


class Images(CommandTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.files = stroke_flags(cls, 300)
        cls.model = cls.learn(*cls.files, "--epochs", 10)

    @classmethod
    def learn(cls, *flags):
        out = cls.fresh()
        succeed("image", "train", *SMALL, *REFERENCE, "--out", out, *flags)
        return out

    def classify(self, *flags, model=None):
        return succeed("image", "classify", "--model", model or self.model, *REFERENCE, *flags)

    def test_it_learns_and_counts_what_it_got_right(self):
        pixels, labels = strokes(60, seed=1)
        images = self.write(idx((60, 7, 9), pixels))
        plain = self.classify("--images", images)
        found = [int(line) for line in lines_of(plain.stdout)]
        self.assertGreaterEqual(sum(a == b for a, b in zip(found, labels, strict=True)), 57)
        self.assertNotIn("accuracy", plain.stderr)
        scored = self.classify("--images", images, "--labels", self.write(idx((60,), [7] * 15 + found[15:])))
        self.assertEqual(scored.stdout, plain.stdout)
        self.assertIn("accuracy: 75.00% (45 of 60)", scored.stderr)
        self.assertIn("has labels up to 7, but the model's end at 2", scored.stderr)
        rows = objects_of(self.classify("--images", images, "--json").stdout)
        self.assertEqual([row["label"] for row in rows], found)
        self.assertTrue(all(1 / 3 < row["probability"] <= 1 for row in rows))

    def test_the_kept_model_has_the_logged_accuracy(self):
        valid = stroke_flags(self, 50, "--valid-", seed=2)
        model = self.learn(*self.files, *valid, "--max-steps", 20, "--valid-every", 10)
        best = [row for row in read_log(model, "validation") if row["best"]][-1]
        result = self.classify("--images", valid[1], "--labels", valid[3], model=model)
        self.assertIn(f"accuracy: {best['accuracy']:.2f}%", result.stderr)
        self.assertIn("Best accuracy", (model / "report.html").read_text())

    def test_every_type_and_gzip_read_alike(self):
        pixels, _ = strokes(9)
        contents = [idx((9, 7, 9), pixels, kind) for kind in TYPES]
        contents += gzip.compress(contents[0]), idx((9, 7, 9, 1), pixels)
        outputs = {self.classify("--images", self.write(content), "--json").stdout for content in contents}
        self.assertEqual([len(lines_of(output)) for output in outputs], [9])
        self.assertEqual(self.classify("--images", self.write(idx((0, 7, 9), []))).stdout, "")

    def test_any_size_and_number_of_classes(self):
        for shape, classes in (((1, 1, 1), 2), ((1, 37, 1), 300), ((40, 5, 3), 5)):
            size = shape[0] * shape[1] * shape[2]
            images = self.write(idx((2, *shape), [-1e6] * size + [3e6] * size, "f"))
            labels = self.write(idx((2,), [classes - 1, 0], "i"))
            model = self.learn("--images", images, "--labels", labels, "--max-steps", 40, "--filters", 8)
            self.assertEqual(self.classify("--images", images, model=model).stdout, f"{classes - 1}\n0\n")
            info = json.loads(succeed("info", model, "--json").stdout)
            self.assertEqual(tuple(info[key] for key in ("height", "width", "channels", "classes")), (*shape, classes))

    def test_a_resumed_run_gives_the_same_bits(self):
        flags = *self.files, "--shift", 1, "--valid-every", 10, "--warmup", 100  # the rate is then free of the length
        whole, parted = self.learn(*flags, "--max-steps", 20), self.learn(*flags, "--max-steps", 10)
        resume = "image", "train", *REFERENCE, "--out", parted, "--resume", "--max-steps", 20
        other_data = run(*resume, *stroke_flags(self, 300, seed=3))
        self.assertEqual(other_data.returncode, 2)
        self.assertIn("differs from that run's", other_data.stderr)
        self.assert_refused((*resume, *self.files, "--filters", 5), "filters")
        succeed(*resume, *self.files)
        ours, theirs = (read_safetensors(folder / "checkpoint.safetensors")[1] for folder in (parted, whole))
        self.assertIn("weights.conv0.weight", ours)
        self.assertTrue(ours == theirs)

    def test_bad_pairs_are_refused(self):
        pixels, classes = strokes(12)
        images, labels = idx((12, 7, 9), pixels), idx((12,), classes)
        for bad_images, bad_labels, culprit, cause in (
            (images[:-1], labels, "x.idx", "truncated: its header promises 12 items in 756 bytes, but only 755"),
            (images[:9], labels, "x.idx", "ends within its header"),
            (gzip.compress(images)[:-20], labels, "x.idx", "truncated"),
            (images + b"\n", labels, "x.idx", "more data after the 12 items"),
            (b"", labels, "x.idx", "empty"),
            (b"label,pixel1\n3,0\n", labels, "x.idx", "not an IDX file"),
            (labels, images, "x.idx", "swapped"),
            (idx((12, 63), pixels), labels, "x.idx", "has 2 dimensions"),
            (idx((0, 7, 9), []), idx((0,), []), "x.idx", "no images"),
            (idx((1, 1, 1), [float("nan")], "f"), labels, "x.idx", "not finite"),
            (images, labels[:-2], "y.idx", "truncated"),
            (images, idx((11,), classes[1:]), "x.idx holds 12 images", "y.idx holds 11 labels"),
            (images, images, "y.idx", "labels have 1"),
            (images, idx((12,), [*classes[1:], -1], "b"), "y.idx", "label 12 is -1"),
            (images, idx((12,), [0.5, *classes[1:]], "f"), "y.idx", "label 1 is 0.5"),
        ):
            files = "--images", self.write(bad_images, "x.idx"), "--labels", self.write(bad_labels, "y.idx")
            for action in (("train", "--out", self.fresh()), ("classify", "--model", self.model)):
                with self.subTest(cause=cause, action=action[0]):
                    self.assert_refused(("image", *action, *REFERENCE, *files), culprit, cause)

    def test_images_must_suit_the_model(self):
        turned, label = self.write(idx((1, 9, 7), [0] * 63)), self.write(idx((1,), [0]))
        classify = "image", "classify", *REFERENCE, "--model", self.model, "--images"
        train = "image", "train", *REFERENCE, *self.files, "--out", self.fresh(), "--valid-images", turned
        self.assert_refused((*classify, turned), "9 x 7 x 1", "7 x 9 x 1")
        self.assert_refused((*train, "--valid-labels", label), "9 x 7 x 1", "7 x 9 x 1")
        self.assert_refused(train, "--valid-labels")
        self.assert_refused(("translate", *REFERENCE, "--model", self.model), "image model")

    def test_scores_that_overflow_give_no_labels(self):
        images, labels = self.write(idx((2, 1, 1), [0, 1e-6], "f")), self.write(idx((2,), [0, 1]))
        model = self.learn("--images", images, "--labels", labels, "--max-steps", 20)
        huge = self.write(idx((1, 1, 1), [3e38], "f"))
        result = run("image", "classify", *REFERENCE, "--model", model, "--images", huge)
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertIn("not finite", result.stderr)


if __name__ == "__main__":
    unittest.main()
