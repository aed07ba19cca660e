#include "cli/commands.h"
#include "cli/input.h"
#include "cli/stop_signals.h"
#include "cli/workspace.h"
#include "server/server.h"

_Static_assert(COUNT_OF((TextList){0}.items) <= MOST_DIRECTIONS, "each --model has a place");

typedef struct {
    TextList models, glossaries;
    ReaderFlags reader; // of all glossaries
    ServerOptions server;
    TranslateOptions search;
    clseq_device_options device;
} Arguments;

#define FIELD(field) offsetof(Arguments, field)
static const Option OPTIONS[] = {
    {"model", OPTION_LIST, FIELD(models), "SRC:TGT=M", "a model and its languages, as in en:de=run; repeat it"},
    {"glossary", OPTION_LIST, FIELD(glossaries), "SRC:TGT=FILE", "a table of terms for that model"},
    {0},
};

static const Option GLOSSARY_OPTIONS[] =
    READING_OPTIONS("SRC,TGT", "2,1, names, or languages (those of the model, or else detected)");

typedef struct {
    const Arguments *arguments;
    Directions directions;
    const char *paths[MOST_DIRECTIONS]; // of their models
    Workspace workspace;                // has the first model
    Server *server;
} Job;

static Status add_direction(Job *job, const char *text) {
    Directions *directions = &job->directions;
    Direction direction;
    TRY(direction_parse("model", text, &direction, &job->paths[directions->count]));
    if (directions_find(directions, direction.source, direction.target))
        return fail(FAULT_INPUT, "--model names %s:%s twice", direction.source, direction.target);
    directions->items[directions->count++] = direction;
    return OK;
}

static void tell_note(void *context, const char *note) {
    (void)context;
    tell("%s", note);
}

// By the columns that the languages name, so that one table serves several directions; or else as `translate` does.
static Status load_glossary(const char *path, ReaderFlags flags, Direction *direction) {
    char languages[2 * CODE_BYTES];
    (void)snprintf(languages, sizeof languages, "%s,%s", direction->source, direction->target);
    clseq_glossary_options options = {sizeof options, flags.encoding, flags.columns,     flags.separator,
                                      flags.header,   flags.quotes,   .note = tell_note, .languages = languages};
    return status_of(clseq_glossary_load_with(path, &options, &direction->glossary));
}

static Status add_glossary(Job *job, const char *text) {
    Directions *directions = &job->directions;
    Direction named;
    const char *path;
    TRY(direction_parse("glossary", text, &named, &path));
    const Direction *found = directions_find(directions, named.source, named.target);
    if (!found || found->glossary)
        return fail(FAULT_INPUT, "--glossary names %s:%s%s", named.source, named.target,
                    found ? " twice" : ", which no --model does");
    return load_glossary(path, job->arguments->reader, &directions->items[found - directions->items]);
}

static Status load_models(Job *job) {
    Direction *items = job->directions.items;
    TRY(workspace_open_model(job->arguments->device, &(TextList){{job->paths[0]}, 1}, &job->workspace));
    items[0].model = job->workspace.model;
    for (size_t i = 1; i < job->directions.count; i++)
        TRY(status_of(clseq_model_load(job->workspace.device, job->paths[i], &items[i].model)));
    return OK;
}

static void report(const char *message) {
    tell("warning: a request failed: %s", message);
}

static bool is_loopback(const char *url) {
    return !strncmp(url, "http://127.", strlen("http://127.")) || !strncmp(url, "http://[::1]", strlen("http://[::1]"));
}

static Status prepare(Job *job) {
    const Arguments *arguments = job->arguments;
    ServerOptions options = arguments->server;
    TranslateOptions checked = arguments->search, search = arguments->search;
    TRY(settings_check(SERVER_SETTINGS, &options));
    settings_default(SERVER_SETTINGS, &options);
    TRY(translate_options_complete(&checked));
    search.beam = checked.beam;
    search.batch = checked.batch;
    if (arguments->models.count == 0)
        return fail(FAULT_INPUT, "name a model and its languages, as in --model en:de=run");
    for (size_t i = 0; i < arguments->models.count; i++)
        TRY(add_direction(job, arguments->models.items[i]));
    for (size_t i = 0; i < arguments->glossaries.count; i++)
        TRY(add_glossary(job, arguments->glossaries.items[i]));
    TRY(server_open(&options, report, &job->server));
    TRY(load_models(job));
    workspace_announce(&job->workspace);
    clseq_translate_options exported = translate_options_export(&search);
    return server_start(job->server, &job->directions, &exported);
}

static Status serve(Job *job, Console *console) {
    TRY(prepare(job));
    stop_signals_catch();
    if (!job->arguments->server.api_keys && !is_loopback(server_url(job->server)))
        tell("warning: without --api-keys, anyone who can reach this address may use the models");
    fprintf(console->results, "%s\n", server_url(job->server));
    TRY(console_flush(console));
    while (!stop_signalled && server_tend(job->server))
        continue;
    tell("stopping, once the requests in hand are answered");
    QueueState state = server_drain(job->server);
    workspace_report_replays(&job->workspace);
    tell("translated %zu lines in %zu batches", state.lines, state.batches);
    return OK;
}

static void init(void *arguments) {
    ((Arguments *)arguments)->search = translate_options_unset();
    settings_unset(SERVER_SETTINGS, &((Arguments *)arguments)->server);
}

static Status run(void *arguments, Console *console) {
    Job job = {.arguments = arguments};
    Status status = serve(&job, console);
    status = status_first(server_close(job.server), status);
    for (size_t i = 0; i < job.directions.count; i++) {
        clseq_glossary_free(job.directions.items[i].glossary);
        if (i > 0)
            clseq_model_free(job.directions.items[i].model);
    }
    workspace_close(&job.workspace);
    return status;
}

const Command SERVE_COMMAND = {
    .name = "serve",
    .summary = "Serve models to a browser, and to any client of LibreTranslate",
    .usage = "--model SRC:TGT=M [--model ...] [--host ADDRESS] [--port N] [--api-keys FILE] [OPTIONS]",
    .groups = {{"Options", .options = OPTIONS},
               {"", .settings = {SERVER_SETTINGS, .until = "char-limit"}, .offset = FIELD(server)},
               {"Limits", .settings = {SERVER_SETTINGS, .from = "char-limit"}, .offset = FIELD(server)},
               {"Search", .settings = {TRANSLATE_SETTINGS, .until = "n-best"}, .offset = FIELD(search)},
               {"", .settings = {TRANSLATE_SETTINGS, "batch", "sample"}, .offset = FIELD(search)},
               {"Reading glossaries", GLOSSARY_OPTIONS, .offset = FIELD(reader)},
               DEVICE_GROUP(FIELD(device))},
    .arguments_size = sizeof(Arguments),
    .init = init,
    .run = run,
};
