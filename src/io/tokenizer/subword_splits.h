// The ways to write each subword of a tokeniser as two shorter ones.
#ifndef CLSEQ_IO_TOKENIZER_SUBWORD_SPLITS_H
#define CLSEQ_IO_TOKENIZER_SUBWORD_SPLITS_H

#include "io/tokenizer/tokenizer.h"

// The splits of token `id` are the pairs from halves.ids[starts[id]] up to halves.ids[starts[id + 1]].
typedef struct {
    size_t *starts; // [tokenizer_size + 1]
    IdList halves;
} SubwordSplits;

// Start from all zeros, and free the splits even if this fails. Bytes, characters, words and tags have none.
MUST_CHECK Status subword_splits_find(const Tokenizer *tokenizer, SubwordSplits *splits);
void subword_splits_free(SubwordSplits *splits);

#endif
