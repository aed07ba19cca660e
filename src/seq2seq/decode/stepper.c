#include "seq2seq/decode/stepper.h"

#include "base/memory.h"
#include "nn/linear.h"
#include "nn/loss.h"

void stepper_allocate(Stepper *stepper, const Ensemble *ensemble, Pool *pool, ForwardCapacity capacity, bool mixes) {
    int vocabulary = ensemble->members[0]->architecture.vocabulary;
    *stepper = (Stepper){.ensemble = *ensemble};
    for (int i = 0; i < ensemble->count; i++)
        forward_allocate(&stepper->forwards[i], ensemble->members[i], pool, capacity, false);
    stepper->logits = logits_allocate(pool, capacity.target_rows, vocabulary);
    if (!mixes && ensemble->count == 1)
        return;
    int stride = stepper->logits.stride;
    stepper->mixture = tensor_columns(pool_tensor(pool, TYPE_F32, capacity.target_rows, stride), 0, vocabulary);
    stepper->no_bias = tensor_columns(pool_tensor(pool, TYPE_F32, 1, stride), 0, vocabulary);
}

void stepper_encode(Stepper *stepper, Tensor tokens, Tensor lengths, int rows) {
    for (int i = 0; i < stepper->ensemble.count; i++)
        forward_encode(&stepper->forwards[i], tokens, lengths, rows);
}

// Moves each row's parent state, which the last step left after its `previous_rows` starting states, to the start.
static void follow_parents(const Forward *forward, Tensor parent_rows, int previous_rows, int step) {
    Ops *ops = forward->network->ops;
    const Recurrent *decoder = &forward->decoder;
    for (int index = 0; index < decoder->layer_count; index++) {
        const Tensor states[] = {decoder->layers[index].hidden, decoder->layers[index].cell};
        for (size_t i = 0; i < COUNT_OF(states); i++)
            ops_gather(ops, (Gather){.from = tensor_rows(states[i], previous_rows, previous_rows),
                                     .to = tensor_rows(states[i], 0, decoder->batch),
                                     .rows = parent_rows});
    }
    if (!forward->network->architecture.input_feed)
        return;
    Tensor feed = decoder->layers[0].input;
    if (step == 0)
        ops_clear(ops, (Clear){feed});
    else
        ops_gather(ops, (Gather){tensor_rows(forward->attention.output, 0, previous_rows), feed, parent_rows});
}

void stepper_advance(Stepper *stepper, BeamStep *choice, int previous_rows) {
    int rows = choice->beam * choice->batch;
    Tensor logits = tensor_rows(stepper->logits, 0, rows);
    Tensor mixture = tensor_rows(stepper->mixture, 0, rows);
    bool mixes = tensor_present(mixture);
    for (int i = 0; i < stepper->ensemble.count; i++) {
        Forward *forward = &stepper->forwards[i];
        const Network *network = forward->network;
        forward_bind_decoder(forward, rows, 1, choice->batch, choice->sentences);
        follow_parents(forward, choice->parent_rows, previous_rows, choice->step);
        network->ops->stepping = true;
        forward_decode(forward, choice->tokens);
        linear_forward(network->ops, network->embedding.table, forward->attention.output, logits);
        network->ops->stepping = false;
        if (mixes)
            ops_mix(network->ops, (Mix){logits, network->output_bias->master, mixture,
                                        .share = 1 / (float)stepper->ensemble.count, .accumulate = i > 0});
    }
    choice->logits = mixes ? mixture : logits;
    choice->bias = mixes ? stepper->no_bias : stepper->ensemble.members[0]->output_bias->master;
}

Tensor stepper_attention(const Stepper *stepper) {
    const AttentionRun *run = &stepper->forwards[ensemble_attending_member(&stepper->ensemble)].attention;
    return tensor_reshape(run->memory->weights, run->state.rows, run->values.rows / run->source_batch);
}
