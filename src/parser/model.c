#include "parser/model.h"

#include "nn/linear.h"
#include "store/model_file.h"

#include <math.h>
#include <stdio.h>

enum { MOST_LAYERS = 4, WIDEST = 4096 };

static const char *const SYSTEM_NAMES[] = {[SYSTEM_HYBRID] = "arc-hybrid", [SYSTEM_EAGER] = "arc-eager", NULL};
static const char *const TERM_NAMES[STATE_TERMS] = {"hidden.stack", "hidden.buffer", "hidden.history",
                                                    "hidden.top",   "hidden.second", "hidden.front"};

#define ROW(...) SETTING_ROW(ParserOptions, __VA_ARGS__)
const Setting PARSER_SETTINGS[] = {PARSER_ROWS(ROW) SETTINGS_END};

TransitionSystem parser_system(const ParserOptions *options) {
    return (TransitionSystem)choice_index(SYSTEM_NAMES, options->system);
}

ParserInputs parser_inputs(const ParserOptions *options) {
    return parser_inputs_of((TokenKind)choice_index(TOKEN_KIND_NAMES, options->tokens), !options->no_tags);
}

// Returns the width of its result.
static int declare_spelling(ParserModel *model) {
    int width = model->options.embedding;
    model->characters = embedding_declare(&model->parameters, "embedding.character",
                                          (int)model->vocabulary.characters.strings.count, width / 4);
    model->speller = (RecurrentStack){
        .cell = CELL_LSTM, .layer_count = 1, .directions = 2, .units = width / 2, .input_width = width / 4};
    recurrent_declare(&model->speller, &model->parameters, "speller");
    model->spelling = linear_declare(&model->parameters, "spelling", width, 2 * model->speller.units);
    return width;
}

// Returns their joint width.
static int declare_inputs(ParserModel *model) {
    ParserInputs inputs = model->vocabulary.inputs;
    int total = 0;
    for (int feature = inputs.first; feature < inputs.end; feature++) {
        char name[32];
        (void)snprintf(name, sizeof name, "embedding.%s", FEATURE_NAMES[feature]);
        int width = model->options.embedding / (feature == FEATURE_WORD ? 1 : 4);
        int values = (int)model->vocabulary.features[feature].strings.count;
        model->features[feature] = embedding_declare(&model->parameters, name, values, width);
        total += width;
    }
    return total + (inputs.characters ? declare_spelling(model) : 0);
}

static void declare_one_way(ParserModel *model, RecurrentStack *lstm, const char *name, int input_width) {
    *lstm = (RecurrentStack){.cell = CELL_LSTM,
                             .layer_count = model->options.layers,
                             .directions = 1,
                             .units = model->options.width,
                             .input_width = input_width};
    recurrent_declare(lstm, &model->parameters, name);
}

// With PyTorch's small initial weights the words fade on their way through four LSTM layers, and training is slow to
// start. These give each product a variance of about its input's.
static void widen_initial_weights(Parameters *parameters) {
    for (NamedWeight *weight = parameters->named; weight < parameters->named + parameters->named_count; weight++)
        if (weight->init == INIT_UNIFORM && weight->rank == 2 && !strstr(weight->name, "_hh_"))
            weight->scale = sqrtf(3 / (float)weight->columns);
}

Status parser_model_allocate(ParserModel *model, Ops *ops, bool trainable) {
    const ParserOptions *options = &model->options;
    Parameters *parameters = &model->parameters;
    int word_width = 2 * options->encoder_width, action_width = options->embedding / 2;
    parameters->pool.ops = ops;
    model->encoder = (RecurrentStack){.cell = CELL_LSTM,
                                      .layer_count = options->encoder_layers,
                                      .directions = 2,
                                      .units = options->encoder_width,
                                      .input_width = declare_inputs(model)};
    recurrent_declare(&model->encoder, parameters, "encoder");
    declare_one_way(model, &model->buffer, "buffer", word_width);
    declare_one_way(model, &model->stack, "stack", word_width);
    model->actions = embedding_declare(parameters, "embedding.action", parser_action_count(model), action_width);
    declare_one_way(model, &model->history, "history", action_width);
    for (int term = 0; term < STATE_TERMS; term++)
        model->terms[term] = linear_declare(parameters, TERM_NAMES[term], options->hidden,
                                            term < TERM_TOP ? options->width : word_width);
    model->hidden_bias = bias_declare(parameters, "hidden.bias", options->hidden);
    model->output = linear_declare(parameters, "output", parser_action_count(model), options->hidden);
    model->output_bias = bias_declare(parameters, "output.bias", parser_action_count(model));
    widen_initial_weights(parameters);
    return parameters_allocate(parameters, trainable);
}

static Status build(void *context, Ops *ops, const Archive *archive) {
    ParserModel *model = context;
    TRY(parser_vocabulary_load(&model->vocabulary, archive, parser_inputs(&model->options),
                               parser_system(&model->options)));
    return parser_model_allocate(model, ops, false);
}

static const ModelFormat FORMAT = {"parser model", PARSER_SETTINGS, build};

Status parser_model_save(const ParserModel *model, const char *path) {
    StoredTensor attached[PARSER_ATTACHMENTS];
    return model_file_save(&FORMAT, path, &model->options, parser_vocabulary_attach(&model->vocabulary, attached),
                           &model->parameters);
}

Status parser_model_load(ParserModel *model, Ops *ops, const char *path) {
    return model_file_load(&FORMAT, path, ops, (ModelParts){model, &model->options, &model->parameters});
}

void parser_model_release(ParserModel *model) {
    parameters_release(&model->parameters);
    parser_vocabulary_free(&model->vocabulary);
}
