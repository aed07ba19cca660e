// A translation as text: made from a hypothesis for one segment, and joined into one for a line.
#ifndef CLSEQ_SEQ2SEQ_DECODE_TRANSLATION_H
#define CLSEQ_SEQ2SEQ_DECODE_TRANSLATION_H

#include "seq2seq/text/segments.h"

typedef struct {
    char *text; // NULL where a line has fewer translations than were asked for; it always has one
    double logprob;
    bool cut_short;        // by the cap on its length
    IdList source, target; // what the model read and wrote: each segment ends in EOS, and stand-ins are as it saw them
    IdList alignment;      // if asked for: the source word of each word of the text, or -1
} Translation;

// Leaves the translation empty if the hypothesis spells no text. Free it even if this fails.
MUST_CHECK Status translation_make(const Tokenizer *tokenizer, const Segments *segments, size_t segment,
                                   const Hypothesis *hypothesis, bool aligned, Translation *translation);
// The same, where the segment has to stand for its own translation.
MUST_CHECK Status translation_echo(const Tokenizer *tokenizer, const Segments *segments, size_t segment,
                                   const Hypothesis *hypothesis, bool aligned, Translation *translation);
// A line's translation of some rank is made of its segments' translations of that rank. `parts` is [count, n_best].
MUST_CHECK Status translation_join(const Translation *parts, size_t count, size_t n_best, size_t rank,
                                   Translation *joined);
void translations_free(Translation *translations, size_t count);

#endif
