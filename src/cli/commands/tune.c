#include "jobs/tune.h"

#include "cli/commands.h"
#include "cli/workspace.h"
#include "device/saved_tuning.h"

#include <string.h>

enum { DEFAULT_SECONDS = 280 }; // leaves room for a last candidate that compiles slowly

typedef struct {
    int seconds;
    bool forget;
    clseq_device_options device;
} Arguments;

#define FIELD(field) offsetof(Arguments, field)
static const Option OPTIONS[] = {
    {"seconds", OPTION_COUNT, FIELD(seconds), "N", "how long to search (280)"},
    {"forget", OPTION_FLAG, FIELD(forget), NULL, "remove the saved tuning of this device and these kernels"},
    {0},
};

static void init(void *untyped) {
    Arguments *arguments = untyped;
    arguments->seconds = DEFAULT_SECONDS;
    arguments->device.size = sizeof arguments->device;
}

static void announce(void *context, const Ops *ops) {
    *(char **)context = ops->info ? tuning_path(ops->info, ops->mode) : NULL;
    workspace_announce(&(Workspace){.device = (clseq_device *)ops});
    tell("timing training steps with the %s kernels; keep the device free of other work", tuning_mode_names[ops->mode]);
}

static void report(void *context, const Attempt *attempt) {
    (void)context;
    if (attempt->verdict == VERDICT_REJECTED)
        tell("rejected     %s: %.*s", attempt->change, (int)strcspn(attempt->problem, "\n"), attempt->problem);
    else
        tell("%5.3fx %-5s %s", attempt->speed, attempt->verdict == VERDICT_KEPT ? "kept" : "", attempt->change);
}

static void print_result(const TuneResult *result, const char *path, FILE *file) {
    fprintf(file, "candidates tried: %d, %s\n", result->attempts,
            result->finished ? "which was all of them" : "until time ran out (another run goes on from the best)");
    for (int i = 0; i < result->workload_count; i++)
        fprintf(file, "width %d, batch %d: %.3f ms a step before, %.3f now\n", result->workloads[i].width,
                result->workloads[i].batch, result->ms_before[i], result->ms_after[i]);
    if (*result->change)
        fprintf(file, "saved in %s: %s\n", path, result->change);
    else
        fputs("nothing clearly beat the built-in tuning\n", file);
}

static Status tune(const Arguments *arguments, Console *console) {
    char *path = NULL;
    TuneRequest request = {.seconds = arguments->seconds, .opened = announce, .report = report, .context = &path};
    TRY(device_request(&arguments->device, &request.device));
    TuneResult result;
    Status status = tune_run(&request, &result);
    if (!status)
        print_result(&result, path, console->results);
    free(path);
    return status;
}

static Status forget(const Arguments *arguments, Workspace *workspace, Console *console) {
    TRY(workspace_open(arguments->device, workspace));
    workspace_announce(workspace);
    const Ops *ops = ops_of(workspace->device);
    bool found = false;
    TRY(ops->info ? tuning_forget(ops->info, ops->mode, &found) : OK);
    fputs(found ? "removed the saved tuning\n" : "there was no saved tuning\n", console->results);
    return OK;
}

static Status run(void *untyped, Console *console) {
    const Arguments *arguments = untyped;
    if (!arguments->forget)
        return tune(arguments, console);
    Workspace workspace = {.unverified = true};
    Status status = forget(arguments, &workspace, console);
    workspace_close(&workspace);
    return status;
}

const Command TUNE_COMMAND = {
    .name = "tune",
    .summary = "Find the fastest kernels and parameters for a device, and save them",
    .usage = "[--seconds N | --forget] [OPTIONS]",
    .groups = {{"Options", .options = OPTIONS}, DEVICE_GROUP(FIELD(device))},
    .arguments_size = sizeof(Arguments),
    .init = init,
    .run = run,
};
