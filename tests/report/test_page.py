"""report.html."""

import unittest

from drawings import AWKWARD_WORDS, heat_maps, parse
from harness import REFERENCE, TINY, read_log, reversed_numbers, succeed, translate
from runs import RunTest, resume


def section(page, name):
    return page.find(f".//section[@id='{name}']")


def samples(page):
    return [[cell.text for cell in row] for row in section(page, "samples").iter("tr")][1:]


def facts(element):
    return {row[0].text: row[1].text for row in element.iterfind(".//dl/div")}


class Page(RunTest):
    def assert_curves_are_the_log(self, page, folder):
        for name, key in (("loss", "loss"), ("score", "bleu")):
            dots = [title.text for title in section(page, name).iterfind(".//circle/title")]
            self.assertEqual(dots, [f"step {row['step']}: {row[key]:.4g}" for row in read_log(folder, "validation")])
        for name in ("loss", "speed", "rate"):
            line = section(page, name).find(".//g[@class='training']/polyline")
            self.assertEqual(len(line.get("points").split()), len(read_log(folder, "train")))

    def test_it_shows_the_run(self):
        folder = self.start(140)
        page = parse(folder / "report.html")
        self.assert_curves_are_the_log(page, folder)
        best = [row for row in read_log(folder, "validation") if row["best"]][-1]
        self.assertEqual(facts(page)["Best BLEU"], f"{best['bleu']:.2f}")
        self.assertEqual(list(facts(section(page, "settings"))), list(read_log(folder, "start")[0]["settings"]))
        self.assertEqual(facts(page)["lr"], "0.02")
        self.assertIn("reference, fp32", "".join(section(page, "device").itertext()))
        self.assertIn("complete at step 140", page.find(".//header/p").text)

    def test_the_samples_are_the_model_s_translations(self):
        pairs = reversed_numbers(400)
        for metric in ("bleu", "loss"):
            folder = self.train(*self.corpus(pairs), "--max-steps", 99, "--valid-every", 99, "--valid-metric", metric)
            page = parse(folder / "report.html")
            sources, translations, references = zip(*samples(page), strict=True)
            self.assertEqual(len(set(sources)), 8)
            self.assertLessEqual(set(zip(sources, references, strict=True)), set(pairs))
            [drawn] = heat_maps(page)
            plot = self.fresh("plot.svg")
            self.assertEqual(list(translations), translate(folder, sources, "--plot", plot))
            self.assertIn(drawn, heat_maps(parse(plot)))

    def test_it_is_whole_after_a_resume(self):
        folder = self.overtaken()
        resume(folder, 160)
        page = parse(folder / "report.html")
        self.assertEqual([row["step"] for row in read_log(folder, "validation")], list(range(20, 161, 20)))
        self.assert_curves_are_the_log(page, folder)
        self.assertEqual((len(samples(page)), len(heat_maps(page))), (8, 1))

    def test_it_is_replaced_and_not_written_over(self):
        path = self.start(20) / "report.html"
        before = path.read_bytes()
        with path.open("rb") as opened:
            resume(path.parent, 40)
            self.assertEqual(opened.read(), before)
        self.assertNotEqual(path.read_bytes(), before)

    def test_text_stays_text_and_nothing_is_loaded(self):
        files = self.corpus([(word, word) for word in AWKWARD_WORDS])
        seen = set()
        for words in (AWKWARD_WORDS[:5], AWKWARD_WORDS[5:]):
            folder = self.fresh("<img src=x>&\x01")
            valid = self.corpus([(word, word) for word in words], "--valid-")
            succeed("train", *TINY, *REFERENCE, *files, *valid, "--out", folder, "--max-steps", 30)
            page = parse(folder / "report.html")
            self.assertEqual(page.find(".//h1/bdi").text, "<img src=x>&␁")
            seen |= {row[0] for row in samples(page)}
            for element in page.iter():
                self.assertNotIn(element.tag, ("script", "img", "link"))
                self.assertFalse({"src", "href"} & set(element.attrib))
            self.assertNotRegex((folder / "report.html").read_text(encoding="utf-8"), r"url\(|@import")
        self.assertEqual(seen, {*AWKWARD_WORDS[:-1], "W" * 1000 + "…"})

    def test_a_model_without_attention_has_no_map(self):
        folder = self.train(*self.corpus(reversed_numbers(400)), "--max-steps", 1, "--attention", "none")
        page = parse(folder / "report.html")
        self.assertEqual((len(samples(page)), section(page, "map")), (8, None))

    def test_a_page_that_cannot_be_written_costs_one_warning(self):
        folder = self.start(20)
        (folder / "report.html").unlink()
        (folder / "report.html").mkdir()
        self.assertEqual(resume(folder, 80).stderr.count("report.html is a folder"), 1)
        self.assertEqual(read_log(folder, "validation")[-1]["step"], 80)


if __name__ == "__main__":
    unittest.main()
