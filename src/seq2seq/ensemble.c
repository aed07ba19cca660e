#include "seq2seq/ensemble.h"

#include "base/memory.h"
#include "nn/loss.h"
#include "seq2seq/forward.h"

#include <math.h>

enum { SLICE_SENTENCES = 128, SLICE_ROWS = 4096 };

// One member's teacher-forced pass, which keeps each token's loss apart.
typedef struct {
    Pool pool;
    Forward forward;
    Tensor integers, logits, losses;
    int32_t *staged; // lengths, then the padded sources, decoder inputs and targets
    float *host_losses;
} Reader;

int ensemble_attending_member(const Ensemble *ensemble) {
    for (int i = 0; i < ensemble->count; i++)
        if (ensemble->members[i]->architecture.attention != ATTENTION_NONE)
            return i;
    return -1;
}

static int longer_side(Example example) {
    return max_int(example.source.length, example.target.length);
}

static Status reader_open(Reader *reader, const Network *network, int longest) {
    int rows = max_int(SLICE_ROWS, longest), vocabulary = network->architecture.vocabulary;
    Pool *pool = &reader->pool;
    pool->ops = network->ops;
    forward_allocate(&reader->forward, network, pool,
                     (ForwardCapacity){SLICE_SENTENCES, rows, longest, SLICE_SENTENCES, rows}, false);
    reader->integers = pool_tensor(pool, TYPE_I32, SLICE_SENTENCES + 3L * rows, 1);
    reader->logits = logits_allocate(pool, loss_chunk_rows(rows, vocabulary), vocabulary);
    reader->losses = pool_tensor(pool, TYPE_F32, rows, 1);
    TRY(ops_status(network->ops));
    TRY(ALLOCATE(reader->staged, reader->integers.rows));
    return ALLOCATE(reader->host_losses, rows);
}

// Both sides are padded to `steps`.
static Status read_slice(Reader *reader, const Example *examples, int count, int steps) {
    Forward *forward = &reader->forward;
    const Network *network = forward->network;
    int rows = steps * count;
    int32_t *sources = reader->staged + count, *inputs = sources + rows, *targets = inputs + rows;
    for (int i = 0; i < count; i++) {
        reader->staged[i] = examples[i].source.length;
        inputs[i] = TOKEN_BOS;
        pad_sentence(examples[i].source, i, count, steps, sources);
        pad_sentence(examples[i].target, i, count, steps - 1, inputs + count);
        pad_sentence(examples[i].target, i, count, steps, targets);
    }
    ops_upload(network->ops, tensor_rows(reader->integers, 0, count + 3 * rows), reader->staged);
    for (int replays = -1; replays != network->ops->replays;) {
        replays = network->ops->replays;
        forward_encode(forward, tensor_rows(reader->integers, count, rows), tensor_rows(reader->integers, 0, count), 0);
        forward_bind_decoder(forward, count, steps, count, (Tensor){0});
        forward_decode(forward, tensor_rows(reader->integers, count + rows, rows));
        Loss loss = {.weight = network->embedding.table,
                     .bias = network->output_bias,
                     .logits = reader->logits,
                     .x = forward->attention.output,
                     .targets = tensor_rows(reader->integers, count + 2 * rows, rows),
                     .losses = tensor_rows(reader->losses, 0, rows)};
        loss_run(network->ops, &loss);
        TRY(ops_download(network->ops, loss.losses, reader->host_losses));
    }
    return OK;
}

// Adds the member's probability of each target token to `sums`, which are logarithms.
static Status add_probabilities(Reader *reader, const Example *examples, size_t count, double *sums) {
    for (const Example *end = examples + count; examples < end;) {
        int size = 0, steps = 0;
        for (; examples + size < end && size < SLICE_SENTENCES &&
               max_int(steps, longer_side(examples[size])) * (size + 1) <= reader->losses.rows;
             size++)
            steps = max_int(steps, longer_side(examples[size]));
        TRY(read_slice(reader, examples, size, steps));
        for (int i = 0; i < size; i++, examples++)
            for (int step = 0; step < examples->target.length; step++, sums++) {
                double own = -reader->host_losses[step * size + i];
                *sums = fmax(*sums, own) + log1p(exp(-fabs(*sums - own)));
            }
    }
    return OK;
}

static Status add_member(const Network *network, const Example *examples, size_t count, double *sums) {
    int longest = 1;
    for (size_t i = 0; i < count; i++)
        longest = max_int(longest, longer_side(examples[i]));
    Reader reader = {0};
    Status status = reader_open(&reader, network, longest);
    if (!status)
        status = add_probabilities(&reader, examples, count, sums);
    pool_release(&reader.pool);
    free(reader.staged);
    free(reader.host_losses);
    return status;
}

Status ensemble_score(const Ensemble *ensemble, const Example *examples, size_t count, double *logprobs) {
    size_t tokens = 0;
    for (size_t i = 0; i < count; i++)
        tokens += (size_t)examples[i].target.length;
    double *sums = NULL;
    TRY(ALLOCATE(sums, tokens));
    for (size_t token = 0; token < tokens; token++)
        sums[token] = -INFINITY;
    Status status = OK;
    for (int i = 0; !status && i < ensemble->count; i++)
        status = add_member(ensemble->members[i], examples, count, sums);
    for (size_t i = 0, token = 0; i < count; i++) {
        logprobs[i] = 0;
        for (int step = 0; step < examples[i].target.length; step++)
            logprobs[i] += sums[token++] - log(ensemble->count);
    }
    free(sums);
    return status;
}
