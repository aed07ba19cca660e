#include "base/memory.h"
#include "seq2seq/network/stack/internal.h"

// The final states land in the decoder's: as its starting states, or in a search as those of the first step's parents.
Tensor stack_encode(Forward *forward, SourceBatch source) {
    const Network *network = forward->network;
    const StackLayers *layers = network->layers;
    StackState *state = forward->state;
    const RecurrentMemory *decoder = &state->decoder_memory;
    int batch = source.lengths.rows;
    Tensor embedded = tensor_rows(state->source_embedded, 0, source.tokens.rows);
    embedding_forward(network->ops, &network->embedding, source.tokens, forward_dropout(forward, SITE_SOURCE),
                      embedded);

    Recurrent *encoder = &state->encoder;
    *encoder = recurrent_bind(&layers->encoder, &state->encoder_memory, embedded, batch,
                              forward_dropout(forward, SITE_ENCODER));
    encoder->lengths = source.lengths;
    encoder->zero_start = true;
    for (int index = 0; index < encoder->layer_count; index++) {
        int row = index * decoder->state_rows + source.hypotheses;
        encoder->layers[index].final_hidden = tensor_rows(decoder->hidden, row, batch);
        encoder->layers[index].final_cell = tensor_rows(decoder->cell, row, batch);
    }
    recurrent_forward(network->ops, &layers->encoder, &state->encoder_memory, encoder);
    state->parents = source.hypotheses;
    state->decoded = false;

    state->attention = (AttentionRun){.layer = &layers->attention,
                                      .memory = &state->attention_memory,
                                      .values = recurrent_top(encoder)->output,
                                      .lengths = source.lengths,
                                      .source_batch = batch,
                                      .dropout = forward_dropout(forward, SITE_OUTPUT)};
    attention_prepare(network->ops, &state->attention);
    return state->attention.values;
}

// What input feeding gives `rows` rows of the decoder, at `batch` rows a step: the outputs, one step late.
static Tensor fed_outputs(const Forward *forward, int batch, int rows) {
    const StackState *state = forward->state;
    return tensor_rows(state->outputs, forward->capacity.target_batch - batch, rows);
}

static void bind_decoder(const Forward *forward, TargetBatch target, Tensor embedded) {
    const StackLayers *layers = forward->network->layers;
    StackState *state = forward->state;
    Tensor input =
        forward->network->architecture.input_feed ? fed_outputs(forward, target.batch, embedded.rows) : embedded;
    state->decoder = recurrent_bind(&layers->decoder, &state->decoder_memory, input, target.batch,
                                    forward_dropout(forward, SITE_DECODER));
    state->attention.state = recurrent_top(&state->decoder)->output;
    state->attention.output = tensor_rows(state->outputs, forward->capacity.target_batch, embedded.rows);
    state->attention.batch = target.count;
    state->attention.sentences = target.sentences;
    state->parents = target.batch;
    state->decoded = true;
}

Tensor stack_decode(Forward *forward, TargetBatch target) {
    const Network *network = forward->network;
    const StackLayers *layers = network->layers;
    StackState *state = forward->state;
    Ops *ops = network->ops;
    Tensor embedded = tensor_rows(state->target_embedded, 0, target.tokens.rows);
    bind_decoder(forward, target, embedded);
    Recurrent decoder = state->decoder;
    embedding_forward(ops, &network->embedding, target.tokens, forward_dropout(forward, SITE_TARGET), embedded);
    if (network->architecture.input_feed)
        recurrent_project(ops, &layers->decoder, &decoder, embedded);

    int span = stack_span(network, &decoder);
    int queries_per_step = target.batch / target.count; // the beam, in a search
    bool was_stepping = ops->stepping;
    ops->stepping |= span == 1;
    for (int step = 0; step < decoder.steps; step += span) {
        decoder.first_step = step;
        decoder.end_step = step + span;
        recurrent_forward(ops, &layers->decoder, &state->decoder_memory, &decoder);
        attention_forward(ops, &state->attention, step * queries_per_step, span * queries_per_step);
    }
    ops->stepping = was_stepping;
    return state->attention.output;
}

// Moves the state of each row's parent to where the next step starts from.
void stack_follow_parents(Forward *forward, Tensor parent_rows) {
    const Network *network = forward->network;
    const StackState *state = forward->state;
    const RecurrentMemory *decoder = &state->decoder_memory;
    const Tensor carried[] = {decoder->hidden, decoder->cell};
    int rows = parent_rows.rows;
    for (int index = 0; index < network->architecture.layers; index++) {
        int start = index * decoder->state_rows;
        for (size_t i = 0; i < COUNT_OF(carried); i++)
            ops_gather(network->ops, (Gather){.from = tensor_rows(carried[i], start + state->parents, state->parents),
                                              .to = tensor_rows(carried[i], start, rows),
                                              .rows = parent_rows});
    }
    if (!network->architecture.input_feed)
        return;
    Tensor fed = fed_outputs(forward, rows, rows);
    if (state->decoded)
        ops_gather(network->ops, (Gather){state->attention.output, fed, parent_rows});
    else
        ops_clear(network->ops, (Clear){fed});
}

Tensor stack_attention(const Forward *forward) {
    const StackState *state = forward->state;
    const AttentionRun *run = &state->attention;
    return tensor_reshape(state->attention_memory.weights, run->state.rows, run->values.rows / run->source_batch);
}
