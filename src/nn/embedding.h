// Token vectors, scaled by the square root of their width.
#ifndef CLSEQ_NN_EMBEDDING_H
#define CLSEQ_NN_EMBEDDING_H

#include "nn/parameters.h"

typedef struct {
    const Parameter *table; // [vocabulary, width]
    float scale;
} Embedding;

// Tokens on the device. Only the backward pass needs `order` and `starts`: see EmbedBackward.
typedef struct {
    Tensor tokens, order, starts;
} TokenList;

Embedding embedding_declare(Parameters *parameters, const char *name, int vocabulary, int width);
void embedding_forward(Ops *ops, const Embedding *embedding, Tensor tokens, Dropout dropout, Tensor output);
void embedding_backward(Ops *ops, const Embedding *embedding, TokenList list, Dropout dropout, Tensor d_output);

// Groups the rows that are not padding by token, into `order` [count] and `starts` [count + 1], and returns the number
// of distinct tokens. `tally` [vocabulary] is scratch, zero before and after.
int embedding_group_rows(const int32_t *tokens, int count, int32_t *tally, int32_t *order, int32_t *starts);

#endif
