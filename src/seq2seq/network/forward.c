#include "seq2seq/network/forward.h"

#include "base/random.h"

void forward_allocate(Forward *forward, const Network *network, Pool *pool, ForwardCapacity capacity, bool training) {
    ElementType real = network->ops->real;
    int width = network->architecture.width;
    *forward = (Forward){.network = network, .capacity = capacity};
    forward->encoder_memory =
        recurrent_allocate(&network->encoder, pool, capacity.source_batch, capacity.source_rows, training);
    forward->decoder_memory =
        recurrent_allocate(&network->decoder, pool, capacity.target_batch, capacity.target_rows, training);
    forward->attention_memory = attention_allocate(&network->attention, pool, capacity.source_rows,
                                                   capacity.source_length, capacity.target_rows, training);
    forward->source_embedded = pool_tensor(pool, real, capacity.source_rows, width);
    forward->target_embedded = pool_tensor(pool, real, capacity.target_rows, width);
    forward->outputs = pool_tensor(pool, real, (int64_t)capacity.target_batch + capacity.target_rows, width);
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

void forward_encode(Forward *forward, Tensor tokens, Tensor lengths, int state_row) {
    const Network *network = forward->network;
    const RecurrentMemory *decoder = &forward->decoder_memory;
    int batch = lengths.rows;
    Tensor embedded = tensor_rows(forward->source_embedded, 0, tokens.rows);
    embedding_forward(network->ops, &network->embedding, tokens, forward_dropout(forward, SITE_SOURCE), embedded);

    Recurrent *encoder = &forward->encoder;
    *encoder = recurrent_bind(&network->encoder, &forward->encoder_memory, embedded, batch,
                              forward_dropout(forward, SITE_ENCODER));
    encoder->lengths = lengths;
    encoder->zero_start = true;
    for (int index = 0; index < encoder->layer_count; index++) {
        int row = index * decoder->state_rows + state_row;
        encoder->layers[index].final_hidden = tensor_rows(decoder->hidden, row, batch);
        encoder->layers[index].final_cell = tensor_rows(decoder->cell, row, batch);
    }
    recurrent_forward(network->ops, &network->encoder, &forward->encoder_memory, encoder);

    forward->attention = (AttentionRun){.layer = &network->attention,
                                        .memory = &forward->attention_memory,
                                        .values = recurrent_top(encoder)->output,
                                        .lengths = lengths,
                                        .source_batch = batch,
                                        .dropout = forward_dropout(forward, SITE_OUTPUT)};
    attention_prepare(network->ops, &forward->attention);
}

void forward_bind_decoder(Forward *forward, int batch, int steps, int count, Tensor sentences) {
    const Network *network = forward->network;
    int rows = batch * steps;
    int first_output = forward->capacity.target_batch;
    Tensor input = network->architecture.input_feed ? tensor_rows(forward->outputs, first_output - batch, rows)
                                                    : tensor_rows(forward->target_embedded, 0, rows);
    forward->decoder = recurrent_bind(&network->decoder, &forward->decoder_memory, input, batch,
                                      forward_dropout(forward, SITE_DECODER));
    forward->attention.state = recurrent_top(&forward->decoder)->output;
    forward->attention.output = tensor_rows(forward->outputs, first_output, rows);
    forward->attention.batch = count;
    forward->attention.sentences = sentences;
}

void forward_decode(Forward *forward, Tensor tokens) {
    const Network *network = forward->network;
    Ops *ops = network->ops;
    Recurrent decoder = forward->decoder;
    Tensor embedded = tensor_rows(forward->target_embedded, 0, tokens.rows);
    embedding_forward(ops, &network->embedding, tokens, forward_dropout(forward, SITE_TARGET), embedded);
    if (network->architecture.input_feed)
        recurrent_project(ops, &network->decoder, &decoder, embedded);

    int span = forward_span(forward);
    int queries_per_step = decoder.batch / forward->attention.batch; // the beam, in a search
    bool was_stepping = ops->stepping;
    ops->stepping |= span == 1;
    for (int step = 0; step < decoder.steps; step += span) {
        decoder.first_step = step;
        decoder.end_step = step + span;
        recurrent_forward(ops, &network->decoder, &forward->decoder_memory, &decoder);
        attention_forward(ops, &forward->attention, step * queries_per_step, span * queries_per_step);
    }
    ops->stepping = was_stepping;
}
