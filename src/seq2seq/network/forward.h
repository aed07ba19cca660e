// The network's forward pass, shared by training, scoring and search.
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

typedef struct {
    const Network *network;
    ForwardCapacity capacity;
    RecurrentMemory encoder_memory, decoder_memory;
    AttentionMemory attention_memory;
    Tensor source_embedded, target_embedded;
    Tensor outputs; // `target_batch` rows that feed the first step and start at zero, then each step's output

    // The batch in hand.
    Dropout dropout; // zero unless training; forward_dropout derives each site's
    Recurrent encoder, decoder;
    AttentionRun attention;
} Forward;

void forward_allocate(Forward *forward, const Network *network, Pool *pool, ForwardCapacity capacity, bool training);
Dropout forward_dropout(const Forward *forward, DropoutSite site);

// Writes column `index` of a padded, time-major table [steps, count].
void pad_sentence(Sentence sentence, int index, int count, int steps, int32_t *table);

// Encodes tokens [S B, 1]. The final states land in the decoder's, from row `state_row` on.
void forward_encode(Forward *forward, Tensor tokens, Tensor lengths, int state_row);
// Lays out the decoder for `steps` steps of `batch` rows. Row r attends to sentence r % count, or sentences[r % count].
void forward_bind_decoder(Forward *forward, int batch, int steps, int count, Tensor sentences);
// Runs the bound decoder over tokens [steps * batch, 1], into attention.output.
void forward_decode(Forward *forward, Tensor tokens);

// How many decoder steps go at once: input feeding needs each step's output before the next.
static inline int forward_span(const Forward *forward) {
    return forward->network->architecture.input_feed ? 1 : forward->decoder.steps;
}

#endif
