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
    .groups = {{"Data", DATA_OPTIONS, .offset = offsetof(Arguments, request)},
               {"Model", .settings.table = PARSER_SETTINGS, .offset = offsetof(Arguments, request.options)},
               TRAINING_GROUPS(offsetof(Arguments, training))},
    .arguments_size = sizeof(Arguments),
    .init = init,
    .run = run,
    .collective = true,
};
