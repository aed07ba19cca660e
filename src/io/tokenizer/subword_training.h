// Learns subwords. SentencePiece sees only the distinct words of a sample, so the cost is bounded for any corpus.
#ifndef CLSEQ_IO_TOKENIZER_SUBWORD_TRAINING_H
#define CLSEQ_IO_TOKENIZER_SUBWORD_TRAINING_H

#include "io/text/line_list.h"

// The special ids and the 256 bytes are fixed, and a few learned pieces must fit beside them.
enum { SUBWORDS_FIXED = 4 + 256, SUBWORDS_LEAST = SUBWORDS_FIXED + 10 };

// Makes a SentencePiece model of at most `size` >= SUBWORDS_LEAST pieces, from the words that the sample has
// `min_count` times or more. The caller frees `*model`.
MUST_CHECK Status subwords_train(const LineList *const *texts, int text_count, int size, int min_count, char **model,
                                 size_t *model_size);

#endif
