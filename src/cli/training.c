#include "cli/training.h"

#include "base/clock.h"
#include "cli/progress_line.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>

#define FIELD(field) offsetof(RunRequest, field)
const Option RUN_OPTIONS[] = {
    {"out", OPTION_TEXT, FIELD(folder), "DIR", "the run folder: model, checkpoint, log and report"},
    {"resume", OPTION_FLAG, FIELD(resume), NULL, "go on with the run in that folder, and keep its settings"},
    {"shares", OPTION_TEXT, FIELD(shares), "A,B,...", "under mpirun: each rank's part of a batch (by its speed)"},
    {0},
};
#undef FIELD

#define FIELD(field) offsetof(Schedule, field)
const Option SCHEDULE_OPTIONS[] = {
    {"batch", OPTION_COUNT, FIELD(batch), "N", "examples in an update"},
    {"epochs", OPTION_COUNT, FIELD(epochs), "N", "passes over the training set"},
    {"max-steps", OPTION_COUNT, FIELD(max_steps), "N", "the most updates"},
    {"minutes", OPTION_REAL, FIELD(minutes), "X", "shorten the schedule so that the command ends in about this time"},
    {"lr", OPTION_REAL, FIELD(rate), "X", "the peak learning rate, which then falls linearly"},
    {"warmup", OPTION_COUNT, FIELD(warmup), "N", "steps up to the peak"},
    {"weight-decay", OPTION_REAL, FIELD(weight_decay), "X", "of AdamW"},
    {"clip", OPTION_REAL, FIELD(clip), "X", "the largest gradient norm; 0 for no limit (1)"},
    {"average", OPTION_REAL, FIELD(average), "X", "decay of the weights' moving average; 0 for none"},
    {"valid-every", OPTION_COUNT, FIELD(valid_every), "N", "steps between validations"},
    {"patience", OPTION_COUNT, FIELD(patience), "N", "stop after N idle validations; 0 never (10; 30 both ways)"},
    {"save-every", OPTION_COUNT, FIELD(save_every), "N", "steps between checkpoints (every two minutes)"},
    {"sync-every", OPTION_COUNT, FIELD(sync_every), "N", "under mpirun: average the weights every N steps (1: exact)"},
    {"seed", OPTION_INT64, FIELD(seed), "N", "of the weights, batches and dropout (1)"},
    {0},
};

void training_flags_init(TrainingFlags *flags) {
    settings_unset(SCHEDULE_SETTINGS, &flags->schedule);
}

// A signal handler can reach nothing but a global. It may run on a thread of the driver.
static atomic_bool interrupted;

static void on_signal(int number) {
    (void)number;
    interrupted = true;
}

// A second Ctrl-C ends the program at once. The others are often sent twice, so they stay caught. SIGUSR1 is a
// batch system's usual warning.
static void catch_signals(void) {
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, hang_up;
    sigemptyset(&action.sa_mask);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGUSR1, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN) // as it is under nohup
        sigaction(SIGHUP, &action, NULL);
    action.sa_flags |= (int)SA_RESETHAND;
    sigaction(SIGINT, &action, NULL);
}

typedef struct {
    Workspace workspace;
    ProgressLine line;
    bool started, stopping, complete;
} Job;

static bool on_progress(void *context, const Progress *progress) {
    Job *job = context;
    const Ranks *ranks = job->workspace.ranks;
    // Until here there is nothing to save, so signals have their usual effect.
    if (progress->event == EVENT_START) {
        job->started = true;
        catch_signals();
        workspace_announce(&job->workspace);
    }
    job->complete |= progress->event == EVENT_END;
    if (ranks_leads(ranks))
        progress_line_show(&job->line, progress);
    else if (job->started && progress->event == EVENT_NOTE) // by now, each is about this rank's device
        tell("%s (%s)", progress->note, ranks_name(ranks));
    if (interrupted && !job->stopping && !job->complete) {
        job->stopping = true;
        progress_line_clear(&job->line);
        if (ranks_leads(ranks))
            tell("stopping: saving a checkpoint");
    }
    return !job->stopping;
}

static void print_quoted(FILE *file, const char *word) {
    if (*word && !word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%")]) {
        fputs(word, file);
        return;
    }
    fputc('\'', file);
    for (; *word; word++)
        if (*word == '\'')
            fputs("'\\''", file);
        else
            fputc(*word, file);
    fputc('\'', file);
}

static void tell_resume_command(const Console *console, bool has_flag) {
    fputs("to go on from the checkpoint:", stderr);
    if (console->ranks)
        fprintf(stderr, " mpirun -n %d", ranks_count(console->ranks));
    for (char *const *argv = console->argv; *argv; argv++) {
        fputc(' ', stderr);
        print_quoted(stderr, *argv);
    }
    fputs(has_flag ? "\n" : " --resume\n", stderr);
}

static Status train(Job *job, const TrainingFlags *flags, TrainingCommand command, const Console *console) {
    double began = clock_seconds();
    TRY(workspace_open(flags->device, &job->workspace));
    Run run = {.ops = ops_of(job->workspace.device),
               .ranks = console->ranks,
               .request = flags->request,
               .observer = &(Observer){.report = on_progress, .context = job},
               .schedule = flags->schedule,
               .began = began};
    Status status = command.train(&run, command.arguments);
    run_close(&run);
    progress_line_clear(&job->line);
    bool leads = ranks_leads(console->ranks);
    if (leads && job->started && !job->complete && (!status || status_fault(status) != FAULT_COMPUTE))
        tell_resume_command(console, flags->request.resume);
    TRY(status);
    if (!job->complete)
        return fail(FAULT_SYSTEM, "training was interrupted, and its checkpoint is saved");
    if (leads)
        tell("done in %.1f s; to use the model: clseq %s --model %s", clock_seconds() - began, command.use,
             flags->request.folder);
    return OK;
}

Status training_run(const TrainingFlags *flags, TrainingCommand command, Console *console) {
    Job job = {.workspace.ranks = console->ranks, .line = progress_line_start(command.unit)};
    Status status = train(&job, flags, command, console);
    workspace_close(&job.workspace);
    return status;
}
