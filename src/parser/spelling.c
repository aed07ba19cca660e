#include "parser/spelling.h"

#include "nn/linear.h"

SpellingNetwork spelling_allocate(const ParserModel *model, Pool *pool, int word_rows, bool training) {
    ElementType real = pool->ops->real;
    LstmCapacity room = {.batch = word_rows, .rows = SPELLING_LENGTH * word_rows, .training = training};
    SpellingNetwork spelling = {.model = model, .training = training};
    spelling.embedded = pool_tensor(pool, real, room.rows, model->speller.input_width);
    spelling.memory = lstm_allocate(&model->speller, pool, room);
    spelling.final_states = pool_tensor(pool, real, word_rows, 2 * model->speller.units);
    spelling.vectors = pool_tensor(pool, real, word_rows, model->options.embedding);
    return spelling;
}

// The root is one character of its own, and a row of padding has none.
static const int32_t *spelling_of_row(const Slice *slice, int row) {
    static const int32_t root[SPELLING_LENGTH] = {FEATURE_ROOT}, none[SPELLING_LENGTH];
    const ParserExample *example = &slice->examples[row % slice->batch];
    int word = row / slice->batch;
    return word < example->length ? example->spellings + word * SPELLING_LENGTH : word == example->length ? root : none;
}

void spelling_describe(SpellingNetwork *spelling, const Slice *slice, Tables *tables) {
    int rows = slice_word_rows(slice), steps = 0;
    int32_t *lengths = tables_add(tables, rows, 1, &spelling->lengths);
    for (int row = 0; row < rows; row++) {
        const int32_t *characters = spelling_of_row(slice, row);
        while (lengths[row] < SPELLING_LENGTH && characters[lengths[row]] != FEATURE_PAD)
            lengths[row]++;
        steps = max_int(steps, lengths[row]);
    }
    int32_t *tokens = tables_add(tables, steps * rows, 1, &spelling->characters.tokens);
    for (int row = 0; row < rows; row++) {
        const int32_t *characters = spelling_of_row(slice, row);
        for (int step = 0; step < lengths[row]; step++)
            tokens[step * rows + row] = characters[step];
    }
    if (spelling->training)
        tables_group(tables, &spelling->characters);
}

// Only the result has dropout: the place of a character's row depends on the slice, so its mask would too.
void spelling_forward(SpellingNetwork *spelling, Ops *ops, const Slice *slice, Tensor output) {
    const ParserModel *model = spelling->model;
    Tensor embedded = tensor_rows(spelling->embedded, 0, spelling->characters.tokens.rows);
    Tensor vectors = tensor_rows(spelling->vectors, 0, output.rows);
    embedding_forward(ops, &model->characters, spelling->characters.tokens, (Dropout){0}, embedded);
    spelling->run = lstm_bind(&model->speller, &spelling->memory,
                              (LstmInput){.input = embedded, .batch = output.rows, .lengths = spelling->lengths});
    RecurrentLayer *layer = recurrent_top(&spelling->run);
    layer->final_hidden = tensor_rows(spelling->final_states, 0, output.rows);
    ops_recurrent_forward(ops, spelling->run);
    ops_gemm(ops, (Gemm){.a = layer->final_hidden,
                         .b = model->spelling->value,
                         .transpose_b = true,
                         .c = vectors,
                         .tanh = true,
                         .dropout = slice_dropout(slice, SITE_SPELLING)});
    ops_gather(ops, (Gather){.from = vectors, .to = output});
}

void spelling_backward(SpellingNetwork *spelling, Ops *ops, const Slice *slice, Tensor d_output) {
    const ParserModel *model = spelling->model;
    RecurrentLayer *layer = recurrent_top(&spelling->run);
    ops_tanh_backward(ops, (TanhBackward){tensor_rows(spelling->vectors, 0, d_output.rows), d_output,
                                          slice_dropout(slice, SITE_SPELLING)});
    linear_weight_gradient(ops, model->spelling, layer->final_hidden, d_output);
    linear_input_gradient(ops, model->spelling, d_output, layer->d_hidden, false);
    ops_clear(ops, (Clear){layer->d_cell});
    layer->d_output = (Tensor){0};
    spelling->run.zero_end = false;
    lstm_backward(ops, &model->speller, &spelling->run, layer->input, false);
    embedding_backward(ops, &model->characters, spelling->characters, (Dropout){0}, layer->input);
}
