// Teacher-forced passes over a slice of a batch, in memory that is allocated once.
#ifndef CLSEQ_SEQ2SEQ_NETWORK_PASS_H
#define CLSEQ_SEQ2SEQ_NETWORK_PASS_H

#include "seq2seq/network/network.h"

typedef struct {
    Sentence source, target; // the target has no BOS
} Example;

// The worst case. A slice fits if its count times its longest sentence is within the rows of that side.
typedef struct {
    int sentences;
    int source_length; // the longest source
    int source_rows, target_rows;
    bool twice; // each example runs twice, for a consistency loss
} PassCapacity;

typedef struct {
    float dropout, smoothing;
    float word_dropout; // the share of input tokens that become UNK
    float consistency;  // the weight of the divergence between two passes, which must be planned for
} Regularisation;

typedef struct {
    const Example *examples;
    int count;         // may be 0
    int first_example; // its place in the global batch, for the dropout masks
    uint64_t key;      // from the seed and the update
    Regularisation regularisation;
    float gradient_scale; // 1 / target tokens of the global batch, as the corpus has them
    GradientWatch watch;
} TrainingSlice;

typedef struct Pass Pass;

// The memory that pass_create would take, as a measuring pool.
Pool pass_measure(Network *network, PassCapacity capacity);
// The pass can train if the network can.
MUST_CHECK Status pass_create(Network *network, PassCapacity capacity, Pass **pass);
void pass_free(Pass *pass);

// Queues forward and backward, without waiting. Adds into the gradients, and adds the summed (not scaled) loss of the
// target tokens to `loss`, f32 [1, 1].
MUST_CHECK Status pass_train(Pass *pass, const TrainingSlice *slice, Tensor loss);
// The natural-log probability of each target, without dropout or smoothing.
MUST_CHECK Status pass_score(Pass *pass, const Example *examples, int count, double *logprobs);
// That of one target token of an example, as the last pass_score found it.
float pass_token_logprob(const Pass *pass, int example, int step);

#endif
