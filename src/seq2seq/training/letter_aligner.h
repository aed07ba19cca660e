// Finds which target tokens each source letter stands for, where both run left to right, as spelling and sounds do.
#ifndef CLSEQ_SEQ2SEQ_TRAINING_LETTER_ALIGNER_H
#define CLSEQ_SEQ2SEQ_TRAINING_LETTER_ALIGNER_H

#include "io/text/string_table.h"
#include "seq2seq/network/pass.h"
#include "seq2seq/ngrams/letter_ngrams.h"

// All zeros is empty.
typedef struct {
    StringTable units; // each as the bytes of its ids, the letter first
    double *chances;   // [units] of the tokens, given the letter
} LetterAligner;

typedef struct {
    int unit, target_start;
} AlignedLetter;

// One that is enough for the common units of so many rows.
size_t letter_aligner_stride(size_t count);
// Learns from one row in `stride`, by expectation maximisation. Free the aligner even if this fails.
MUST_CHECK Status letter_aligner_learn(LetterAligner *aligner, const Example *examples, size_t count, size_t stride,
                                       int vocabulary);
void letter_aligner_free(LetterAligner *aligner);

// Fills an item for each source token but TOKEN_EOS. False for a pair that is too long, or that no units spell.
bool letter_aligner_align(const LetterAligner *aligner, Example example, AlignedLetter letters[LONGEST_ALIGNED]);

#endif
