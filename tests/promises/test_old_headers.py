"""Today's header keeps each release's functions and constants, and the places and types of its fields."""

import re
import subprocess
import unittest
from pathlib import Path

from harness import CommandTest

ROOT = Path(__file__).parents[2]
HEADER = (ROOT / "include/clseq.h").read_text()
RELEASED = sorted(ROOT.glob("tests/fixtures/release-*/clseq.h"))
FIXED_SIZE = {"clseq_field"}  # the caller allocates it, and it has no `size`


def renamed(code):
    return code.replace("clseq_", "old_").replace("CLSEQ_", "OLD_")


def field_checks(struct, body):
    for declaration in body.split(";")[:-1]:
        names = re.findall(r"\(\*(\w+)\)", declaration) or re.findall(r"(\w+)(?:\[\w+\])?(?:,|$)", declaration)
        if not names:
            raise ValueError(f"cannot read a field of {struct}: {declaration}")
        for name in names:
            yield f'_Static_assert(offsetof({struct}, {name}) == offsetof({renamed(struct)}, {name}), "{name}");'
            yield f"extern __typeof__((({struct} *)0)->{name}) field_{struct}_{name};"
            yield f"extern __typeof__(((struct was_{struct} *)0)->{name}) field_{struct}_{name};"


def checks_of(released):
    """C that compiles after a compatible header: a second declaration with another type is an error."""
    code = re.sub(r"//.*", "", released)
    yield renamed(code)
    for name in set(re.findall(r"CLSEQ_\w+", code)) - {"CLSEQ_H"}:
        yield f'_Static_assert((int){name} == (int){renamed(name)}, "{name}");'
    for body, struct in re.findall(r"typedef struct (?:\w+ )?\{(.*?)\} (\w+);", code, re.DOTALL):
        yield f"struct was_{struct} {{{body}}};"
        yield from field_checks(struct, body)
        if struct in FIXED_SIZE:
            yield f'_Static_assert(sizeof({struct}) == sizeof({renamed(struct)}), "{struct}");'
    for name in re.findall(r"\} (\w+);", code):
        yield f"extern {name} type_{name};"
    yield from re.findall(r"^typedef [^{;]*;", code, re.MULTILINE)  # handles and callbacks
    for prototype, name in re.findall(r"^(\w[\w *]*?(clseq_\w+)\([^;]*;)", code, re.MULTILINE):
        yield f'_Static_assert(sizeof &{name}, "");\n{prototype}'


class OldHeaders(CommandTest):
    def complaints(self, header, released):
        source = self.write("\n".join([header, *checks_of(released.read_text())]), "promise.c")
        return subprocess.run(["cc", "-fsyntax-only", source], capture_output=True, text=True, check=False).stderr

    def test_every_release_is_kept(self):
        self.assertGreaterEqual(len(RELEASED), 2)
        for released in RELEASED:
            with self.subTest(released.parent.name):
                self.assertEqual(self.complaints(HEADER, released), "")
                self.assertIn("clseq_translate", self.complaints(HEADER.replace("_translate(", "_gone("), released))

    def test_a_break_would_be_noticed(self):
        for old, new, name in (
            ("int heads, feed_forward;", "int feed_forward, heads;", "heads"),
            ("double spliced;", "int64_t spliced;", "spliced"),
            ("CLSEQ_WARNING_LOOP = 8", "CLSEQ_WARNING_LOOP = 128", "CLSEQ_WARNING_LOOP"),
            ("} clseq_warning_kind;", "} clseq_warning;", "clseq_warning_kind"),
            ("} clseq_field;", "int more; } clseq_field;", "clseq_field"),
            ("bool (*clseq_progress_callback)", "void (*clseq_progress_callback)", "clseq_progress_callback"),
            ("void clseq_document_free(", "int clseq_document_free(", "clseq_document_free"),
            ("clseq_document_free(", "clseq_document_close(", "clseq_document_free"),
        ):
            with self.subTest(new):
                self.assertIn(name, self.complaints(HEADER.replace(old, new), RELEASED[-1]))


if __name__ == "__main__":
    unittest.main()
