// The batches of a training run: sentences of about one length together, drawn anew for each epoch.
#ifndef CLSEQ_SEQ2SEQ_BATCHES_H
#define CLSEQ_SEQ2SEQ_BATCHES_H

#include "seq2seq/pass.h"

typedef struct Batches Batches;

// Borrows the examples. An epoch has divide_up(count, batch) batches, whose sizes differ by at most one.
MUST_CHECK Status batches_create(const Example *examples, int count, int batch, uint64_t seed, Batches **batches);
void batches_free(Batches *batches);

// The batch of update `step`, which depends on nothing else but the seed. It lasts until the next call.
const Example *batches_at(Batches *batches, int step, int *count);

#endif
