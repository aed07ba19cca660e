// A vector for each line: the mean of the encoder's outputs over its tokens, scaled to length 1.
#ifndef CLSEQ_SEQ2SEQ_DECODE_SENTENCE_VECTORS_H
#define CLSEQ_SEQ2SEQ_DECODE_SENTENCE_VECTORS_H

#include "collective/ranks.h"
#include "io/formats/vectors.h"
#include "seq2seq/model.h"

enum { ENCODED_TOKENS = 512 }; // a longer line is known by its start

// Every rank gives all lines, at least one, and gets all vectors. The ranks take turns at batches that do not depend on
// their number. Free the values even if this fails.
MUST_CHECK Status sentence_vectors_compute(const Model *model, Ranks *ranks, const LineList *lines, Vectors *vectors);

#endif
