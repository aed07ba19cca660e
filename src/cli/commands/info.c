#include "cli/commands.h"
#include "seq2seq/model.h"

#include <string.h>

typedef struct {
    const char *model;
    bool json;
} Arguments;

static const Option OPTIONS[] = {
    {"", OPTION_TEXT, offsetof(Arguments, model), "M", "a model file or a run folder"},
    {"json", OPTION_FLAG, offsetof(Arguments, json), NULL, "print one object"},
    {0},
};

// A translation model has more to say than its settings, and its reader is the one that refuses a checkpoint.
static Status describe(const char *path, json_t **description) {
    Archive archive;
    Status status = archive_open(path, NULL, &archive);
    bool plain = !status && strstr(archive.kind, " model") && !strstr(archive.kind, "seq2seq");
    if (plain)
        status = archive_describe(&archive, description);
    archive_close(&archive);
    return status || plain ? status : model_describe(path, description);
}

static void print_value(const json_t *value, FILE *file) {
    if (json_is_number(value))
        fprintf(file, "%.15g", json_number_value(value));
    else if (json_is_string(value))
        fputs(json_string_value(value), file);
    else if (json_is_boolean(value))
        fputs(json_is_true(value) ? "yes" : "no", file);
    else
        (void)json_dumpf(value, file, JSON_ENCODE_ANY);
}

static Status run(void *untyped, Console *console) {
    const Arguments *arguments = untyped;
    if (!arguments->model)
        return fail(FAULT_INPUT, "name a model file or a run folder: clseq info M");
    json_t *description = NULL, *value = NULL;
    TRY(describe(arguments->model, &description));
    if (arguments->json)
        return console_print_json(console, description);
    const char *key = NULL;
    json_object_foreach(description, key, value) {
        fprintf(console->results, "%-15s ", key);
        print_value(value, console->results);
        fputc('\n', console->results);
    }
    json_decref(description);
    return OK;
}

const Command INFO_COMMAND = {
    .name = "info",
    .summary = "Verify a model file and describe it",
    .usage = "M [--json]",
    .groups = {{"Options", .options = OPTIONS}},
    .arguments_size = sizeof(Arguments),
    .run = run,
};
