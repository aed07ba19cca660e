#include "cli/commands.h"
#include "cli/input.h"
#include "cli/training.h"
#include "seq2seq/training.h"

typedef struct {
    TrainingRequest request;
    const char *tokens;
    ReaderFlags reader;
    TrainingFlags training;
} Arguments;

// The two flags that stand for others. The rest are rows of settings.
#define FIELD(field) offsetof(Arguments, field)
static const Option CONFIG_OPTION[] = {
    {"config", OPTION_TEXT, FIELD(request.config), "FILE",
     "a run folder or its config.json, for the flags not given here"},
    {0},
};

static const Option TOKENS_OPTION[] = {
    {"tokens", OPTION_TEXT, FIELD(tokens), "subword|char|word", "what text is cut into (subword, but for word lists)"},
    {0},
};

static Status train(Run *run, void *context) {
    const Arguments *arguments = context;
    TrainingRequest request = arguments->request;
    request.files.encoding = arguments->reader.encoding;
    request.files.columns = arguments->reader.columns;
    request.files.separator = arguments->reader.separator;
    request.files.header = arguments->reader.header;
    request.files.quotes = arguments->reader.quotes;
    request.folder = run->request.folder;
    request.resume = run->request.resume;
    request.shares = run->request.shares;
    request.recipe.schedule = run->schedule;
    request.ranks = run->ranks;
    request.began = run->began;
    TRY(recipe_set_tokens(&request.recipe, arguments->tokens));
    return seq2seq_train(run->ops, &request, run->observer);
}

static void init(void *context) {
    Arguments *arguments = context;
    arguments->request.recipe = recipe_unset();
    training_flags_init(&arguments->training);
}

static Status run(void *context, Console *console) {
    const Arguments *arguments = context;
    return training_run(&arguments->training, (TrainingCommand){train, context, "tokens", "translate"}, console);
}

const Command TRAIN_COMMAND = {
    .name = "train",
    .summary = "Train a translation model on raw parallel text",
    .usage = "(--src FILE --tgt FILE | --pairs FILE) --out DIR [OPTIONS]\n\n"
             "A default that is not in brackets follows from the corpus. A run starts by printing them all.",
    .groups = {{"Files", .settings = {TRAINING_FILE_SETTINGS, .until = "encoding"}, .offset = FIELD(request.files)},
               {"", .options = CONFIG_OPTION},
               {"", .settings = {TRAINING_FILE_SETTINGS, .from = "init"}, .offset = FIELD(request.files)},
               {"Reading", READER_OPTIONS, .offset = FIELD(reader)},
               {"Tokens", .options = TOKENS_OPTION},
               {"", .settings = {RECIPE_SETTINGS, .until = "max-length"}, .offset = FIELD(request.recipe)},
               {"", .settings = {TRAINING_FILE_SETTINGS, "spm", "init"}, .offset = FIELD(request.files)},
               {"", .settings.table = MODEL_SETTINGS, .offset = FIELD(request.recipe.model)},
               {"", .settings = {RECIPE_SETTINGS, "max-length", "dropout"}, .offset = FIELD(request.recipe)},
               {"Model", .settings.table = NETWORK_SETTINGS, .offset = FIELD(request.recipe.model.network)},
               {"Objective", .settings = {RECIPE_SETTINGS, .from = "dropout"}, .offset = FIELD(request.recipe)},
               TRAINING_GROUPS(FIELD(training))},
    .arguments_size = sizeof(Arguments),
    .init = init,
    .run = run,
    .collective = true,
};
