// The whole parser with random weights: its gradient, its slices, and parsing against the training pass.
#include "base/random.h"
#include "parser/decoder.h"
#include "parser/pass.h"
#include "support/differences.h"
#include "support/models.h"
#include "support/testing.h"

#include <math.h>

enum { SENTENCES = 5, LONGEST = 7, ROWS = SENTENCES * (LONGEST + 1), MOVE_ROWS = 2 * SENTENCES * LONGEST };

typedef struct {
    Treebank treebank;
    ParserCorpus corpus;
    ParserModel model;
    Pool pool;
    Tensor loss;
} Parser;

static Parser *parser_open(Ops *ops, const char *system, const char *tokens) {
    Parser *parser;
    assert_ok(ALLOCATE(parser, 1));
    ParserModel *model = &parser->model;
    model->options = (ParserOptions){system,      tokens,     .embedding = 4, .encoder_layers = 2, .encoder_width = 3,
                                     .layers = 2, .width = 5, .hidden = 11};
    assert_ok(treebank_read("tests/parser/sample.conllu", NULL, &parser->treebank));
    assert_ok(parser_vocabulary_learn(&model->vocabulary, &parser->treebank, parser_inputs(&model->options)));
    assert_ok(parser_corpus_encode(&parser->treebank, &model->vocabulary, &parser->corpus));
    assert_ok(parser_corpus_add_gold(&parser->treebank, &model->vocabulary, parser_system(&model->options), true,
                                     &parser->corpus));
    assert_true(parser->corpus.count == SENTENCES && parser->corpus.longest == LONGEST);
    parser_corpus_sort(&parser->corpus);
    assert_ok(parser_model_allocate(model, ops, true));
    for (int i = 0; i < model->parameters.named_count; i++) // large enough for every layer to matter
        model->parameters.named[i].scale *= 2;
    assert_ok(parameters_randomize(&model->parameters, 1));
    parser->pool.ops = ops;
    parser->loss = pool_tensor(&parser->pool, TYPE_F32, 1, 1);
    return parser;
}

static void parser_close(Parser *parser) {
    pool_release(&parser->pool);
    parser_model_release(&parser->model);
    parser_corpus_free(&parser->corpus);
    treebank_free(&parser->treebank);
    free(parser);
}

// With dropout, in slices of at most `rows`.
static float run_pass(Parser *parser, int rows, float gradient_scale) {
    ParserPass pass;
    assert_ok(parser_pass_create(&pass, &parser->model, (SliceCapacity){SENTENCES, rows}, LONGEST));
    ops_clear(parser->pool.ops, (Clear){parser->loss});
    parser_pass_run(&pass, (ParserWork){parser->corpus.examples, SENTENCES, parser->loss, gradient_scale,
                                        .dropout = {.key = 7, .rate = 0.1F}, .word_dropout = 0.1F});
    float loss;
    assert_ok(ops_download(parser->pool.ops, parser->loss, &loss));
    parser_pass_release(&pass);
    return loss;
}

static float *gradient_of(Parser *parser, int rows) {
    ops_clear(parser->pool.ops, (Clear){parser->model.parameters.gradient});
    run_pass(parser, rows, 1);
    return download_floats(parser->pool.ops, parser->model.parameters.gradient);
}

// One named weight, which moves along its own gradient.
typedef struct {
    Parser *parser;
    const float *weights, *gradient;
    const NamedWeight *weight;
    double norm; // of its gradient
} Probe;

static double loss_at(void *context, float offset) {
    const Probe *probe = context;
    Parameters *parameters = &probe->parser->model.parameters;
    float *moved;
    assert_ok(ALLOCATE(moved, parameters->size));
    memcpy(moved, probe->weights, parameters->size * sizeof *moved);
    for (size_t at = probe->weight->offset; at < probe->weight->offset + weight_size(probe->weight); at++)
        moved[at] += (float)(offset * probe->gradient[at] / probe->norm);
    parameters_upload(parameters, moved);
    free(moved);
    return run_pass(probe->parser, ROWS, 0);
}

// Along its own gradient the loss rises by that gradient's norm.
static void assert_slope(Parser *parser, const float *weights, const NamedWeight *weight, const float *gradient) {
    double squares = 0;
    for (size_t at = weight->offset; at < weight->offset + weight_size(weight); at++)
        squares += (double)gradient[at] * gradient[at];
    if (squares == 0)
        fail_msg("%s has no gradient", weight->name);
    Probe probe = {parser, weights, gradient, weight, sqrt(squares)};
    double error = fabs(measure_slope(loss_at, &probe) / probe.norm - 1);
    if (!(error <= 5e-3))
        fail_msg("the gradient of %s is off by %.2g", weight->name, error);
}

static void assert_gradient(Ops *ops, const char *tokens) {
    Parser *parser = parser_open(ops, "arc-hybrid", tokens);
    const Parameters *parameters = &parser->model.parameters;
    float *weights = download_floats(ops, parameters->master), *gradient = gradient_of(parser, ROWS);
    for (int i = 0; i < parameters->named_count; i++)
        assert_slope(parser, weights, &parameters->named[i], gradient);
    free(weights);
    free(gradient);
    parser_close(parser);
}

static void the_gradient_matches_finite_differences(void **state) {
    for (const char *const *tokens = TOKEN_KIND_NAMES; *tokens; tokens++)
        assert_gradient(*state, *tokens);
}

static void assert_slices_add_up(Ops *ops, const char *tokens) {
    void *reference;
    reference_setup(&reference);
    Parser *whole = parser_open(reference, "arc-eager", tokens), *sliced = parser_open(ops, "arc-eager", tokens);
    float *expected = gradient_of(whole, ROWS), *actual = gradient_of(sliced, 2 * LONGEST);
    for (int i = 0; i < whole->model.parameters.named_count; i++) {
        const NamedWeight *weight = &whole->model.parameters.named[i];
        assert_close(relative_error(actual + weight->offset, expected + weight->offset, weight_size(weight)), 0, 1e-4);
    }
    free(expected);
    free(actual);
    parser_close(sliced);
    parser_close(whole);
    ops_teardown(&reference);
}

static void slices_add_up_to_the_whole_batch_on_the_reference(void **state) {
    assert_slices_add_up(*state, "subword");
    assert_slices_add_up(*state, "char");
}

// Parses, and makes the moves that were chosen the corpus's gold ones.
static void adopt_own_moves(Parser *parser, int32_t actions[MOVE_ROWS]) {
    ParserDecoder decoder = {.model = &parser->model, .batch = SENTENCES};
    Arc arcs[ROWS];
    assert_ok(parser_decode(&decoder, &parser->corpus, arcs));
    assert_ok(ops_download(parser->pool.ops, tensor_rows(decoder.actions, 0, MOVE_ROWS), actions));
    parser_decoder_release(&decoder);
    for (int row = 0; row < MOVE_ROWS; row++) {
        const ParserExample *example = &parser->corpus.examples[row % SENTENCES];
        if (row / SENTENCES < 2 * example->length)
            parser->corpus.gold[2 * example->first_word + (size_t)(row / SENTENCES)] =
                (GoldMove){(int32_t)parser_action_move(&parser->model.vocabulary, actions[row]), actions[row]};
    }
}

// The two lay out the stack's steps differently, and must still see the same states.
static void assert_parsing_agrees_with_training(Ops *ops, const char *system, const char *tokens) {
    Parser *parser = parser_open(ops, system, tokens);
    int32_t actions[MOVE_ROWS];
    adopt_own_moves(parser, actions);
    ParserPass pass;
    assert_ok(parser_pass_create(&pass, &parser->model, (SliceCapacity){SENTENCES, ROWS}, LONGEST));
    parser_pass_run(&pass, (ParserWork){.examples = parser->corpus.examples, .count = SENTENCES, .loss = parser->loss});
    float *logits = download_floats(ops, tensor_reshape(pass.logits, MOVE_ROWS, pass.logits.stride));
    size_t checked = 0;
    for (int row = 0; row < MOVE_ROWS; row++) {
        const float *own = logits + row * pass.logits.stride; // their bias is still zero
        for (int other = 0; actions[row] != ACTION_NONE && other < pass.logits.columns; other++)
            assert_true(own[actions[row]] >= own[other] - 1e-5F);
        checked += actions[row] != ACTION_NONE;
    }
    assert_int_equal(checked, 2 * parser->corpus.words);
    free(logits);
    parser_pass_release(&pass);
    parser_close(parser);
}

static void parsing_takes_the_legal_action_that_training_ranks_first(void **state) {
    assert_parsing_agrees_with_training(*state, "arc-hybrid", "subword");
    assert_parsing_agrees_with_training(*state, "arc-eager", "char");
}

int main(void) {
    const struct CMUnitTest on_reference[] = {
        cmocka_unit_test(the_gradient_matches_finite_differences),
        cmocka_unit_test(slices_add_up_to_the_whole_batch_on_the_reference),
        cmocka_unit_test(parsing_takes_the_legal_action_that_training_ranks_first),
    };
    const struct CMUnitTest on_opencl[] = {
        cmocka_unit_test(slices_add_up_to_the_whole_batch_on_the_reference),
        cmocka_unit_test(parsing_takes_the_legal_action_that_training_ranks_first),
    };
    int failed = cmocka_run_group_tests(on_reference, reference_setup, ops_teardown);
    return failed + cmocka_run_group_tests(on_opencl, opencl_setup, ops_teardown);
}
