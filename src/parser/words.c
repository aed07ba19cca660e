#include "parser/words.h"

#include "base/random.h"
#include "nn/linear.h"

// Steps of a term's sequence for each word. The history has two, and so has the stack in parsing, where every move
// takes a step.
static int steps_per_word(const WordNetwork *words, int term) {
    return term == TERM_HISTORY || (term == TERM_STACK && !words->training) ? 2 : 1;
}

WordNetwork word_network_allocate(const ParserModel *model, Pool *pool, SliceCapacity capacity, bool training) {
    WordNetwork words = {.model = model, .training = training};
    ElementType real = pool->ops->real;
    LstmCapacity room = {.batch = capacity.batch, .rows = capacity.rows, .training = training};
    int64_t term_rows = 0;
    for (int term = 0; term < STATE_TERMS; term++)
        term_rows += steps_per_word(&words, term) * capacity.rows;
    words.terms = pool_tensor(pool, real, term_rows, model->options.hidden);
    words.embedded = pool_tensor(pool, real, capacity.rows, model->encoder.input_width);
    words.reversed = pool_tensor(pool, real, capacity.rows, model->buffer.input_width);
    if (model->vocabulary.inputs.characters)
        words.spelling = spelling_allocate(model, pool, capacity.rows, training);
    words.encoder_memory = lstm_allocate(&model->encoder, pool, room);
    words.buffer_memory = lstm_allocate(&model->buffer, pool, room);
    return words;
}

// In training, what was seen n times is unknown once in n + 1, as it might be in new text. One draw serves all of a
// word's features, so that a rare word loses its rare affixes with it. Word dropout hides the word alone.
static void describe_sentence(const WordNetwork *words, const Slice *slice, int sentence, int32_t *tokens[FEATURES]) {
    const ParserVocabulary *vocabulary = &words->model->vocabulary;
    const ParserExample *example = &slice->examples[sentence];
    Dropout site = slice_dropout(slice, SITE_WORDS);
    Random random = {hash_combine(site.key, (uint64_t)site.first_example + (uint64_t)sentence)};
    for (int word = 0; word < example->length; word++) {
        int row = word * slice->batch + sentence;
        float draw = slice->word_dropout > 0 ? random_uniform(&random) : 1;
        for (int feature = vocabulary->inputs.first; feature < vocabulary->inputs.end; feature++) {
            int32_t value = example->features[word * FEATURES + feature];
            bool hidden = draw * (float)(vocabulary->features[feature].values[value] + 1) < 1;
            tokens[feature][row] = hidden ? FEATURE_UNKNOWN : value;
        }
        if (tokens[FEATURE_WORD] && random_uniform(&random) < slice->word_dropout)
            tokens[FEATURE_WORD][row] = FEATURE_UNKNOWN;
    }
    for (int feature = vocabulary->inputs.first; feature < vocabulary->inputs.end; feature++)
        tokens[feature][example->length * slice->batch + sentence] = FEATURE_ROOT;
}

void word_network_describe(WordNetwork *words, const Slice *slice, Tables *tables) {
    int rows = slice_word_rows(slice), batch = slice->batch;
    ParserInputs inputs = words->model->vocabulary.inputs;
    int32_t *tokens[FEATURES] = {0};
    for (int feature = inputs.first; feature < inputs.end; feature++)
        tokens[feature] = tables_add(tables, rows, 1, &words->features[feature].tokens);
    int32_t *lengths = tables_add(tables, batch, 1, &words->lengths);
    int32_t *reversal = tables_add(tables, rows, 1, &words->reversal);
    for (int sentence = 0; sentence < batch; sentence++) {
        int root = slice->examples[sentence].length;
        describe_sentence(words, slice, sentence, tokens);
        lengths[sentence] = root + 1;
        for (int step = 0; step <= slice->longest; step++)
            reversal[step * batch + sentence] = (step <= root ? root - step : step) * batch + sentence;
    }
    for (int feature = inputs.first; words->training && feature < inputs.end; feature++)
        tables_group(tables, &words->features[feature]);
    if (inputs.characters)
        spelling_describe(&words->spelling, slice, tables);

    words->layout = (TermLayout){.batch = batch};
    for (int term = 1; term < STATE_TERMS; term++)
        words->layout.first_rows[term] =
            words->layout.first_rows[term - 1] + (steps_per_word(words, term - 1) == 2 ? slice_move_rows(slice) : rows);
}

static Tensor feature_columns(const WordNetwork *words, int feature) {
    int first = 0;
    for (int before = words->model->vocabulary.inputs.first; before < feature; before++)
        first += words->model->features[before].table->master.columns;
    return tensor_columns(tensor_rows(words->embedded, 0, words->reversal.rows), first,
                          words->model->features[feature].table->master.columns);
}

static Tensor spelling_columns(const WordNetwork *words) {
    int width = words->model->options.embedding;
    return tensor_columns(tensor_rows(words->embedded, 0, words->reversal.rows), words->embedded.columns - width,
                          width);
}

void word_network_forward(WordNetwork *words, Ops *ops, const Slice *slice) {
    const ParserModel *model = words->model;
    int rows = slice_word_rows(slice);
    for (int feature = model->vocabulary.inputs.first; feature < model->vocabulary.inputs.end; feature++)
        embedding_forward(ops, &model->features[feature], words->features[feature].tokens,
                          slice_dropout(slice, feature), feature_columns(words, feature));
    if (model->vocabulary.inputs.characters)
        spelling_forward(&words->spelling, ops, slice, spelling_columns(words));
    words->encoder = lstm_bind(&model->encoder, &words->encoder_memory,
                               (LstmInput){.input = tensor_rows(words->embedded, 0, rows),
                                           .batch = slice->batch,
                                           .lengths = words->lengths,
                                           .dropout = slice_dropout(slice, SITE_ENCODER)});
    ops_recurrent_forward(ops, words->encoder);
    words->vectors = recurrent_top(&words->encoder)->output;
    words->d_vectors = recurrent_top(&words->encoder)->d_output;
    for (int term = TERM_TOP; term < STATE_TERMS; term++)
        linear_forward(ops, model->terms[term], words->vectors, word_network_term(words, (StateTerm)term, rows));

    Tensor reversed = tensor_rows(words->reversed, 0, rows);
    ops_gather(ops, (Gather){.from = words->vectors, .to = reversed, .rows = words->reversal});
    words->buffer =
        lstm_bind(&model->buffer, &words->buffer_memory,
                  (LstmInput){.input = reversed, .batch = slice->batch, .dropout = slice_dropout(slice, SITE_BUFFER)});
    ops_recurrent_forward(ops, words->buffer);
    linear_forward(ops, model->terms[TERM_BUFFER], recurrent_top(&words->buffer)->output,
                   word_network_term(words, TERM_BUFFER, rows));
}

void term_backward(const WordNetwork *words, Ops *ops, StateTerm term, const RecurrentStack *lstm, Recurrent *run,
                   Tensor d_input, bool accumulate) {
    const RecurrentLayer *top = recurrent_top(run);
    Tensor d_term = word_network_term(words, term, top->output.rows);
    linear_weight_gradient(ops, words->model->terms[term], top->output, d_term);
    linear_input_gradient(ops, words->model->terms[term], d_term, top->d_output, false);
    lstm_backward(ops, lstm, run, d_input, accumulate);
}

void word_network_backward_terms(WordNetwork *words, Ops *ops) {
    const ParserModel *model = words->model;
    Tensor d_reversed = words->buffer.layers[0].input;
    term_backward(words, ops, TERM_BUFFER, &model->buffer, &words->buffer, d_reversed, false);
    ops_gather(ops, (Gather){.from = d_reversed, .to = words->d_vectors, .rows = words->reversal}); // its own inverse
    for (int term = TERM_TOP; term < STATE_TERMS; term++) {
        Tensor d_term = word_network_term(words, (StateTerm)term, words->vectors.rows);
        linear_weight_gradient(ops, model->terms[term], words->vectors, d_term);
        linear_input_gradient(ops, model->terms[term], d_term, words->d_vectors, true);
    }
}

void word_network_backward(WordNetwork *words, Ops *ops, const Slice *slice) {
    const ParserModel *model = words->model;
    lstm_backward(ops, &model->encoder, &words->encoder, words->encoder.layers[0].input, false);
    for (int feature = model->vocabulary.inputs.first; feature < model->vocabulary.inputs.end; feature++)
        embedding_backward(ops, &model->features[feature], words->features[feature], slice_dropout(slice, feature),
                           feature_columns(words, feature));
    if (model->vocabulary.inputs.characters)
        spelling_backward(&words->spelling, ops, slice, spelling_columns(words));
}
