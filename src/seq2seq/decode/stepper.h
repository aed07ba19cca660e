// Runs the decoders of an ensemble over the hypotheses of a search, one step at a time.
#ifndef CLSEQ_SEQ2SEQ_DECODE_STEPPER_H
#define CLSEQ_SEQ2SEQ_DECODE_STEPPER_H

#include "seq2seq/decode/ensemble.h"
#include "seq2seq/network/forward.h"

typedef struct {
    Ensemble ensemble;
    Forward forwards[MAX_MEMBERS];
    Tensor logits;           // of one member at a time
    Tensor mixture, no_bias; // absent unless it mixes
} Stepper;

// A stepper that mixes gives f32 log-probabilities in place of logits. With several members it always does.
void stepper_allocate(Stepper *stepper, const Ensemble *ensemble, Pool *pool, ForwardCapacity capacity, bool mixes);
// As forward_release.
void stepper_release(Stepper *stepper);
void stepper_encode(Stepper *stepper, SourceBatch source);
// Continues the parent rows of `choice` with its tokens, and sets its logits and bias.
void stepper_advance(Stepper *stepper, BeamStep *choice);
// The last step's attention weights, [rows, source steps]. Some member must have attention.
Tensor stepper_attention(const Stepper *stepper);

#endif
