#include "seq2seq/network/forward.h"

#include "base/random.h"

#include <stdlib.h>
#include <string.h>

void forward_allocate(Forward *forward, const Network *network, Pool *pool, ForwardCapacity capacity, bool training) {
    *forward = (Forward){.network = network, .capacity = capacity};
    network->family->allocate(forward, pool, training);
}

void forward_release(Forward *forward) {
    free(forward->state);
    forward->state = NULL;
}

void forward_keep(Forward *forward, const Pool *pool, const void *state, size_t size) {
    if (pool->measuring || pool->ops->failure)
        return;
    forward->state = malloc(size);
    if (forward->state)
        memcpy(forward->state, state, size);
    else
        pool->ops->failure = fail_memory();
}

Dropout forward_dropout(const Forward *forward, DropoutSite site) {
    Dropout dropout = forward->dropout;
    dropout.key = (uint32_t)hash_combine(dropout.key, site);
    return dropout;
}

void pad_sentence(Sentence sentence, int index, int count, int steps, int32_t *table) {
    for (int step = 0; step < steps; step++)
        table[step * count + index] = step < sentence.length ? sentence.ids[step] : TOKEN_PAD;
}
