#include "seq2seq/network/output_head.h"

#include "nn/linear.h"

OutputHead output_head_declare(Parameters *parameters, const Embedding *embedding, int vocabulary) {
    return (OutputHead){embedding->table, bias_declare(parameters, "out_bias", vocabulary)};
}

Tensor output_head_logits(Ops *ops, const OutputHead *head, Tensor outputs, Tensor logits) {
    linear_forward(ops, head->weight, outputs, logits);
    return head->bias->master;
}

Loss output_head_loss(const OutputHead *head, Tensor outputs, Tensor targets, Tensor logits, Tensor losses) {
    return (Loss){.weight = head->weight,
                  .bias = head->bias,
                  .logits = logits,
                  .x = outputs,
                  .targets = targets,
                  .losses = tensor_rows(losses, 0, targets.rows)};
}
