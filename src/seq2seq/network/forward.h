// The memory in which a network runs, for training, scoring and search alike. Network.family has the functions.
#ifndef CLSEQ_SEQ2SEQ_NETWORK_FORWARD_H
#define CLSEQ_SEQ2SEQ_NETWORK_FORWARD_H

#include "seq2seq/network/network.h"

typedef struct {
    int source_batch, source_rows, source_length;
    int target_batch, target_rows;
} ForwardCapacity;

typedef enum {
    SITE_SOURCE,
    SITE_TARGET,
    SITE_ENCODER,
    SITE_DECODER,
    SITE_OUTPUT,
    SITE_SOURCE_WORDS,
    SITE_TARGET_WORDS
} DropoutSite;

struct Forward {
    const Network *network;
    ForwardCapacity capacity;
    Dropout dropout; // of the batch in hand, and zero unless training; forward_dropout derives each site's
    void *state;     // the family's own, on the heap
};

// A failure sticks to the Ops. The tensors are the pool's. There is nothing to release if the pool is measuring.
void forward_allocate(Forward *forward, const Network *network, Pool *pool, ForwardCapacity capacity, bool training);
void forward_release(Forward *forward);
// For a family's `allocate`: Forward.state becomes a copy of `state`, unless the pool is measuring.
void forward_keep(Forward *forward, const Pool *pool, const void *state, size_t size);
Dropout forward_dropout(const Forward *forward, DropoutSite site);

// Writes column `index` of a padded, time-major table [steps, count].
void pad_sentence(Sentence sentence, int index, int count, int steps, int32_t *table);

#endif
