"""The routes of `serve`, as LibreTranslate's clients use them."""

import json
import os
import re
import threading
import unittest
from urllib.parse import urlencode

from harness import REFERENCE, translate
from servers import EN_DE, FATAL_TO_OLD_GUMBO, FORM, SRT, TOO_DEEP, ServerTest, multipart

ONE_TWO = {"translatedText": "eins zwei ."}


class Protocol(ServerTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        # Only its words matter, and that it has no attention.
        backward = cls.backward_model("--max-steps", 1, "--attention", "none")
        glossary = cls.write("source\ttarget\nsix\thalf a dozen\n", "terms.tsv")
        flags = "--model", f"de:en={backward}", "--model", f"en:pt-BR={cls.model}", "--glossary", f"en:pt-BR={glossary}"
        cls.server = cls.enterClassContext(cls.serve(*flags))

    def test_the_url_is_on_loopback(self):
        self.assertRegex(self.server.url, r"^http://127\.0\.0\.1:\d+$")

    def test_parameters_come_in_four_ways(self):
        fields = {"q": "one two .", "api_key": "ignored"} | EN_DE
        for answer in (
            self.server.post("/translate", fields),
            self.server.post_form("/translate", fields),
            self.server.ask("/translate", *multipart(fields)),
            self.server.ask("/translate?" + urlencode(fields), method="POST"),
            self.server.ask(
                "//translate?q=three&source=EN&target=de", '{"q": "one two ."}', "application/json; charset=utf-8"
            ),
        ):
            self.assertEqual((answer.status, answer.body), (200, ONE_TWO))

    def test_forms_keep_their_text_whatever_its_length(self):
        same = {"source": "en", "target": "en"}
        for size in (*range(165, 175), *range(3990, 4100, 3), 9000):
            text = "é+%=&"[size % 5] * size
            fields = {"pad": "x" * size, "q": text} | same
            self.assertEqual(self.server.post_form("/translate", fields).body, {"translatedText": text})
            self.assertEqual(self.server.ask("/translate", *multipart(fields)).body, {"translatedText": text})
        longest = "語" * 10000
        answer = self.server.ask("/translate?" + urlencode({"q": longest} | same), method="POST")
        self.assertEqual(answer.body, {"translatedText": longest})

    def test_a_form_that_was_typed_and_not_encoded(self):
        answer = self.server.ask("/translate", "source=en&&bare&target=en&q=x = 5%\nä+%26 100%".encode(), FORM)
        self.assertEqual(answer.body, {"translatedText": "x = 5%\nä & 100%"})

    def test_lists_and_line_ends(self):
        texts = ["one two .\r\n\nthree four .\n", "", "five six ."]
        expected = {"translatedText": ["eins zwei .\r\n\ndrei vier .\n", "", "fünf sechs ."]}
        self.assertEqual(self.server.translate(texts).body, expected)
        self.assertEqual(self.server.post_form("/translate", {"q": texts} | EN_DE).body, expected)
        self.assertEqual(self.server.translate(["one two ."]).body, {"translatedText": ["eins zwei ."]})

    def test_alternatives_alignments_and_warnings_are_the_commands(self):
        lines = ["one two three .", "sieben zwölf hundert ."]
        found = [json.loads(line) for line in translate(self.model, lines, "--json", "--n-best", 3, "--alignments")]
        answer = self.server.translate(lines, alternatives=2, alignments=True).body
        self.assertEqual(answer["translatedText"], [line["text"] for line in found])
        self.assertEqual(answer["alternatives"], [[other["text"] for other in line["n_best"][1:]] for line in found])
        self.assertEqual(answer["warnings"], [line["warnings"] for line in found])
        self.assertEqual((len(answer["alternatives"][0]), bool(answer["warnings"][1])), (2, True))
        for [links], line in zip(answer["alignments"], found, strict=True):
            self.assertEqual(" ".join(f"{i}-{k}" for k, i in enumerate(links) if i >= 0), line["alignment"])
        joined = self.server.translate("\n".join(lines), alternatives="99").body
        self.assertEqual(joined["warnings"], ["line 2: " + warning for warning in found[1]["warnings"]])
        self.assertEqual(len(set(joined["alternatives"]) - {joined["translatedText"]}), 4)
        self.assertEqual(
            self.server.translate("eins", source="de", target="en", alignments=True).body["alignments"], []
        )

    def test_a_glossary_serves_its_own_model(self):
        self.assertEqual(self.server.translate("six", target="pt-br").body, {"translatedText": "half a dozen"})
        self.assertNotIn("dozen", self.server.translate("six").body["translatedText"])

    def test_a_glossarys_columns_follow_the_languages_or_the_flags(self):
        table, pairs = self.write("de,fr,en\nKöter,cabot,cur\n"), ("en:de", "de:fr")
        flags = [word for pair in pairs for word in ("--glossary", f"{pair}={table}")]
        with self.serve("--model", f"de:fr={self.model}", *flags) as server:
            self.assertEqual(server.translate("cur").body, {"translatedText": "Köter"})
            self.assertEqual(server.translate("Köter", source="de", target="fr").body, {"translatedText": "cabot"})
        self.assertIn(f"{table}: line 1 is a header", server.log)
        table = self.write("Köter cur\n".encode("cp1252"))
        flags = "--encoding", "cp1252", "--separator", "space", "--columns", "2,1"
        with self.serve("--glossary", f"en:de={table}", *flags) as server:
            self.assertEqual(server.translate("cur").body, {"translatedText": "Köter"})

    def test_a_glossary_of_entries_follows_the_languages_if_it_has_them(self):
        def memory(*units):
            variant = '<tuv xml:lang="{}"><seg>{}</seg></tuv>'
            body = "".join(f"<tu>{''.join(variant.format(*item) for item in unit.items())}</tu>" for unit in units)
            return f'<tmx version="1.4"><header/><body>{body}</body></tmx>'

        for name, text in (
            ("named.jsonl", '{"de": "Köter", "fr": "cabot", "en": "cur"}\n'),
            ("unnamed.jsonl", '{"source": "cur", "target": "Köter"}\n'),
            ("uneven.tmx", memory({"fr": "chat", "en": "cat"}, {"de": "Köter", "en": "cur"})),
            ("others.tmx", memory({"sco": "cur", "gsw": "Köter"})),
            ("plain.po", 'msgid "cur"\nmsgstr "Köter"\n'),
        ):
            with self.subTest(name), self.serve("--glossary", f"en:de={self.write(text, name)}") as server:
                self.assertEqual(server.translate("cur").body, {"translatedText": "Köter"})

    def test_a_glossary_from_a_pipe_follows_the_languages(self):
        pipe = self.fresh("pipe")
        os.mkfifo(pipe)
        threading.Thread(target=pipe.write_bytes, args=["de,en\nKöter,cur\n".encode()], daemon=True).start()
        with self.serve("--glossary", f"en:de={pipe}") as server:
            self.assertEqual(server.translate("cur").body, {"translatedText": "Köter"})

    def test_a_glossarys_own_fault_is_reported(self):
        rows = "de,fr,en\n" + "Köter,cabot,cur\n" * 20
        for name, text, cause in (
            ("wide.csv", rows + "Hund,chien,dog,hound\n", "line 22"),
            ("untranslated.csv", "fr,en,de\ncabot,cur,\n", "pair"),
            ("regions.jsonl", '{"en": "cur", "de-AT": "Köter", "de-CH": "Köter"}\n', "'de' could be"),
        ):
            with self.subTest(name):
                table = self.write(text, name)
                flags = "--model", f"en:de={self.model}", "--glossary", f"en:de={table}"
                self.assert_refused(("serve", *REFERENCE, "--port", 0, *flags), table, cause)

    def test_html(self):
        page = '<p title="four five .">one <b>two</b> three .</p><svg></svg><script>six</script>'
        expected = '<p title="vier fünf .">eins <b>zwei</b> drei .</p><svg></svg><script>six</script>'
        answer = self.server.translate([page, ""], format="html", alternatives=1)
        self.assertEqual(answer.body, {"translatedText": [expected, ""], "alternatives": [[], []]})
        self.assert_error(self.server.translate([page, TOO_DEEP], format="html"), 400, "text 2: line 1: ")
        self.assertIn(self.server.translate(FATAL_TO_OLD_GUMBO, format="html").status, (200, 400))

    def test_the_fragments_of_a_list_share_a_batch(self):
        pages = ["<p>one two .<p>four five .", "<br>", "<i>three</i> four .", "\n<b>sieben zwölf hundert .</b>"] * 5
        alone = [self.server.translate(page, format="html").body for page in pages]
        before = self.server.health()["batches"]
        answer = self.server.translate(pages, format="html").body
        self.assertLessEqual(self.server.health()["batches"] - before, 2)  # the second for markup that was lost
        self.assertEqual(answer["translatedText"], [each["translatedText"] for each in alone])
        self.assertEqual(answer["warnings"], [each.get("warnings", []) for each in alone])

    def test_detection(self):
        english, german = {"confidence": 100, "language": "en"}, {"confidence": 100, "language": "de"}
        self.assertEqual(self.server.post("/detect", {"q": "one two ."}).body, [english])
        self.assertEqual(self.server.post_form("/detect", {"q": "fünf sechs ."}).body, [german])
        mixed = [{"confidence": 75, "language": "de"}, {"confidence": 25, "language": "en"}]
        self.assertEqual(self.server.post("/detect", {"q": "one fünf sechs"}).body, mixed)
        self.assertEqual(
            self.server.translate("one two .", source="auto").body, ONE_TWO | {"detectedLanguage": english}
        )
        answer = self.server.translate(["<six>eins</six>", "zwei"], source="auto", format="html").body
        self.assertEqual(answer, {"translatedText": ["<six>eins</six>", "zwei"], "detectedLanguage": [german] * 2})
        # Where nothing tells, it is a language that can be translated.
        self.assertEqual(
            self.server.translate("42", source="auto", target="en").body["detectedLanguage"]["language"], "de"
        )

    def test_files(self):
        for name, source, fields, new_name, expected in (
            ("a.srt", SRT % ("one two", "three"), {"source": "auto"}, "a_de.srt", SRT % ("eins zwei", "drei")),
            ("../é <b>;.TXT", "one two .\r\n".encode("utf-16"), {}, "%C3%A9%20%3Cb%3E%3B_de.TXT", "eins zwei .\r\n"),
            ("a.txt", "one two .".encode("utf-16le"), {"encoding": "utf-16le"}, "a_de.txt", "eins zwei ."),
            ("a.html", "<p>one two .<script>x</script>", {}, "a_de.html", "<p>eins zwei .<script>x</script>"),
            ("empty.txt", "", {}, "empty_de.txt", ""),
        ):
            with self.subTest(name):
                download = self.server.fetch(self.server.upload(name, source, **fields))
                self.assertEqual(download.body.decode(), expected)
                self.assertEqual(download.headers["Content-Type"], "application/octet-stream")
                self.assertRegex(download.headers["Content-Disposition"], f"^attachment;.*''{re.escape(new_name)}$")
        latin = "<meta charset=latin1>fünf".encode("latin1")
        self.assertEqual(self.server.fetch(self.server.upload("a.html", latin, source="de")).body, latin)
        self.assert_error(self.server.ask("/download_file/" + "0" * 32 + ".a_de.srt"), 404, "no such file")
        self.assert_error(self.server.ask("/download_file/"), 404, "no such file")

    def test_a_files_url_is_the_one_that_the_client_used(self):
        for host, start in (("proxy.test:8443", "https://proxy.test:8443/d"), ('a"><b', self.server.url + "/d")):
            answer = self.server.ask(
                "/translate_file", *multipart(EN_DE, "a.txt"), Host=host, X_Forwarded_Proto="https"
            )
            self.assertTrue(answer.body["translatedFileUrl"].startswith(start), answer.body)

    def test_bad_files(self):
        self.assert_error(self.server.upload("a.docx", "one"), 400, "a.docx: this kind of file")
        self.assert_error(self.server.upload("a.po", '\nmsgid "one\n'), 400, "a.po, line 2: ")
        self.assert_error(self.server.upload("a.txt", b"one\n\xe9"), 400, "a.txt, line 2: byte 0xe9")
        self.assert_error(self.server.upload("a" * 300 + ".txt", "one"), 400, "limit of 255")
        self.assert_error(self.server.post("/translate_file", EN_DE), 400, "'file' is missing")

    def test_bad_parameters(self):
        for fields, text in (
            ({"q": ""}, "'q' is missing"),
            ({"q": []}, "'q' is missing"),
            ({"q": ["one", 2]}, "list of strings"),
            ({"q": "a\0"}, "NUL"),
            ({"q": "\ud800"}, "bad JSON"),
            ({"source": None}, "'source' is missing"),
            ({"target": ["de"]}, "one string"),
            ({"source": "fr"}, "'fr' is not supported"),
            ({"source": "語" * 20}, "is not supported"),
            ({"target": "auto"}, "'auto' is not supported"),
            ({"source": "de", "target": "pt-BR"}, "no model translates from 'de' to 'pt-BR'"),
            ({"format": "pdf"}, "text or html"),
            ({"alternatives": "many"}, "whole number"),
            ({"alternatives": 1.5}, "whole number"),
            ({"alignments": 2}, "true or false"),
        ):
            with self.subTest(fields):
                self.assert_error(self.server.post("/translate", {"q": "one"} | EN_DE | fields), 400, text)
        for body, kind, text in (
            ('{"q": ', "application/json", "line 1, column 6"),
            ("[]", "application/json", "an object"),
            ("q=one", "text/plain", "Content-Type"),
            ("q=%ff", FORM, "UTF-8"),
            ("q=a%00b", FORM, "UTF-8"),
            ("q=a\0b", FORM, "NUL"),
            (b"\xff=\xff", FORM, "UTF-8"),
            ("=one", FORM, "'q' is missing"),
            (multipart({"q": "one"})[0][:-9], multipart({})[1], "malformed"),
            (*multipart([("q", "one"), ("q", "two")]), "comes twice"),
        ):
            with self.subTest(body):
                self.assert_error(self.server.ask("/translate", body, kind), 400, text)

    def test_descriptions(self):
        english, german = {"code": "en", "name": "English"}, {"code": "de", "name": "German"}
        portuguese = {"code": "pt-BR", "name": "Portuguese (Brazil)", "targets": []}
        languages = [english | {"targets": ["de", "pt-BR"]}, german | {"targets": ["en"]}, portuguese]
        self.assertEqual(self.server.ask("/languages").body, languages)
        self.assertEqual(self.server.health()["status"], "ok")
        settings = self.server.ask("/frontend/settings").body
        self.assertEqual(settings["language"], {"source": english, "target": german})
        self.assertEqual((settings["charLimit"], settings["keyRequired"]), (10000, False))
        self.assertLessEqual({".txt", ".srt", ".vtt", ".po", ".html"}, {*settings["supportedFilesFormat"]})
        spec = self.server.ask("/spec").body
        self.assertEqual(spec["components"]["schemas"]["Source"]["enum"], ["auto", "en", "de", "pt-BR"])
        for path, operations in spec["paths"].items():
            allowed = self.server.ask(path, method="OPTIONS").headers["Allow"].lower().split(", ")
            self.assertEqual({*allowed} - {"head", "options"}, {*operations}, path)

    def test_methods_and_other_sites(self):
        preflight = self.server.ask("/translate", method="OPTIONS", Origin="http://elsewhere.test")
        self.assertEqual((preflight.status, preflight.headers["Access-Control-Allow-Origin"]), (200, "*"))
        self.assertIn("POST", preflight.headers["Access-Control-Allow-Methods"])
        self.assertIn("Content-Type", preflight.headers["Access-Control-Allow-Headers"])
        self.assert_error(self.server.ask("/translate"), 405, "POST")
        self.assert_error(self.server.ask("/translates"), 404, "no such path")
        self.assert_error(self.server.post("/suggest", {}), 403, "suggestions")

    def test_the_page_needs_only_this_server(self):
        page = self.server.ask("/")
        self.assertIn("default-src 'none'; script-src 'self';", page.headers["Content-Security-Policy"])
        links = re.findall(r'(?:src|href)="(?!data:)(.*?)"', page.body.decode())
        self.assertEqual([self.server.ask("/" + link).status for link in links], [200] * 3)

    def test_bad_usage(self):
        model = "--model", f"en:de={self.model}"
        for flags, text in (
            ((), "--model en:de=run"),
            (("--model", self.model), "two language codes"),
            (("--model", f"auto:de={self.model}"), "two language codes"),
            (("--model", "en:de=absent"), "absent"),
            ((*model, "--model", "EN:de=other"), "twice"),
            ((*model, "--glossary", "de:en=terms"), "which no --model does"),
            ((*model, "--port", 65536), "--port must be"),
            ((*model, "--api-keys", self.write("# none\n")), "holds no key"),
            ((*model, "--api-keys", self.write("good\nnot good\n")), "line 2: a key is one word"),
        ):
            with self.subTest(flags):
                self.assert_refused(("serve", *REFERENCE, "--port", 0, *flags), text)


if __name__ == "__main__":
    unittest.main()
