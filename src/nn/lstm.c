#include "nn/lstm.h"

#include "nn/linear.h"

LstmMemory lstm_allocate(const RecurrentStack *lstm, Pool *pool, LstmCapacity capacity) {
    LstmMemory memory = {.layers = recurrent_allocate(lstm, pool, capacity.batch, capacity.rows, capacity.training)};
    if (!capacity.training)
        return memory;
    int width = lstm->directions * lstm->units;
    memory.d_output = pool_tensor(pool, pool->ops->real, capacity.rows, width);
    memory.d_hidden = pool_tensor(pool, TYPE_F32, lstm->layer_count * capacity.batch, width);
    memory.d_cell = pool_tensor(pool, TYPE_F32, lstm->layer_count * capacity.batch, width);
    if (capacity.pops)
        memory.d_slots = pool_tensor(pool, TYPE_F32, capacity.rows + capacity.batch, 2 * width);
    return memory;
}

Recurrent lstm_bind(const RecurrentStack *lstm, const LstmMemory *memory, LstmInput input) {
    Recurrent run = recurrent_bind(lstm, &memory->layers, input.input, input.batch, input.dropout);
    run.zero_start = run.zero_end = true;
    run.lengths = input.lengths;
    run.sources = input.sources;
    run.d_slots = tensor_rows(memory->d_slots, 0, input.input.rows + input.batch);
    for (int index = 0; index < run.layer_count; index++) {
        run.layers[index].d_hidden = tensor_rows(memory->d_hidden, index * input.batch, input.batch);
        run.layers[index].d_cell = tensor_rows(memory->d_cell, index * input.batch, input.batch);
    }
    recurrent_top(&run)->dropout = input.dropout;
    recurrent_top(&run)->d_output = tensor_rows(memory->d_output, 0, input.input.rows);
    return run;
}

void lstm_backward(Ops *ops, const RecurrentStack *lstm, const Recurrent *run, Tensor d_input, bool accumulate) {
    ops_recurrent_backward(ops, *run);
    recurrent_weight_gradients(ops, lstm, run);
    linear_input_gradient(ops, lstm->weights[0].ih, run->layers[0].gates, d_input, accumulate);
}
