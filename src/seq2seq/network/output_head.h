// From a decoder's outputs to scores over the vocabulary. Every family of network ends in it.
#ifndef CLSEQ_SEQ2SEQ_NETWORK_OUTPUT_HEAD_H
#define CLSEQ_SEQ2SEQ_NETWORK_OUTPUT_HEAD_H

#include "nn/embedding.h"
#include "nn/loss.h"

typedef struct {
    const Parameter *weight, *bias; // [vocabulary, width], [1, vocabulary]
} OutputHead;

// The weight is the embedding's table.
OutputHead output_head_declare(Parameters *parameters, const Embedding *embedding, int vocabulary);
// Sets logits [rows, vocabulary] from outputs [rows, width]. Whoever reads them adds the bias, which is returned.
Tensor output_head_logits(Ops *ops, const OutputHead *head, Tensor outputs, Tensor logits);
// The loss of targets [rows, 1], not yet run. `logits` and `losses` are as in Loss, but may have more rows.
Loss output_head_loss(const OutputHead *head, Tensor outputs, Tensor targets, Tensor logits, Tensor losses);

#endif
