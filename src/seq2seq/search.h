// Batched beam search. The beam stays on the device, and finished sentences leave the batch.
#ifndef CLSEQ_SEQ2SEQ_SEARCH_H
#define CLSEQ_SEQ2SEQ_SEARCH_H

#include "seq2seq/network.h"

// The worst case. A batch fits if its count times its longest source is within `source_rows`.
typedef struct {
    int sentences, beam;
    int source_length, source_rows;
    int target_length; // the highest limit
} SearchCapacity;

typedef struct {
    Sentence target; // of length 0 where the search found fewer hypotheses than the beam holds
    float logprob;
    float score; // logprob / length
} Hypothesis;

typedef struct Search Search;

MUST_CHECK Status search_create(Network *network, SearchCapacity capacity, Search **search);
void search_free(Search *search);

// `limits` caps each translation's length, EOS included. `*found` gets [count, beam] hypotheses, each sentence's in
// order of falling score. They are valid until the next call.
MUST_CHECK Status search_run(Search *search, const Sentence *sources, const int *limits, int count,
                             const Hypothesis **found);

#endif
