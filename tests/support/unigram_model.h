// A SentencePiece model such as a user brings with --spm.
#ifndef CLSEQ_TESTS_SUPPORT_UNIGRAM_MODEL_H
#define CLSEQ_TESTS_SUPPORT_UNIGRAM_MODEL_H

#include "support/scratch.h"

// Writes a unigram model whose pieces are equally likely, and gives its path. "<unk>", which must be among them, and
// "</s>" are special.
const char *write_unigram_model(Scratch *scratch, const char *const *pieces, size_t count);

#endif
