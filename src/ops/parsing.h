// The operations of a transition-based parser, under the conventions of ops/operations.h.
#ifndef CLSEQ_OPS_PARSING_H
#define CLSEQ_OPS_PARSING_H

#include "ops/configuration.h"
#include "ops/dropout.h"
#include "ops/tensor.h"

// output[r] = dropout(max(0, bias + the sum of terms[p] over each p in picks[r] that is not negative))
//
// That is a ReLU layer over several picked vectors, each multiplied by its weights once, however often it is picked.
typedef struct {
    Tensor terms;
    Tensor picks; // i32 gapless [output.rows, any]
    Tensor bias;  // f32 [1, width]
    Tensor output;
    Dropout dropout;
} PickSum;

// Turns `gradient`, that of a PickSum's output, into that of its sum, in place. Then d_terms[p] = the sum of the
// rows that picked p, which the host has grouped.
typedef struct {
    Tensor output, gradient;
    float dropout_rate;
    Tensor order;  // i32 [n, 1]: row numbers, by the term picked
    Tensor starts; // i32 [d_terms.rows + 1, 1]: where each term's run begins in `order`, then n
    Tensor d_terms;
} PickSumBackward;

// Move number `step` of B sentences. Each takes the first of its legal actions with the highest logit + bias. One whose
// tree is complete takes action 0, and the source step + 1.
typedef struct {
    TransitionSystem system;
    int step;
    TermLayout layout;
    Tensor logits, bias;   // [B, actions], f32 [1, actions]
    Tensor moves;          // i32 [actions, 1]: the Move of each. Every move of the system has an action
    Tensor configurations; // i32 [B, configuration_words(longest)], updated
    // These i32 [B, 1] are set.
    Tensor actions;
    Tensor fronts;  // the row, in a sequence of words, of the front before the move: the input of a push
    Tensor sources; // the step's, as in Recurrent
    Tensor picks;   // i32 gapless [B, STATE_TERMS], set for the next move
} Transition;

#define PARSING_OPERATIONS(X)                                                                                          \
    X(pick_sum, PickSum)                                                                                               \
    X(pick_sum_backward, PickSumBackward)                                                                              \
    X(transition, Transition)

#endif
