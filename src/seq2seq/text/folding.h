// Forms of a text in which the way that it was typed does not matter.
#ifndef CLSEQ_SEQ2SEQ_TEXT_FOLDING_H
#define CLSEQ_SEQ2SEQ_TEXT_FOLDING_H

#include "seq2seq/text/characters.h"

// All are decomposed, with single spaces, plain apostrophes and nothing invisible.
typedef enum {
    FOLD_TYPING,   // and no more than that
    FOLD_DOTLESS,  // without case, where I is the capital of ı
    FOLD_CASE,     // without case, where I is the capital of i
    FOLD_CAPITALS, // the same, and without what capitals do not show: ß, and the accents of Greek
    FOLD_ALL,      // the same for any two texts that one of the others makes the same
} Folding;

MUST_CHECK Status folded_add(TextBuffer *folded, const char *text, size_t size, Folding folding);
// Replaces the buffer's text, and leaves no space at its end.
MUST_CHECK Status folded_set(TextBuffer *folded, const char *text, size_t size, Folding folding);

#endif
