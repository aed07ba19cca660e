#include "nn/embedding.h"

#include <math.h>

Embedding embedding_declare(Parameters *parameters, const char *name, int vocabulary, int width) {
    Embedding embedding = {parameters_declare(parameters, vocabulary, width), sqrtf((float)width)};
    parameters_name(parameters, embedding.table->master, 2, INIT_NORMAL, 1 / embedding.scale, "%s.weight", name);
    return embedding;
}

void embedding_forward(Ops *ops, const Embedding *embedding, Tensor tokens, Dropout dropout, Tensor output) {
    ops_embed(ops, (Embed){.table = embedding->table->master,
                           .tokens = tokens,
                           .output = output,
                           .scale = embedding->scale,
                           .dropout = dropout});
}

void embedding_backward(Ops *ops, const Embedding *embedding, TokenList list, Dropout dropout, Tensor d_output) {
    ops_embed_backward(ops, (EmbedBackward){.d_table = embedding->table->gradient,
                                            .tokens = list.tokens,
                                            .d_output = d_output,
                                            .order = list.order,
                                            .starts = list.starts,
                                            .scale = embedding->scale,
                                            .dropout = dropout});
}

// A counting sort that never walks the vocabulary. A token's tally is first minus its count, then its next place.
int embedding_group_rows(const int32_t *tokens, int count, int32_t *tally, int32_t *order, int32_t *starts) {
    for (int row = 0; row < count; row++)
        tally[tokens[row]]--;
    int distinct = 0;
    starts[0] = 0;
    for (int row = 0; row < count; row++) {
        if (tokens[row] == TOKEN_PAD)
            continue;
        int32_t *place = &tally[tokens[row]];
        if (*place < 0) {
            starts[distinct + 1] = starts[distinct] - *place;
            *place = starts[distinct++];
        }
        order[(*place)++] = row;
    }
    for (int row = 0; row < count; row++)
        tally[tokens[row]] = 0;
    return distinct;
}
