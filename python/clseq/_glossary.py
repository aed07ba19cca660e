"""Terms that come out as a table says."""

from clseq._arguments import AnyPath, encode_path
from clseq._errors import log_note
from clseq._library import Handle, NoteCallback, decode, library
from clseq._options import Flag, Kind, Options
from clseq._threads import in_thread


class Glossary:
    """Any table that `pairs` reads. It serves any model, and any number of threads at once.

    The flags are those that describe a table: `encoding`, `columns`, `separator`, `header` and `quotes`. Without
    `columns`, `languages="en,de"` takes the columns of those names if the file has them.
    """

    def __init__(self, path: AnyPath, **flags: Flag) -> None:
        options = Options(flags, Kind.GLOSSARY)
        options.store("note", NoteCallback(lambda _, note: log_note(decode(note))))
        self._handle = Handle(library.clseq_glossary_free)
        name = encode_path("glossary", path)
        in_thread(lambda: library.clseq_glossary_load_with(name, options[Kind.GLOSSARY], self._handle.pointer)).result()
