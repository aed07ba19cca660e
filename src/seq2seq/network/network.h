// The layers and weights of an encoder-decoder. pass.h trains and scores with it, and search.h translates.
#ifndef CLSEQ_SEQ2SEQ_NETWORK_NETWORK_H
#define CLSEQ_SEQ2SEQ_NETWORK_NETWORK_H

#include "nn/attention.h"
#include "nn/embedding.h"
#include "nn/recurrent.h"
#include "seq2seq/network/architecture.h"

typedef struct {
    Ops *ops;
    Architecture architecture;
    Parameters parameters;
    Embedding embedding; // shared by source, target and output
    RecurrentStack encoder, decoder;
    AttentionLayer attention;
    const Parameter *output_bias;
} Network;

// The weights start at zero: randomize or upload them.
MUST_CHECK Status network_create(Ops *ops, const Architecture *architecture, bool trainable, Network **network);
void network_free(Network *network);

#endif
