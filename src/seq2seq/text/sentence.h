// A sentence as a network reads and writes it.
#ifndef CLSEQ_SEQ2SEQ_TEXT_SENTENCE_H
#define CLSEQ_SEQ2SEQ_TEXT_SENTENCE_H

#include "base/special_tokens.h"

#include <stdint.h>

// Token ids that end in TOKEN_EOS.
typedef struct {
    const int32_t *ids;
    int length;
} Sentence;

#endif
