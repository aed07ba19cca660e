#include "cli/commands.h"
#include "seq2seq/model.h"

typedef struct {
    const char *model;
    bool json;
} Arguments;

static const Option OPTIONS[] = {
    {"", OPTION_TEXT, offsetof(Arguments, model), "M", "a model file or a run folder"},
    {"json", OPTION_FLAG, offsetof(Arguments, json), NULL, "print one object"},
    {0},
};

static Status run(void *untyped, Console *console) {
    const Arguments *arguments = untyped;
    if (!arguments->model)
        return fail(FAULT_INPUT, "name a model file or a run folder: clseq info M");
    json_t *description = NULL, *value = NULL;
    TRY(model_describe(arguments->model, &description));
    if (arguments->json)
        return console_print_json(console, description);
    const char *key = NULL;
    json_object_foreach(description, key, value) {
        if (json_is_number(value))
            fprintf(console->results, "%-16s%.15g\n", key, json_number_value(value));
        else if (json_is_string(value))
            fprintf(console->results, "%-16s%s\n", key, json_string_value(value));
        else
            fprintf(console->results, "%-16s%s\n", key, json_is_true(value) ? "yes" : "no");
    }
    json_decref(description);
    return OK;
}

const Command INFO_COMMAND = {
    .name = "info",
    .summary = "Verify a model file and describe it",
    .usage = "M [--json]",
    .groups = {{"Options", OPTIONS, 0}},
    .arguments_size = sizeof(Arguments),
    .run = run,
};
