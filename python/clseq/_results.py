"""What a model gives back, copied out of the library's memory."""

import dataclasses
import enum
from ctypes import c_void_p
from typing import NamedTuple

from clseq._library import CResult, decode, entries, library


class WarningKind(enum.Flag):
    LOST = 1  # the model lost a placeholder, tag, number or term, or wrote too little
    CAPPED = 2  # the translation reached the cap on its length
    SEVERED = 4  # a sentence was too long, and was translated in parts
    LOOP = 8  # the translation repeats itself
    UNKNOWN = 16  # most of a sentence is unknown to the model
    UNSEEN = 32  # training never showed one of the line's characters or tags, or that order of tags
    UNTAGGED = 64  # the model was trained with tags, and the line has none


@dataclasses.dataclass(frozen=True)
class Translation:
    text: str
    logprob: float  # natural logarithm, the end of the sentence included
    score: float  # by which translations are ranked
    warnings: list[str]  # what may be wrong with it, for the user to see
    warning_kinds: WarningKind = dataclasses.field(repr=False)
    cut_short: bool = dataclasses.field(repr=False)
    alignment: list[tuple[int, int]] = dataclasses.field(repr=False)  # (source word, target word), if asked for
    source_ids: list[int] = dataclasses.field(repr=False)
    target_ids: list[int] = dataclasses.field(repr=False)
    # The best first, which is this one. Its entries have none of their own.
    n_best: list["Translation"] = dataclasses.field(repr=False, default_factory=list)


class Score(float):
    """The natural logarithm of a target's probability, with the tokens that it is over."""

    source_ids: list[int]
    target_ids: list[int]

    @property
    def logprob(self) -> float:
        return float(self)


class DocumentWarning(NamedTuple):
    line: int  # of the document as it was read, from 1
    message: str


@dataclasses.dataclass(frozen=True)
class Document:
    text: str
    warnings: list[DocumentWarning]


def _translation_of(result: CResult) -> Translation:
    sources = result.alignment[: result.alignment_length]
    return Translation(
        text=decode(result.text),
        logprob=result.logprob,
        score=result.score,
        warnings=[decode(warning) for warning in result.warnings[: result.warning_count]],
        warning_kinds=WarningKind(result.warning_kinds),
        cut_short=result.cut_short,
        alignment=[(source, target) for target, source in enumerate(sources) if source >= 0],
        source_ids=result.source_ids[: result.source_length],
        target_ids=result.target_ids[: result.target_length],
    )


def read_translation(results: c_void_p, line: int) -> Translation:
    ranked = [_translation_of(result) for result in entries(library.clseq_results_at, results, line)]
    return dataclasses.replace(ranked[0], n_best=ranked)


def read_score(results: c_void_p, line: int) -> Score:
    result = library.clseq_results_at(results, line, 0).contents
    score = Score(result.logprob)
    score.source_ids = result.source_ids[: result.source_length]
    score.target_ids = result.target_ids[: result.target_length]
    return score


def read_document(document: c_void_p) -> Document:
    warnings = entries(library.clseq_document_warning_at, document)
    return Document(
        decode(library.clseq_document_text(document)),
        [DocumentWarning(warning.line, decode(warning.message)) for warning in warnings],
    )
