#include "jobs/compare.h"

#include "base/text.h"
#include "jobs/compare/child.h"
#include "jobs/compare/run_summary.h"

#include <stdio.h>

enum { EXIT_BAD_INPUT = 2, MESSAGE_SIZE = 1024 };

#define ERROR_PREFIX "clseq: "
#define RESUME_PREFIX "to go on from the checkpoint"

// One device's turn.
typedef struct {
    const CompareRequest *request;
    const Contender *contender;
    Observer *observer;
    char *folder;
    char error[MESSAGE_SIZE]; // the run's own last word, if it failed
    ChildEnd end;
} Turn;

static bool is_reference(const Turn *turn) {
    return strcmp(turn->contender->selector, REFERENCE_DEVICE) == 0;
}

static void on_line(void *context, const char *line) {
    Turn *turn = context;
    if (strncmp(line, ERROR_PREFIX, strlen(ERROR_PREFIX)) == 0)
        (void)snprintf(turn->error, sizeof turn->error, "%s", line + strlen(ERROR_PREFIX));
    else if (strncmp(line, RESUME_PREFIX, strlen(RESUME_PREFIX)) != 0)
        observer_note(turn->observer, "[%s] %s", turn->contender->selector, line);
}

static Status train(Turn *turn) {
    const CompareRequest *request = turn->request;
    size_t count = 0;
    while (request->words[count])
        count++;
    const char **words, *precision = request->precision && !is_reference(turn) ? request->precision : "auto";
    const char *added[] = {"--device", turn->contender->selector, "--precision", precision, "--out", turn->folder,
                           NULL};
    TRY(ALLOCATE(words, 1 + count + COUNT_OF(added)));
    words[0] = "clseq";
    memcpy(words + 1, request->words, count * sizeof *words);
    memcpy(words + 1 + count, added, sizeof added);
    Child child = {request->program, words, request->time_limit, request->interrupted, on_line, turn};
    Status status = child_run(&child, &turn->end);
    free(words);
    return status;
}

// Leaves in `error` why the run did not complete.
static Outcome judge(Turn *turn) {
    const ChildEnd *end = &turn->end;
    if (!end->signal && !end->exit_status)
        return OUTCOME_COMPLETE;
    if (*turn->request->interrupted) {
        (void)snprintf(turn->error, sizeof turn->error, "interrupted");
        return OUTCOME_STOPPED;
    }
    if (end->timed_out) {
        (void)snprintf(turn->error, sizeof turn->error, "it reached the --time-limit of %g s",
                       turn->request->time_limit);
        return OUTCOME_STOPPED;
    }
    if (end->signal)
        (void)snprintf(turn->error, sizeof turn->error, "ended by signal %d (%s)", end->signal, strsignal(end->signal));
    else if (!*turn->error)
        (void)snprintf(turn->error, sizeof turn->error, "ended with status %d", end->exit_status);
    return OUTCOME_FAILED;
}

// A name or a driver's message may be in any encoding.
static json_t *text_json(const char *text) {
    json_t *string = json_string(text);
    char *plain = string ? NULL : text_format("%s", text);
    for (char *at = plain; at && *at; at++)
        if (*at & 0x80)
            *at = '?';
    string = plain ? json_string(plain) : string;
    free(plain);
    return string;
}

static Status set_outcome(const Turn *turn, Outcome outcome, json_t *run) {
    if (json_object_set_new(run, "outcome", json_string(OUTCOME_NAMES[outcome])) != 0)
        return fail_memory();
    if (outcome == OUTCOME_COMPLETE)
        return OK;
    observer_note(turn->observer, "[%s] %s: %s", turn->contender->selector, OUTCOME_NAMES[outcome], turn->error);
    return json_object_set_new(run, "reason", text_json(turn->error)) == 0 ? OK : fail_memory();
}

static Status record(Turn *turn, json_t *results, json_t *job, json_t *run) {
    if (!job || !run)
        return fail_memory();
    Outcome outcome = judge(turn);
    Status status = turn->end.exit_status == EXIT_BAD_INPUT ? OK : run_summarize(turn->folder, job, run);
    if (!status)
        status = status_prefix(results_match_job(results, job), "it ran another job");
    if (status) {
        (void)snprintf(turn->error, sizeof turn->error, "%s", status_message(status));
        status_free(status);
        outcome = OUTCOME_FAILED;
    }
    TRY(set_outcome(turn, outcome, run));
    return results_add_run(results, run);
}

static Status take_turn(Turn *turn, json_t *results) {
    if (!turn->folder)
        return fail_memory();
    TRY(train(turn));
    // For a device, this status may mean no more than that it lacks bf16.
    if (is_reference(turn) && turn->end.exit_status == EXIT_BAD_INPUT)
        return fail(FAULT_INPUT, "%s", turn->error);
    json_t *job = json_object();
    json_t *run = json_pack("{s:o, s:o, s:f}", "machine", text_json(turn->request->machine), "device",
                            text_json(turn->contender->name), "process_seconds", turn->end.seconds);
    Status status = record(turn, results, job, run);
    json_decref(job);
    json_decref(run);
    return status ? status : results_save(results, turn->request->folder);
}

Status compare_run(const CompareRequest *request, Observer *observer, json_t *results) {
    Contenders contenders;
    TRY(contenders_choose(request->devices, &contenders));
    if (*contenders.advice)
        observer_note(observer, "warning: %s", contenders.advice);
    for (size_t i = 0; i < contenders.count && !*request->interrupted; i++) {
        Turn turn = {.request = request, .contender = &contenders.list[i], .observer = observer};
        turn.folder = text_format("%s/device-%s", request->folder, turn.contender->selector);
        Status status = take_turn(&turn, results);
        free(turn.folder);
        TRY(status);
    }
    return OK;
}
