// What the files of the stack network share.
#ifndef CLSEQ_SEQ2SEQ_NETWORK_STACK_INTERNAL_H
#define CLSEQ_SEQ2SEQ_NETWORK_STACK_INTERNAL_H

#include "nn/attention.h"
#include "nn/recurrent.h"
#include "seq2seq/network/forward.h"

// Network.layers
typedef struct {
    RecurrentStack encoder, decoder;
    AttentionLayer attention;
} StackLayers;

// Forward.state
typedef struct {
    RecurrentMemory encoder_memory, decoder_memory;
    AttentionMemory attention_memory;
    Tensor source_embedded, target_embedded; // [rows, width]
    Tensor outputs; // `target_batch` rows that feed the first step and start at zero, then each step's output
    // For training.
    Tensor d_source;         // [source rows, width]: serves several gradients in turn
    Tensor d_hidden, d_cell; // f32 [layers * sentences, width]: from the decoder's start to the encoder's end

    // The batch in hand.
    Recurrent encoder, decoder;
    AttentionRun attention;
    int parents;  // in a search: each layer's latest states are this many rows, after as many starting states
    bool decoded; // since the batch was encoded
} StackState;

Tensor stack_encode(Forward *forward, SourceBatch source);
Tensor stack_decode(Forward *forward, TargetBatch target);
void stack_follow_parents(Forward *forward, Tensor parent_rows);
Tensor stack_attention(const Forward *forward);
void stack_backward(Forward *forward, Backward backward);

// How many decoder steps go at once: input feeding needs each step's output before the next.
static inline int stack_span(const Network *network, const Recurrent *decoder) {
    return network->architecture.input_feed ? 1 : decoder->steps;
}

#endif
