#include "base/clock.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/workspace.h"
#include "train/archive.h"

#include <stdlib.h>
#include <sys/stat.h>

typedef struct {
    TextList models;
    const char *input, *pairs, *output;
    bool json;
    clseq_translate_options search;
    ReaderFlags reader;
    clseq_device_options device;
} Arguments;

#define FIELD(field) offsetof(Arguments, field)
static const Option OPTIONS[] = {
    {"model", OPTION_LIST, FIELD(models), "M", "a model file or a run folder"},
    {"input", OPTION_TEXT, FIELD(input), "FILE", "a sentence or paragraph a line (standard input)"},
    {"pairs", OPTION_TEXT, FIELD(pairs), "FILE", "a table whose source column is to be translated"},
    {"output", OPTION_TEXT, FIELD(output), "FILE", "a line for each line of input (standard output)"},
    {"beam", OPTION_COUNT, FIELD(search.beam), "N", "hypotheses kept at each step (5)"},
    {"n-best", OPTION_COUNT, FIELD(search.n_best), "N", "print the N best as 'line from 0 ||| text ||| score'"},
    {"batch", OPTION_COUNT, FIELD(search.batch), "N", "sentences searched at once (512)"},
    {"max-length", OPTION_COUNT, FIELD(search.max_length), "N", "tokens in a translation (from the training text)"},
    {"json", OPTION_FLAG, FIELD(json), NULL, "an object a line: text, logprob, score, cut_short, n_best"},
    {0},
};

typedef struct {
    const Arguments *arguments;
    Console *console;
    Workspace workspace;
    Input input;
    double seconds; // in translating
    size_t cut_short, first_cut_line;
} Job;

static json_t *result_json(const clseq_result *result) {
    return json_pack("{s:s, s:f, s:f, s:b}", "text", result->text, "logprob", result->logprob, "score", result->score,
                     "cut_short", result->cut_short);
}

static Status print_line(const Job *job, const clseq_results *results, size_t line, size_t number) {
    const clseq_result *best = clseq_results_at(results, line, 0), *result = NULL;
    int n_best = job->arguments->search.n_best;
    if (job->arguments->json) {
        json_t *object = result_json(best);
        if (n_best != CLSEQ_AUTO)
            json_object_set_new(object, "n_best", json_array());
        for (size_t rank = 0; n_best != CLSEQ_AUTO && (result = clseq_results_at(results, line, rank)); rank++)
            json_array_append_new(json_object_get(object, "n_best"), result_json(result));
        return console_print_json(job->console, object);
    }
    if (n_best <= 1)
        fprintf(job->console->results, "%s\n", best->text);
    for (size_t rank = 0; n_best > 1 && (result = clseq_results_at(results, line, rank)); rank++)
        fprintf(job->console->results, "%zu ||| %s ||| %.6f\n", number, result->text, result->score);
    return OK;
}

static Status translate_chunk(Job *job) {
    const Input *input = &job->input;
    clseq_results *results = NULL;
    double began = clock_seconds();
    TRY(status_of(
        clseq_translate(job->workspace.model, input->sources, input->count, &job->arguments->search, &results)));
    job->seconds += clock_seconds() - began;
    Status status = OK;
    for (size_t line = 0; !status && line < input->count; line++) {
        size_t number = input->read - input->count + line;
        if (clseq_results_at(results, line, 0)->cut_short && job->cut_short++ == 0)
            job->first_cut_line = number + 1;
        status = print_line(job, results, line, number);
    }
    clseq_results_free(results);
    return status ? status : console_flush(job->console);
}

// Checks the options and loads the kernels, before any input is waited for or any time is counted.
static Status warm_up(const Job *job) {
    clseq_translate_options options = job->arguments->search;
    clseq_results *results = NULL;
    TRY(status_of(clseq_translate(job->workspace.model, NULL, 0, &options, &results)));
    clseq_results_free(results);
    options.max_length = 1;
    TRY(status_of(clseq_translate(job->workspace.model, (const char *[]){"a"}, 1, &options, &results)));
    clseq_results_free(results);
    return OK;
}

static bool same_file(const char *a, const char *b) {
    struct stat one, other;
    return a && stat(a, &one) == 0 && stat(b, &other) == 0 && one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

static Status check_output(const Job *job) {
    const char *output = job->arguments->output, *model = job->arguments->models.items[0];
    if (input_comes_from(&job->input, output))
        return fail(FAULT_INPUT, "--output %s is the input file", output);
    char *in_folder = text_format("%s/" MODEL_FILE_NAME, model);
    bool is_model = same_file(model, output) || same_file(in_folder, output);
    free(in_folder);
    return is_model ? fail(FAULT_INPUT, "--output %s is the model", output) : OK;
}

static void summarize(const Job *job) {
    const Input *input = &job->input;
    if (input->filled && input->tabbed == input->filled)
        tell("warning: every line holds a tab; if the input is a table, give it as --pairs");
    if (job->cut_short)
        tell("warning: %zu translations reached the cap on their length, the first on line %zu; --max-length sets it",
             job->cut_short, job->first_cut_line);
    if (input->read)
        tell("translated %zu lines in %.3f s: %.0f sentences/s", input->read, job->seconds,
             (double)input->read / job->seconds);
}

static Status translate(Job *job) {
    const Arguments *arguments = job->arguments;
    if (arguments->input && arguments->pairs)
        return fail(FAULT_INPUT, "give either --input or --pairs");
    PairFiles files = {.table = arguments->pairs, .layout.source_only = true};
    if (!files.table)
        files.source = arguments->input ? arguments->input : "-";
    TRY(workspace_open_model(arguments->device, &arguments->models, &job->workspace));
    TRY(input_open(files, &arguments->reader, &job->input));
    if (arguments->output)
        TRY(check_output(job));
    TRY(warm_up(job));
    workspace_announce(&job->workspace);
    // Input that is bad from the start leaves an old output file as it is.
    TRY(input_next(&job->input));
    if (arguments->output)
        TRY(console_redirect(job->console, arguments->output));
    while (job->input.count) {
        TRY(translate_chunk(job));
        if (job->console->reader_gone)
            return OK;
        TRY(input_next(&job->input));
    }
    summarize(job);
    return OK;
}

static void init(void *arguments) {
    clseq_translate_options_init(&((Arguments *)arguments)->search, sizeof(clseq_translate_options));
}

static Status run(void *arguments, Console *console) {
    Job job = {.arguments = arguments, .console = console};
    Status status = translate(&job);
    input_close(&job.input);
    workspace_close(&job.workspace);
    return status;
}

const Command TRANSLATE_COMMAND = {
    .name = "translate",
    .summary = "Translate lines of text with a trained model",
    .usage = "--model M [--input FILE] [--output FILE] [OPTIONS]",
    .groups = {{"Options", OPTIONS, 0},
               {"Reading", READER_OPTIONS, FIELD(reader)},
               {"Device", DEVICE_OPTIONS, FIELD(device)}},
    .arguments_size = sizeof(Arguments),
    .init = init,
    .run = run,
};
