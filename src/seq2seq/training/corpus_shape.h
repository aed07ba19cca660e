// What the text of a corpus says of its task, before there are any tokens. It has at least one pair.
#ifndef CLSEQ_SEQ2SEQ_TRAINING_CORPUS_SHAPE_H
#define CLSEQ_SEQ2SEQ_TRAINING_CORPUS_SHAPE_H

#include "io/text/line_list.h"

#include <stdbool.h>

enum { ENTRY_LETTERS = 24 }; // a line with more is a phrase

// Of the average line, whose tags are no words.
typedef struct {
    double words, letters;
    double wide;              // ideographs and syllables, each of which counts as several letters
    double names, small;      // words with a capital, and those with only small letters
    double stopped, phonetic; // shares of the lines: that end in a stop; that have a mark of stress, length or tone
    double hangul;            // the share that have a Hangul syllable
    double tags;
} LineShape;

LineShape line_shape(const LineList *lines);
// True for symbols with spaces between them, such as phones.
bool is_spelled_out(LineShape shape);
// The same for one side of a word list, but false for short syllables, which the other side spells out further.
bool has_symbols(LineShape side, LineShape other);
// True for a word, or one that is spelled out.
bool is_entry(LineShape shape);
// True for words with their forms, spellings or sounds.
bool is_word_list(LineShape source, LineShape target);
// The same, with Hangul syllables on a side.
bool is_hangul_word_list(const LineList *sources, const LineList *targets);

// True if the targets are in good part made of stretches of their sources.
bool targets_repeat_sources(const LineList *sources, const LineList *targets, bool word_list);
// True for lines of text with the same lines mended, as for spelling or OCR errors.
bool is_correction(const LineList *sources, const LineList *targets);

#endif
