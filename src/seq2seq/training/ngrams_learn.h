// Makes letter n-grams from the training pairs.
#ifndef CLSEQ_SEQ2SEQ_TRAINING_NGRAMS_LEARN_H
#define CLSEQ_SEQ2SEQ_TRAINING_NGRAMS_LEARN_H

#include "seq2seq/network/pass.h"
#include "seq2seq/ngrams/letter_ngrams.h"

// Keeps the rows that they have of other words, and leaves them empty if no pair can be aligned. Free them even if
// this fails.
MUST_CHECK Status letter_ngrams_learn(LetterNgrams *ngrams, const Example *examples, size_t count, int vocabulary);

#endif
