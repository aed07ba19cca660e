#include "cli/commands.h"
#include "cli/training.h"
#include "parser/training.h"

typedef struct {
    ParserRequest request;
    TrainingFlags training;
} Arguments;

#define FIELD(field) offsetof(ParserRequest, field)
static const Option DATA_OPTIONS[] = {
    {"train", OPTION_TEXT, FIELD(train), "FILE", "a treebank in CoNLL-U"},
    {"valid", OPTION_TEXT, FIELD(valid), "FILE", "another, whose LAS picks the model (a twentieth is held out)"},
    {"encoding", OPTION_TEXT, FIELD(encoding), "NAME", "such as cp1252 (UTF-8, or as a byte order mark says)"},
    {0},
};

static const Option MODEL_OPTIONS[] = {
    {"system", OPTION_TEXT, FIELD(options.system), "arc-hybrid|arc-eager", "the transition system (arc-hybrid)"},
    {"tokens", OPTION_TEXT, FIELD(options.tokens), "subword|char|word",
     "a word with its affixes, as characters, or alone (subword)"},
    {"no-tags", OPTION_FLAG, FIELD(options.no_tags), NULL, "do not read the UPOS column"},
    {"embedding", OPTION_COUNT, FIELD(options.embedding), "N", "a word's width; other features get a quarter (128)"},
    {"encoder-layers", OPTION_COUNT, FIELD(options.encoder_layers), "N", "of the two-way LSTM over the words (2)"},
    {"encoder-width", OPTION_COUNT, FIELD(options.encoder_width), "N", "its units each way (256)"},
    {"layers", OPTION_COUNT, FIELD(options.layers), "N", "of the stack, the buffer and the history (2)"},
    {"width", OPTION_COUNT, FIELD(options.width), "N", "their units (200)"},
    {"hidden", OPTION_COUNT, FIELD(options.hidden), "N", "units of the ReLU layer (256)"},
    {"dropout", OPTION_REAL, FIELD(options.dropout), "P", "after every layer (0.33)"},
    {"word-dropout", OPTION_REAL, FIELD(options.word_dropout), "P", "the share of words trained as unknown (0.2)"},
    {0},
};

static void init(void *untyped) {
    Arguments *arguments = untyped;
    settings_unset(PARSER_SETTINGS, &arguments->request.options);
    training_flags_init(&arguments->training);
}

static Status train(Run *run, void *request) {
    return parser_train(run, request);
}

static Status run(void *untyped, Console *console) {
    Arguments *arguments = untyped;
    return training_run(&arguments->training, (TrainingCommand){train, &arguments->request, "words", "parser parse"},
                        console);
}

const Command PARSER_TRAIN_COMMAND = {
    .name = "parser train",
    .summary = "Train a Stack-LSTM dependency parser on a treebank",
    .usage = "--train FILE [--valid FILE] --out DIR [OPTIONS]",
    .groups = {{"Data", DATA_OPTIONS, offsetof(Arguments, request)},
               {"Model", MODEL_OPTIONS, offsetof(Arguments, request)},
               TRAINING_GROUPS(offsetof(Arguments, training))},
    .arguments_size = sizeof(Arguments),
    .init = init,
    .run = run,
    .collective = true,
};
