// Layers of LSTMs that start from zero and are read at their outputs. With a table of sources they are a Stack-LSTM.
//
// Every step of a Stack-LSTM pushes, so all sentences do the same work, and the table says where each one's pops take
// it before the next step: see Recurrent.sources. The top of a stack is the output of the step that pushed it.
#ifndef CLSEQ_NN_LSTM_H
#define CLSEQ_NN_LSTM_H

#include "nn/recurrent.h"

typedef struct {
    RecurrentMemory layers;
    Tensor d_output, d_hidden, d_cell, d_slots; // for training
} LstmMemory;

typedef struct {
    int batch, rows; // the most sentences, and steps * sentences
    bool training, pops;
} LstmCapacity;

typedef struct {
    Tensor input; // [steps * batch, input_width]
    int batch;
    Tensor lengths, sources; // optional, and never both
    Dropout dropout;         // of every layer's output
} LstmInput;

LstmMemory lstm_allocate(const RecurrentStack *lstm, Pool *pool, LstmCapacity capacity);
// The operation over all steps, for ops_recurrent_forward.
Recurrent lstm_bind(const RecurrentStack *lstm, const LstmMemory *memory, LstmInput input);
// From the top layer's d_output: adds to the weights' gradients, and sets or adds to that of the input, which
// may take the input's place.
void lstm_backward(Ops *ops, const RecurrentStack *lstm, const Recurrent *run, Tensor d_input, bool accumulate);

// Writes one sentence's sources where its pushes and pops are known beforehand. Pops then take no step of their own.
// Start from the first three fields.
typedef struct {
    int32_t *sources; // the sentence's, at step 0
    int batch;        // the distance to those of the next step
    int32_t *pushed;  // scratch, as long as the stack gets deep: the step that pushed each element
    int depth, steps;
} StackPlan;

static inline void stack_plan_push(StackPlan *plan) {
    plan->pushed[plan->depth++] = plan->steps;
    plan->sources[plan->steps * plan->batch] = plan->steps + 1;
    plan->steps++;
}

// The stack is again what the step that pushed the top had found.
static inline void stack_plan_pop(StackPlan *plan) {
    plan->sources[(plan->steps - 1) * plan->batch] = plan->pushed[--plan->depth];
}

#endif
